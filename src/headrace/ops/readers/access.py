"""Ops that read from a reader, and those for its counters and state."""

from __future__ import annotations

import numpy as np

from headrace.graph.op import Effect, Op, Spec
from headrace.graph.signature import In, Out
from headrace.graph.tensor import Tensor
from headrace.ops.handles import expect, scalar
from headrace.ops.queues.state import Queue
from headrace.ops.readers.state import Reader
from headrace.values import dtypes
from headrace.values.arrays import Value
from headrace.values.shapes import SCALAR, VECTOR
from headrace.values.strings import Strings


class _TakesReader(Op, abstract=True):
    reader_handle = In(dtypes.resource)
    effects = Effect.STATE | Effect.WAITS


class ReaderReadUpTo(_TakesReader):
    """The next records of one file, `num_records` at most, and their keys.

    It takes a name from the queue when it needs one. A batch is short at the end of each file, and
    once it spans `limits.max_record_bytes`.
    """

    op_type = "ReaderReadUpToV2"
    queue_handle = In(dtypes.resource)
    num_records = In(dtypes.int64)
    keys = Out()
    values = Out()

    def infer(self, reader: Tensor, queue: Tensor, num_records: Tensor) -> list[Spec]:
        num_records.shape.assert_has_rank(0)
        return [(dtypes.string, VECTOR)] * 2

    def compute(self, handle: Value, queue: Value, num_records: Value) -> list[Value]:
        count = scalar(num_records, "num_records")
        if count < 0:
            raise ValueError(f"num_records must be at least 0, not {count}")
        with expect(Reader, handle) as reader:
            return list(reader.read_up_to(expect(Queue, queue), count))


class ReaderRead(_TakesReader):
    """The next record and its key. It takes a name from the queue when it needs one."""

    op_type = "ReaderReadV2"
    queue_handle = In(dtypes.resource)
    key = Out()
    value = Out()

    def infer(self, reader: Tensor, queue: Tensor) -> list[Spec]:
        return [(dtypes.string, SCALAR)] * 2

    def compute(self, handle: Value, queue: Value) -> list[Value]:
        with expect(Reader, handle) as reader:
            return [each.reshape(()) for each in reader.read_up_to(expect(Queue, queue), 1)]


class _Counts(_TakesReader, abstract=True):
    effects = Effect.STATE

    def infer(self, reader: Tensor) -> Spec:
        return dtypes.int64, SCALAR


class ReaderNumRecordsProduced(_Counts):
    """How many records the reader has given."""

    op_type = "ReaderNumRecordsProducedV2"
    records_produced = Out()

    def compute(self, handle: Value) -> Value:
        return np.array(expect(Reader, handle).records_produced, np.int64)


class ReaderNumWorkUnitsCompleted(_Counts):
    """How many files the reader has met the end of."""

    op_type = "ReaderNumWorkUnitsCompletedV2"
    units_completed = Out()

    def compute(self, handle: Value) -> Value:
        return np.array(expect(Reader, handle).units_completed, np.int64)


class ReaderReset(_TakesReader):
    """Leaves the present file, and clears the counters."""

    op_type = "ReaderResetV2"

    def compute(self, handle: Value) -> None:
        with expect(Reader, handle) as reader:
            reader.reset()


class ReaderSerializeState(_TakesReader):
    """The state of an identity or whole-file reader, as a string."""

    op_type = "ReaderSerializeStateV2"
    state = Out()

    def infer(self, reader: Tensor) -> Spec:
        return dtypes.string, SCALAR

    def compute(self, handle: Value) -> Value:
        with expect(Reader, handle) as reader:
            return Strings.scalar(reader.save())


class ReaderRestoreState(_TakesReader):
    """Puts a reader back into a serialized state. Its queue is left as it is."""

    op_type = "ReaderRestoreStateV2"
    state = In(dtypes.string)

    def infer(self, reader: Tensor, state: Tensor) -> list[Spec]:
        state.shape.assert_has_rank(0)
        return []

    def compute(self, handle: Value, state: Value) -> None:
        with expect(Reader, handle) as reader:
            reader.restore(scalar(state, "state"))
