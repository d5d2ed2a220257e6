"""A Dataset as an iterable of JAX arrays."""

from __future__ import annotations

import warnings
import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import numpy as np
from jax.experimental import multihost_utils

from headrace import errors
from headrace.data import Dataset
from headrace.data.engine.stage import INFINITE
from headrace.data.splitting import Share
from headrace.feeding.elements import Row, element_builder
from headrace.feeding.passes import Pass
from headrace.feeding.source import Consumer, Source
from headrace.feeding.terms import Terms, require_same
from headrace.jax.placing import Placement, placement_of

_ENDED = -1


class JaxDataset:
    """Gives each JAX process its share of a dataset, on its devices and a few elements ahead.

    With a `sharding`, or a structure of them, the batches of all processes together make one
    global array. Processes whose devices hold the same rows get the same elements. With `steps`,
    every process gives exactly that many elements in an epoch: its share is cut short, or starts
    again. With `split=False`, every process runs the whole dataset.
    """

    def __init__(
        self,
        dataset: Dataset,
        sharding: Any = None,
        *,
        steps: int | None = None,
        split: bool = True,
    ) -> None:
        self._source, self._sharding = Source(dataset, steps, split), sharding

    def set_epoch(self, epoch: int) -> None:
        """Give later passes the shuffles and random numbers of this epoch, and count no more."""
        self._source.set_epoch(epoch)

    def __len__(self) -> int:
        if self._source.steps is None:
            raise TypeError("a JaxDataset has a length only if it was given `steps`")
        return self._source.steps

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> JaxIterator:
        return JaxIterator(self._source, placement_of(self._source.stage.layout, self._sharding))


class _Offer(NamedTuple):
    """One process's part of a step."""

    rows: int
    other_sizes: int = 0
    """A checksum of the shapes, but for their first axes."""
    element: Any = None
    error: ValueError | None = None
    """Why it could not be placed. That matters only if the step is taken."""


class JaxIterator(Pass):
    """One process's pass over its share. Each process saves and loads its own state."""

    def __init__(self, source: Source, placement: Placement) -> None:
        stage, has_peers = source.stage, placement.ranks < jax.process_count()
        if has_peers and source.is_cut_by_chance():
            raise ValueError(
                "processes that hold the same rows must cut the dataset in the same place, but it "
                "is cut after an unseeded shuffle whose order is fixed. Give the shuffle a seed"
            )
        never_short = source.steps is not None or stage.cardinality() == INFINITE
        one_shape = all(spec.shape.is_fully_defined() for spec in stage.layout.components)
        self._confers = placement.is_global and not (never_short and one_shape)
        self._over = self._compared = False
        build = element_builder(stage.layout, placement.converters)
        share = Share(placement.rank, placement.ranks, 0, 1)
        consumer = Consumer(share, repeatable=has_peers, has_peers=has_peers)
        super().__init__(source, consumer, _offering(build) if self._confers else build, ahead=True)

    def __next__(self) -> Any:
        return self._agreed_on() if self._confers else super().__next__()

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """Go on from a place that the same process saved."""
        super().load_state_dict(state)
        self._over = self._compared = False

    def _agreed_on(self) -> Any:
        """The next element that all processes have, in one shape."""
        if not self._compared:
            all_terms = multihost_utils.process_allgather(np.array(self._terms(), np.int32))
            require_same([Terms(*terms) for terms in all_terms.tolist()])
            self._compared = True
        offer = None
        while not self._over:
            offer = offer or self._next_offer()
            rows, other_sizes = multihost_utils.process_allgather(np.array(offer[:2], np.int32)).T
            if _ENDED in rows:
                self._over = True
                self._note_end()
                if offer.rows != _ENDED:
                    ended = rows.tolist().index(_ENDED)
                    _warn(f"{offer.rows} rows and any after them, as process {ended} has run out")
            elif len(set(other_sizes.tolist())) > 1:
                raise ValueError(
                    "the processes have batches of different shapes, which make no global array. "
                    "Pad them to one shape, as padded_batch does with padded_shapes"
                )
            elif offer.rows < rows.max():
                _warn(f"a batch of {offer.rows} rows, as another process has {rows.max()}")
                offer = None
            elif offer.rows == rows.min():
                if offer.error:
                    raise offer.error
                return offer.element
        raise StopIteration

    def _next_offer(self) -> _Offer:
        try:
            return super().__next__()
        except StopIteration:
            return _Offer(_ENDED)


def _offering(build: Callable[[Row], Any]) -> Callable[[Row], _Offer]:
    def offer(row: Row) -> _Offer:
        first, *others = map(np.shape, row)
        rows = first[0] if first else 0
        # A first axis that has the batch's size goes with that, and any other must agree.
        sizes = [shape[1:] if shape[:1] == (rows,) else shape for shape in (first, *others)]
        made = _Offer(rows, zlib.crc32(ascii(sizes).encode()) >> 1)
        try:
            return made._replace(element=build(row))
        except ValueError as error:
            return made._replace(error=error)

    return offer


def _warn(what: str) -> None:
    warnings.warn(
        f"process {jax.process_index()} left out {what}. With `steps` and drop_remainder=True, "
        "all processes have the same batches to give",
        errors.DataLossWarning,
        stacklevel=4,
    )
