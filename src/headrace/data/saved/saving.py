"""`Dataset.save`: one pass that writes each element to its shard."""

from __future__ import annotations

import os
from contextlib import ExitStack, closing
from typing import Any, BinaryIO

import numpy as np

from headrace import records
from headrace.data.dataset_ops import OnDataset
from headrace.data.engine.chunk import MOST_ELEMENTS, Chunk, Failure, Item
from headrace.data.engine.feed import Feed, Passing
from headrace.data.engine.stage import INFINITE, Context, Cursor, Stage, State
from headrace.data.saved import messages
from headrace.data.saved.coding import Encoded, stored_dtypes
from headrace.data.saved.folders import NewRun
from headrace.data.stages.measure import Measure
from headrace.graph.op import Effect, Spec
from headrace.graph.specs import Layout, TensorSpec
from headrace.graph.tensor import Tensor
from headrace.records.os_errors import translating
from headrace.records.sniff import WRITTEN, compression_named
from headrace.values import dtypes
from headrace.values.arrays import Value
from headrace.values.shapes import SCALAR

# TensorFlow reads a block into a buffer of 256 KiB.
_SNAPPY_BLOCK_BYTES = 128 << 10


def compression_of(name: str | None) -> str:
    """The compression that `save` and `load` mean by a name."""
    plain = name in (None, "NONE", "AUTO")
    return compression_named("" if plain else name, (*WRITTEN, "SNAPPY")) or ""


def save(input: Stage, path: Any, compression: str | None, shard_func: Any) -> Any:
    """Write the elements now, or in a graph, give the tensor whose run does."""
    stage = _Saving(input, path, compression_of(compression), shard_func)
    (done,) = SaveDataset.apply(stage.symbolic, stage)
    return None if done.is_eager else done


class SaveDataset(OnDataset):
    """Runs a stage that saves its input."""

    def infer(self, *_: Tensor) -> list[Spec]:
        self.effects = Effect.STATE
        return [(dtypes.bool, SCALAR)]

    def compute(self, *values: Value) -> list[Value]:
        with self.iterator(values) as iterator:
            next(iterator, None)
        return [np.array(True)]


class _Saving(Stage):
    """Gives no element: only the first error of its input, which ends the save."""

    name = "save"

    def __init__(self, input: Stage, path: Any, compression: str, shard_func: Any) -> None:
        if input.cardinality() == INFINITE:
            raise ValueError("this dataset has no end, so it cannot be saved: use take first")
        self.dtypes = stored_dtypes(input.layout)
        self.spec = messages.write_spec(input.layout.structure)
        self.compression, self.sharded = compression, shard_func is not None
        if self.sharded:
            input = measured = Measure("shard_func", input, shard_func)
            if not measured.dtype.is_integer:
                raise TypeError(f"shard_func must give an integer, not {measured.dtype.name}")
        super().__init__(Layout(TensorSpec([], dtypes.bool)), Encoded(input, len(self.dtypes)))
        self.path = self.parameter(path, dtypes.string)

    def open(self, context: Context, state: State) -> Cursor:
        folder = os.fsdecode(context.value(self.path).item())
        return _Cursor(self, folder, Feed.of(self.inputs[0], context, None))


class _Cursor(Passing):
    def __init__(self, stage: _Saving, folder: str, feed: Feed) -> None:
        super().__init__(feed)
        self._stage, self._folder = stage, folder
        self._done = False

    def next(self, limit: int) -> Item | None:
        if self._done:
            return None
        self._done, count = True, 0
        with ExitStack() as on_failure:
            run = NewRun(self._folder)
            on_failure.callback(run.discard)
            with closing(_Shards(run, self._stage.compression)) as shards:
                while isinstance(item := self.input.take(MOST_ELEMENTS), Chunk):
                    indices = item.columns[-2].stacked() if self._stage.sharded else None
                    shards.write(item.columns[-1].stacked(), indices)
                    count += item.count
            if isinstance(item, Failure):
                return item
            run.publish(self._stage.spec, self._stage.dtypes, count)
            on_failure.pop_all()
        return None


class _Shards:
    """The open files of a run."""

    def __init__(self, run: NewRun, compression: str) -> None:
        self._run, self._compression = run, compression
        self._writers: dict[int, records.RecordWriter] = {}
        self._open = ExitStack()

    def write(self, groups: Any, indices: Any) -> None:
        if indices is None:
            self._writer(0).write_many(groups)
            return
        order = np.argsort(indices, kind="stable")
        shards, starts = np.unique(indices[order], return_index=True)
        for shard, rows in zip(shards.tolist(), np.split(order, starts[1:]), strict=True):
            self._writer(shard).write_many(groups[rows])

    def _writer(self, shard: int) -> records.RecordWriter:
        if shard not in self._writers:
            path = self._run.shard_path(shard)
            if self._compression == "SNAPPY":
                blocks: Any = self._open.enter_context(closing(_SnappyBlocks(path)))
                writer = records.RecordWriter(blocks)
            else:
                writer = records.RecordWriter(path, self._compression)
            self._writers[shard] = self._open.enter_context(writer)
        return self._writers[shard]

    def close(self) -> None:
        self._open.close()


class _SnappyBlocks:
    """A file to write in TensorFlow's snappy format: blocks, each after its big-endian size."""

    def __init__(self, path: str) -> None:
        self.name = path
        self._file: BinaryIO = records.files.open_file(path, "wb")

    def write(self, data: Any) -> None:
        import cramjam

        for start in range(0, len(data), _SNAPPY_BLOCK_BYTES):
            block = bytes(cramjam.snappy.compress_raw(data[start : start + _SNAPPY_BLOCK_BYTES]))
            self._file.write(len(block).to_bytes(4) + block)

    def flush(self) -> None:
        self._file.flush()

    def close(self) -> None:
        with translating(self.name):
            self._file.close()
