"""`with_options`: settings for the whole pipeline, which change no element."""

from __future__ import annotations

import copy
from typing import Any

from headrace.data.engine.stage import Context, Cursor, Stage, State
from headrace.data.engine.traits import TUNING
from headrace.values.names import missing_name


class _Settings:
    """Attributes that are None until set. Other names are refused."""

    _names = ""

    def __init__(self) -> None:
        vars(self).update(dict.fromkeys(self._names.split()))

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in vars(self):
            raise missing_name(type(self).__name__, name)
        vars(self)[name] = value

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def merge(self, options: Any) -> Any:
        """A copy, with what `options` has set in place of what this has."""
        merged = copy.deepcopy(self)
        for name, value in vars(options).items():
            if isinstance(value, _Settings):
                vars(merged)[name] = vars(merged)[name].merge(value)
            elif value is not None:
                vars(merged)[name] = value
        return merged


class ThreadingOptions(_Settings):
    """`private_threadpool_size` sets the number of threads for each iterator."""

    _names = "private_threadpool_size max_intra_op_parallelism"
    private_threadpool_size: int | None


class AutotuneOptions(_Settings):
    """Hints for TensorFlow's tuner."""

    _names = "enabled cpu_budget ram_budget autotune_algorithm initial_parallelism min_parallelism"


class OptimizationOptions(_Settings):
    """Hints for TensorFlow's graph rewrites."""

    _names = """
        apply_default_optimizations autotune autotune_buffers filter_fusion filter_parallelization
        inject_prefetch map_and_batch_fusion map_and_filter_fusion map_fusion map_parallelization
        noop_elimination parallel_batch seq_interleave_prefetch shuffle_and_repeat_fusion
    """


class DistributeOptions(_Settings):
    """Hints for TensorFlow's distribution strategies."""

    _names = "auto_shard_policy num_devices"


class Options(_Settings):
    """Settings for `Dataset.with_options`. All but the thread count are only hints.

    The order is always deterministic, which `deterministic = False` also allows.
    """

    _names = """
        dataset_name deterministic experimental_external_state_policy experimental_slack
        experimental_symbolic_checkpoint experimental_warm_start
    """
    threading: ThreadingOptions

    def __init__(self) -> None:
        super().__init__()
        vars(self).update(
            autotune=AutotuneOptions(),
            experimental_distribute=DistributeOptions(),
            experimental_optimization=OptimizationOptions(),
            threading=ThreadingOptions(),
        )

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(_NEW_NAMES.get(name, name), value)

    def __getattr__(self, name: str) -> Any:
        if name not in _NEW_NAMES:
            raise missing_name("Options", name)
        return getattr(self, _NEW_NAMES[name])


_NEW_NAMES = {"experimental_deterministic": "deterministic", "experimental_threading": "threading"}


class WithOptions(Stage):
    """The input, unchanged."""

    name = "with_options"
    traits = TUNING

    def __init__(self, input: Stage, options: Options) -> None:
        if not isinstance(options, Options):
            raise TypeError(f"expected data.Options, but got {options!r}")
        super().__init__(input.layout, input)
        self.options = copy.deepcopy(options)

    def open(self, context: Context, state: State) -> Cursor:
        return self.inputs[0].open(context, state)


def options_of(stage: Stage) -> Options:
    """All the options of a pipeline. Later ones replace earlier ones."""
    merged = Options()
    for each in stage.walk():
        if each.options is not None:
            merged = merged.merge(each.options)
    return merged
