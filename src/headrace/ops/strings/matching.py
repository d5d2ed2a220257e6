"""The names of files, by pattern."""

from __future__ import annotations

import os

from headrace.graph.op import Effect, Op, Spec
from headrace.graph.signature import In, Out
from headrace.graph.tensor import Tensor
from headrace.values import dtypes
from headrace.values.columns import Column, from_values
from headrace.values.shapes import VECTOR
from headrace.values.strings import Strings


class MatchingFiles(Op):
    """The names that match each of the patterns, sorted."""

    pattern = In(dtypes.string)
    filenames = Out()
    effects = Effect.READS

    def infer(self, pattern: Tensor) -> Spec:
        pattern.shape.with_rank_at_most(1)
        return dtypes.string, VECTOR

    def compute(self, pattern: Strings) -> Strings:
        from headrace.records import glob

        names = [name for each in pattern.to_bytes() for name in glob(os.fsdecode(each))]
        return Strings.from_bytes(sorted(map(os.fsencode, names)))

    def batch(self, patterns: Column) -> Column:
        # Listing a folder is all the cost, so elements that have the same patterns share it.
        keys = [tuple(each.to_bytes()) for each in patterns.values()]
        found = {key: self.compute(Strings.from_bytes(key)) for key in set(keys)}
        return from_values([found[key] for key in keys])
