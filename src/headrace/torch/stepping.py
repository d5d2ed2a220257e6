"""Ends each pass over a loader on all ranks at once."""

from __future__ import annotations

import time
import warnings
from collections.abc import Generator, Iterable, Iterator
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

import torch
from torch import distributed

from headrace import errors
from headrace.feeding.terms import Terms, require_same
from headrace.torch import lightning
from headrace.torch.dataset import TorchDataset
from headrace.torch.ranks import current_rank

T = TypeVar("T")

_ENDED: Any = object()
# Counting what is left has to stop somewhere, since a loader may be endless.
_MOST_COUNTED = 1000
_MOST_SECONDS_COUNTING = 2.0

_cpu_groups: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()


class InStep(Generic[T]):
    """What `in_step` returns. Each `for` loop over it makes a new pass over the loader."""

    def __init__(self, loader: Iterable[T], group: Any) -> None:
        self.loader, self._group = loader, group
        self.left_out: list[int] = []
        """How many batches each rank had left when the last pass ended."""
        self._begun: Generator[T] | None = None
        self._abandoned = False
        """Whether the last pass has ended here although the loader's has not."""

    def __iter__(self) -> Iterator[T]:
        begun, self._begun = self._begun, None
        return begun or self._pass()

    def __next__(self) -> T:
        """Step through a pass by hand. The next `for` loop takes it over."""
        self._begun = self._begun or self._pass()
        return next(self._begun)

    def close(self) -> None:
        """End a pass that `next` began."""
        begun, self._begun = self._begun, None
        if begun:
            begun.close()

    def _pass(self) -> Generator[T]:
        self._abandoned = False
        if current_rank() is None:
            yield from self._batches()
            return
        self._take_terms()  # They would be those of an earlier pass.
        group, batches, steps = _on_the_cpu(self._group), self._batches(), 0
        while True:
            batch = next(batches, _ENDED)
            if steps == 0:
                self._compare_terms(group)
            if _summed([int(batch is _ENDED)], group)[0]:
                break
            yield batch
            steps += 1
        self._report(steps, (0, False) if batch is _ENDED else _count_rest(batches), group)

    def _batches(self) -> Iterator[T]:
        # Lightning loads no loader's state from a checkpoint that was made at the end of an epoch.
        if self._dataset:
            self._dataset._count_at_least(lightning.epochs_done())
        return iter(self.loader)

    @property
    def _dataset(self) -> TorchDataset | None:
        dataset = getattr(self.loader, "dataset", self.loader)
        return dataset if isinstance(dataset, TorchDataset) else None

    def _take_terms(self) -> Terms | None:
        return self._dataset._take_terms() if self._dataset else None

    def _compare_terms(self, group: Any) -> None:
        """Ranks that have split one dataset between them must have done so in the same way."""
        ranks, width = distributed.get_world_size(group), len(Terms._fields)
        table, at = [0] * (ranks * width), distributed.get_rank(group) * width
        table[at : at + width] = self._take_terms() or table[at : at + width]
        table = _summed(table, group)
        terms = [Terms(*table[at : at + width]) for at in range(0, len(table), width)]
        if all(each.ranks == ranks for each in terms):
            require_same(terms)

    def _report(self, steps: int, rest: tuple[int, bool], group: Any) -> None:
        counts = [0] * distributed.get_world_size(group)
        counts[distributed.get_rank(group)], unfinished = rest
        self._abandoned = unfinished
        *self.left_out, more = _summed([*counts, int(unfinished)], group)
        if total := sum(self.left_out):
            warnings.warn(
                f"in_step ended after {steps} steps, when rank {self.left_out.index(0)} ran out, "
                f"and left out {'at least ' if more else ''}{total} of "
                f"{total + steps * len(counts)} batches, up to {max(self.left_out)} on one rank. "
                "Shares are more even if the files have indexes (`headrace index`). With `steps`, "
                "a short share starts again",
                errors.DataLossWarning,
                stacklevel=3,
            )


class ResumableInStep(InStep[T]):
    """Around a loader that has a state. Lightning saves that of any loader with these methods."""

    loader: Any
    _before_held: Any = None
    """The loader's state before a batch that Lightning has fetched but not yet trained on."""

    def _pass(self) -> Generator[T]:
        self._before_held = None
        yield from super()._pass()
        self._before_held = None

    def _batches(self) -> Iterator[T]:
        batches = super()._batches()
        return self._noting_states(batches) if lightning.reads_ahead() else batches

    def _noting_states(self, batches: Iterator[T]) -> Iterator[T]:
        while True:
            self._before_held = self.loader.state_dict()
            if (batch := next(batches, _ENDED)) is _ENDED:
                return
            yield batch

    def state_dict(self) -> dict[str, Any]:
        """The loader's state, and whether the rest of its pass was left out.

        For Lightning, which stores only what rank 0 gives it, the states of all ranks.
        """
        own = {
            "loader": self._before_held or self.loader.state_dict(),
            "abandoned": self._abandoned,
        }
        if current_rank() is None or not lightning.is_saving():
            return own
        states: list[Any] = [None] * distributed.get_world_size()
        distributed.all_gather_object(states, own, _on_the_cpu(None))
        return {"ranks": states}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Make the next pass go on from a saved place."""
        if "ranks" in state:
            rank, ranks = current_rank() or (0, 1)
            if len(state["ranks"]) != ranks:
                raise errors.InvalidArgumentError(
                    f"the state is for {len(state['ranks'])} ranks, but there are {ranks}"
                )
            state = state["ranks"][rank]
        self.close()
        self._before_held = None
        self.loader.load_state_dict(state["loader"])
        if state["abandoned"]:
            iter(self.loader)  # This takes up the saved pass, so that the next is a new one.


def in_step(loader: Iterable[T], group: Any = None) -> InStep[T]:
    """The loader's batches for as long as every rank has one. A warning counts the rest.

    Every rank of the group must run it, since each batch costs one small all-reduce. It raises
    FailedPreconditionError if the ranks' shares of a `TorchDataset` do not fit together.
    """
    return (ResumableInStep if hasattr(loader, "state_dict") else InStep)(loader, group)


def _count_rest(batches: Iterator[Any]) -> tuple[int, bool]:
    """How many batches are left, with the one in hand, and whether there may be still more."""
    count, deadline = 1, time.monotonic() + _MOST_SECONDS_COUNTING
    while count < _MOST_COUNTED and time.monotonic() < deadline:
        if next(batches, _ENDED) is _ENDED:
            return count, False
        count += 1
    return count, True


def _device_types(group: Any) -> list[str]:
    """Where the group can reduce tensors. Its configuration reads like `cpu:gloo,cuda:nccl`."""
    return [pair.partition(":")[0] for pair in distributed.get_backend_config(group).split(",")]


def _on_the_cpu(group: Any) -> Any:
    """A group of the same ranks that needs no GPU, so that no step waits for queued kernels."""
    if "cpu" in _device_types(group) or not distributed.is_gloo_available():
        return group
    group = distributed.group.WORLD if group is None else group
    if group not in _cpu_groups:
        ranks = distributed.get_process_group_ranks(group)
        some = len(ranks) < distributed.get_world_size()
        _cpu_groups[group] = distributed.new_group(
            ranks, backend="gloo", use_local_synchronization=some
        )
    return _cpu_groups[group]


def _summed(numbers: list[int], group: Any) -> list[int]:
    types = _device_types(group)
    tensor = torch.tensor(numbers, device="cpu" if "cpu" in types else types[0])
    distributed.all_reduce(tensor, group=group)
    return tensor.tolist()
