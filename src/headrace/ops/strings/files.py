"""Whole files as strings."""

from __future__ import annotations

import os
from contextlib import closing

from headrace.graph import runtime
from headrace.graph.op import Effect, Op, Spec
from headrace.graph.signature import In, Out
from headrace.graph.tensor import Tensor
from headrace.values import dtypes
from headrace.values.arrays import Value
from headrace.values.columns import Column, from_values
from headrace.values.shapes import SCALAR
from headrace.values.strings import Strings
from headrace.values.workers import Workers


def _scalar(strings: Value, name: str) -> bytes:
    if strings.ndim:
        raise ValueError(f"{name} must be a scalar, but its shape is {strings.shape}")
    return strings.item()


class ReadFile(Op):
    """All the bytes of a file."""

    filename = In(dtypes.string)
    contents = Out()
    effects = Effect.READS

    def infer(self, filename: Tensor) -> Spec:
        return dtypes.string, SCALAR.merge_with(filename.shape)

    def compute(self, filename: Strings) -> Strings:
        from headrace.records import read_file

        return read_file(os.fsdecode(_scalar(filename, "filename")))

    def batch(self, filename: Column) -> Column | None:
        """Remote files are fetched many at once. A loop is as quick for local ones."""
        from headrace.records import read_file, upcoming, urls

        if not urls.is_url(os.fsdecode(_scalar(filename.at(0), "filename"))):
            return None
        paths = [os.fsdecode(_scalar(name, "filename")) for name in filename.values()]
        workers = runtime.current().workers or Workers(1)
        with closing(upcoming.in_turn(paths, workers, at_once=True)) as fetched:
            return from_values([read_file(path, workers) for path in fetched])


class WriteFile(Op):
    """Writes a file, and the folders that lead to it. A failure leaves an earlier file intact."""

    filename = In(dtypes.string)
    contents = In(dtypes.string)
    effects = Effect.STATE

    def compute(self, filename: Strings, contents: Strings) -> None:
        from headrace.records import files, replacing

        path, data = os.fsdecode(_scalar(filename, "filename")), _scalar(contents, "contents")
        if folder := os.path.dirname(path):
            files.makedirs(folder)
        with replacing(path) as file:
            file.write(data)
