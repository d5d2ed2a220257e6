"""`from_tensor_slices` and `from_tensors`: elements that are in memory already."""

from typing import Any

from headrace import errors
from headrace.data.engine import origins
from headrace.data.engine.chunk import Chunk, Item
from headrace.data.engine.stage import UNKNOWN, Context, Cursor, Stage, State
from headrace.data.engine.user_function import element_of
from headrace.graph.specs import Layout, flattened
from headrace.values import arrays
from headrace.values.arrays import Value
from headrace.values.shapes import VECTOR


def row_count(layout: Layout) -> int | None:
    """The first size that all the tensors must share, where it is known."""
    first_size = VECTOR
    for spec, _ in layout.leaves:
        first_size = first_size.merge_with(spec.shape[:1])
    return first_size[0]


def rows_of(layout: Layout, values: list[Value]) -> Chunk:
    """The rows of one element, as a chunk."""
    parts = [column for spec, at in layout.leaves for column in spec.unstack(values[at])]
    counts = sorted({column.count for column in parts})
    if len(counts) != 1:
        raise errors.InvalidArgumentError(
            f"all tensors must have the same first size to be split into rows, but have {counts}"
        )
    return Chunk(parts, origins.unknown(counts[0]))


class Tensors(Stage):
    """One element."""

    name = "from_tensors"

    def __init__(self, data: Any) -> None:
        layout, tensors = flattened(element_of(data))
        super().__init__(layout)
        self.tensors = [self.parameter(tensor) for tensor in tensors]

    def cardinality(self) -> int:
        return 1

    def settings(self) -> dict[str, Any]:
        return {"tensors": self.tensors}

    def open(self, context: Context, state: State) -> Cursor:
        values = [arrays.frozen(context.value(tensor)) for tensor in self.tensors]
        return ChunkCursor(self.chunk_of(values), context, state)

    def chunk_of(self, values: list[Value]) -> Chunk:
        """All the elements."""
        return Chunk.of_one(values)


class Slices(Tensors):
    """The rows of some tensors."""

    name = "from_tensor_slices"

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.whole = self.layout
        if not self.whole.leaves:
            raise ValueError("from_tensor_slices needs at least one tensor")
        self.layout = self.whole.changed(lambda spec: spec.unbatched())
        self._count = row_count(self.whole)

    def cardinality(self) -> int:
        values = [tensor.known for tensor in self.tensors]
        if self._count is None and all(value is not None for value in values):
            return self.chunk_of(values).count
        return UNKNOWN if self._count is None else self._count

    def chunk_of(self, values: list[Value]) -> Chunk:
        return rows_of(self.whole, values)


class ChunkCursor(Cursor):
    """A pass over the elements of one chunk."""

    def __init__(self, whole: Chunk, context: Context, state: State) -> None:
        self._whole = whole
        self._next: int = state or 0
        self._step = max(1, context.chunk_bytes * whole.count // (whole.nbytes + 1))

    def next(self, limit: int) -> Item | None:
        start = self._next
        self._next = min(start + min(limit, self._step), self._whole.count)
        return self._whole.cut(start, self._next) if self._next > start else None

    def state(self) -> State:
        return self._next
