"""`group_by_window`: elements with the same key, collected into datasets."""

from collections.abc import Callable
from typing import Any

import numpy as np

from headrace.arrays import cast
from headrace.data.engine.chunk import MOST_ELEMENTS, Chunk, Item
from headrace.data.engine.element_store import ElementStore
from headrace.data.engine.feed import Feed, Passing
from headrace.data.engine.stage import INFINITE, UNKNOWN, Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.data.engine.user_function import called
from headrace.data.nested.flat_map import FlatMap
from headrace.data.nested.values import Runs, run_indices
from headrace.data.nested.window import spec_of_held
from headrace.data.stages.measure import Measure
from headrace.debugging import assert_positive
from headrace.graph.conversion import convert_to_tensor
from headrace.graph.specs import Layout, TensorSpec
from headrace.graph.tensor import Tensor
from headrace.values import columns, dtypes
from headrace.values.columns import Stacked

_KEY = TensorSpec([], dtypes.int64)


def keyed(input: Stage, key_of: Callable[..., Any], size: Any) -> Stage:
    """Each element with two more columns: its key, and the size of that key's windows.

    `size` is a number, or a function of the key.
    """

    def window_size(_: Any, key: Tensor) -> Tensor:
        given = called(size, cast(key, dtypes.int64)) if callable(size) else size
        tensor = convert_to_tensor(given, dtypes.int64)
        assert_positive(tensor, message="the window size of group_by_window must be at least 1")
        return tensor

    keys = Measure("key_func", input, key_of)
    # A key that is a Python number has become an int32.
    if keys.dtype is not dtypes.int64 and (keys.function.plan.steps or not keys.dtype.is_integer):
        raise ValueError(f"key_func must give an int64, but it gives {keys.dtype.name}")
    sized = Measure("window_size_func", keys, window_size)
    if sized.seed:
        raise ValueError("window_size_func must give one size for each key, and not a random one")
    return sized


class Groups(Stage):
    """Pairs of a key and a window, as each window fills. The rest come at the end, by key."""

    name = "group_by_window"
    traits = Trait.IGNORES_POSITIONS

    def __init__(self, keyed: Stage) -> None:
        (element, _), _ = keyed.layout.structure
        self.element = Layout(element)
        super().__init__(Layout((_KEY, spec_of_held(self.element))), keyed)

    def cardinality(self) -> int:
        return INFINITE if self.inputs[0].cardinality() == INFINITE else UNKNOWN

    def open(self, context: Context, state: State) -> Cursor:
        return _Cursor(self, context, state)


class Reduced(FlatMap):
    """The elements of the dataset that a function makes of each key and window."""

    def cardinality(self) -> int:
        return self.inputs[0].cardinality()


class _Cursor(Passing):
    """Its state holds no elements: a resumed cursor reads again from the oldest one held."""

    def __init__(self, stage: Groups, context: Context, state: State) -> None:
        super().__init__(Feed.of(stage.inputs[0], context, state and state["input"]))
        self._stage = stage
        self._store = ElementStore(context.workers)
        self._held = np.zeros((4, 0), np.int64)
        """For each element held, in the order of the keys: key, size, place, index in the store."""
        self._arrivals: list[np.ndarray] = []
        self._marks: dict[int, State] = {}
        self._read: int = state["from"] if state else 0
        if state:
            self._read_again(state["read"], np.array(state["keys"]), np.array(state["counts"]))

    def next(self, limit: int) -> Item | None:
        while (available := self.input.ready(limit)) is not None:
            if not available:
                self._read += 1
                return self.input.take(1)
            # Sorting costs in proportion to what is held, so a like amount is read first.
            enough = self._read + (1 if self._stage.on_demand else self._held.shape[1] // 4)
            self._add(self._read + limit)
            while self._read < enough and self.input.ready(enough - self._read):
                self._add(enough)
            if full := self._full_windows():
                return full
        firsts, counts = self._keys()
        return self._windows(firsts, counts) if len(firsts) else None

    def _add(self, stop: int) -> None:
        self._marks[self._read] = self.input.position()
        chunk = self.input.take_chunk(min(stop - self._read, MOST_ELEMENTS))
        *element, keys, sizes = chunk.columns
        steps = np.arange(chunk.count)
        rows = [keys.stacked(), sizes.stacked(), self._read + steps, self._store.count + steps]
        self._arrivals.append(np.stack(rows))  # type: ignore[arg-type]
        self._store.add(Chunk(element, chunk.origins))
        self._read += chunk.count

    def _keys(self) -> tuple[np.ndarray, np.ndarray]:
        """Where each key's elements start among those held, and how many it has."""
        if self._arrivals:
            held, self._arrivals = np.concatenate([self._held, *self._arrivals], axis=1), []
            self._held = held.take(np.argsort(held[0], kind="stable"), axis=1)
        keys = self._held[0]
        firsts = np.flatnonzero(np.concatenate([keys[:1] == keys[:1], keys[1:] != keys[:-1]]))
        return firsts, np.diff(firsts, append=len(keys))

    def _full_windows(self) -> Chunk | None:
        firsts, counts = self._keys()
        sizes = self._held[1, firsts]
        full = counts // sizes
        if not full.any():
            return None
        lengths = np.repeat(sizes, full)
        starts = np.repeat(firsts, full) + lengths * columns.places_in_rows(columns.splits_of(full))
        order = np.argsort(self._held[2, starts + lengths - 1])
        return self._windows(starts[order], lengths[order])

    def _windows(self, starts: np.ndarray, lengths: np.ndarray) -> Chunk:
        keys, leaving = self._held[0, starts], run_indices(starts, lengths)
        rows, firsts = self._removed(leaving), columns.splits_of(lengths)[:-1]
        windows = Runs(self._stage.element, rows.columns, firsts, lengths)
        return Chunk([Stacked(keys), windows], rows.origins.take(firsts))

    def _removed(self, leaving: np.ndarray) -> Chunk:
        picking, _ = self._store.remove(self._held[3, leaving])
        (rows,) = picking.run()
        assert isinstance(rows, Chunk)
        self._held = np.delete(self._held, leaving, axis=1)
        if self._store.count > 2 * self._held.shape[1]:
            self._held[3] = self._store.keep(self._held[3])
        oldest = self._oldest_mark()
        self._marks = {place: mark for place, mark in self._marks.items() if place >= oldest}
        return rows

    def _oldest_mark(self) -> int:
        if not self._held.size:
            return self._read
        oldest = self._held[2].min()
        return max(place for place in self._marks if place <= oldest)

    def _read_again(self, stop: int, keys: np.ndarray, counts: np.ndarray) -> None:
        """Of the elements before `stop`, hold the last `counts` with these `keys`."""
        while self._read < stop and (available := self.input.ready(stop - self._read)) is not None:
            if not available:
                self._read += bool(self.input.take(1))
                continue
            self._add(stop)
            firsts, found = self._keys()
            at = np.searchsorted(keys, self._held[0, firsts]).clip(max=len(keys) - 1)
            extra = (found - counts[at] * (keys[at] == self._held[0, firsts])).clip(0)
            if extra.any():
                self._removed(run_indices(firsts, extra))

    def held_bytes(self) -> int:
        return self._store.nbytes

    def state(self) -> State:
        firsts, counts = self._keys()
        start = self._oldest_mark()
        position = self._marks[start] if self._held.size else self.input.position()
        held = {"keys": self._held[0, firsts].tolist(), "counts": counts.tolist()}
        return {"input": position, "from": start, "read": self._read, **held}
