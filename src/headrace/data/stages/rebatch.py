"""`rebatch`: the rows of batches, in batches of other sizes."""

from typing import Any

import numpy as np

from headrace.data.engine.chunk import Chunk, Item, joined
from headrace.data.engine.feed import Feed, Passing
from headrace.data.engine.stacking import Stacker
from headrace.data.engine.stage import UNKNOWN, Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.data.stages.batch import Batch
from headrace.data.stages.unbatch import Unbatch
from headrace.graph.conversion import convert_to_tensor
from headrace.graph.specs import TensorSpec
from headrace.values import columns
from headrace.values.names import unsupported


def rebatch(input: Stage, batch_size: Any, drop_remainder: bool) -> Stage:
    """Batches of one size, or of each of a list of sizes in turn."""
    rows, given = Unbatch(input), convert_to_tensor(batch_size)
    if given.shape.rank not in (0, 1) or given.shape.num_elements() == 0:
        raise ValueError(f"batch_size must be a number or a list of them, but it is {batch_size}")
    if given.known is None:
        if given.shape.rank:
            raise unsupported("rebatch", "a symbolic list of sizes")
        return _OneSize("rebatch", rows, given, drop_remainder, Stacker(rows.layout))
    sizes = given.known.reshape(-1).tolist()
    if len(set(sizes)) > 1:
        return _SizesInTurn(rows, sizes, drop_remainder)
    before = {spec.shape[0] for spec, _ in input.layout.leaves}
    # Where no remainder can be left, the size is static.
    divides = sizes[0] > 0 and all(size is not None and size % sizes[0] == 0 for size in before)
    return _OneSize("rebatch", rows, sizes[0], drop_remainder or divides, Stacker(rows.layout))


class _OneSize(Batch):
    def cardinality(self) -> int:
        return UNKNOWN


class _SizesInTurn(Stage):
    """Cuts up batches that each hold one round of the sizes."""

    name = "rebatch"
    traits = Trait.IGNORES_POSITIONS

    def __init__(self, rows: Stage, sizes: list[int], drop_remainder: bool) -> None:
        if min(sizes) < 0:
            raise ValueError(f"no batch size may be negative, but they are {sizes}")
        if not all(isinstance(spec, TensorSpec) for spec, _ in rows.layout.leaves):
            raise unsupported("rebatch", "several sizes for sparse or ragged tensors")
        rounds = Batch("batch", rows, sum(sizes), False, Stacker(rows.layout))
        super().__init__(rounds.layout, rounds)
        self.sizes, self.drop_remainder = sizes, drop_remainder

    def settings(self) -> dict[str, Any]:
        return {"batch_size": self.sizes, "drop_remainder": self.drop_remainder}

    def open(self, context: Context, state: State) -> Cursor:
        return _Cursor(self, Feed.of(self.inputs[0], context, state))


class _Cursor(Passing):
    def __init__(self, stage: _SizesInTurn, feed: Feed) -> None:
        super().__init__(feed)
        self._sizes, self._drop_remainder = np.array(stage.sizes), stage.drop_remainder

    def next(self, limit: int) -> Item | None:
        while isinstance(chunk := self.input.take(limit), Chunk):
            if all(column.rows() for column in chunk.columns):
                pieces = [self._cut(chunk)]
            else:
                places = chunk.origins
                rounds = [
                    Chunk.of_one(chunk.at(at), places.cut(at, at + 1)) for at in range(chunk.count)
                ]
                pieces = list(map(self._cut, rounds))
            if kept := [piece for piece in pieces if piece.count]:
                return joined(kept)
        return chunk

    def _cut(self, rounds: Chunk) -> Chunk:
        parts = [rows for column in rounds.columns if (rows := column.rows())]
        splits = parts[0][1]
        left = np.diff(splits)[:, None] - columns.splits_of(self._sizes)[:-1]
        owners, turns = np.nonzero(
            (left >= self._sizes) | ((left > 0) & (not self._drop_remainder))
        )
        cuts = columns.splits_of(np.minimum(self._sizes[turns], left[owners, turns]))
        batches = [columns.varying(flat[: cuts[-1]], cuts) for flat, _ in parts]
        return Chunk(batches, rounds.origins.take(owners))
