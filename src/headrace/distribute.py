"""`tf.distribute`, as far as input code uses it to learn which share of the data is its own."""

from dataclasses import dataclass

from headrace.values.names import offer

__all__ = ["InputContext"]


@dataclass(frozen=True)
class InputContext:
    """Which of several input pipelines this one is, and how many replicas they feed."""

    num_input_pipelines: int = 1
    input_pipeline_id: int = 0
    num_replicas_in_sync: int = 1

    def get_per_replica_batch_size(self, global_batch_size: int) -> int:
        """One replica's part of a batch. Raises ValueError unless all get the same."""
        each, rest = divmod(global_batch_size, self.num_replicas_in_sync)
        if rest:
            raise ValueError(
                f"a batch of {global_batch_size} cannot be divided evenly between "
                f"{self.num_replicas_in_sync} replicas"
            )
        return each


offer(__name__)
