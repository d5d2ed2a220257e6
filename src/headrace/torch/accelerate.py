"""Notices the loaders of accelerate, which divide an iterable dataset between ranks themselves.

They tell the dataset nothing, and a bare loader may read the same dataset a moment later. So each
pass looks for them among its callers. A forked worker inherits those.
"""

from __future__ import annotations

import inspect
import sys
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

from headrace import errors
from headrace.feeding.elements import Row

_MODULE = "accelerate.data_loader"

OWN_SHARES = (
    "leave the loader out of accelerator.prepare(), and write: "
    "loader = in_step(DataLoader(TorchDataset(batches), batch_size=None))"
)
"""The advice that works in every case."""


class Division(NamedTuple):
    """How accelerate divides the one stream of elements that it expects."""

    ranks: int
    dispatches: bool
    """Whether rank 0 alone reads it. If not, every rank does, and keeps its part."""
    batch_size: int | None = None
    """How many elements it takes from one worker at a time."""
    cuts_batches: bool = False
    """Whether the elements are batches, whose rows it divides."""
    hides_filling: bool = False
    """Whether it fills a short last step with repeats that `gather_for_metrics` cannot see."""

    def check_total(self, count: int) -> None:
        """Warn if so many elements from one worker make it repeat some."""
        if self.hides_filling and (missing := -count % (self.batch_size or 1)):
            warnings.warn(
                f"accelerate gives {missing} records a second time, to fill its last step. Leave "
                f"dispatch_batches unset, pass drop_last=True, or {OWN_SHARES}",
                stacklevel=1,
            )


def current_division() -> Division | None:
    """The division that the code which calls this one will make, if any."""
    module = sys.modules.get(_MODULE)
    if module is None:
        return None
    frame = inspect.currentframe()
    while frame:
        if frame.f_globals is vars(module) and (found := _division_by(frame.f_locals, module)):
            return found
        frame = frame.f_back
    return None


def _division_by(variables: dict[str, Any], module: Any) -> Division | None:
    caller = variables.get("self")
    kind = type(caller)  # Its `__class__` is that of the loader which it wraps.
    if issubclass(kind, module.IterableDatasetShard):
        return _division_of_shard(caller)
    if issubclass(kind, module.DataLoaderDispatcher):
        if (ranks := module.PartialState().num_processes) > 1:
            size = getattr(caller, "batch_size", None)
            return Division(ranks, True, size, cuts_batches=size is None)
    elif issubclass(kind, module.DataLoaderShard):
        if isinstance(dataset := getattr(caller, "dataset", None), module.IterableDatasetShard):
            return _division_of_shard(dataset)
        state = sys.modules["accelerate.state"].AcceleratorState._shared_state
        if state.get("device_mesh") is not None:
            return Division(1, False)  # All ranks hold parts of one model.
    return None


def _division_of_shard(shard: Any) -> Division:
    if shard.batch_size is None:
        raise ValueError(
            "with dispatch_batches=False, accelerate cannot divide a loader that has "
            "batch_size=None. Batch in the loader, as in DataLoader(TorchDataset(records), "
            f"batch_size=32), or {OWN_SHARES}"
        )
    size = shard.batch_size * (1 if shard.split_batches else shard.num_processes)
    return Division(shard.num_processes, False, size, hides_filling=not shard.drop_last)


def watching_sizes(build: Callable[[Row], Any], ranks: int) -> Callable[[Row], Any]:
    """`build`, with a warning if batches come in sizes of which accelerate drops rows.

    It joins one batch for each rank and cuts that in equal parts. Only the last may be uneven.
    """
    sizes: list[int] = []

    def watched(row: Row) -> Any:
        if sizes and (sizes[0] - sizes[-1]) % ranks:
            warnings.warn(
                f"accelerate drops rows when it divides batches of {sizes[0]} and {sizes[-1]} "
                f"between {ranks} ranks. Make all batches but the last one size, or {OWN_SHARES}",
                errors.DataLossWarning,
                stacklevel=1,
            )
        sizes[1:] = [len(row[0]) if getattr(row[0], "ndim", 0) else 0]
        return build(row)

    return watched
