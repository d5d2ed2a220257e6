"""`list_files`: the names that match some patterns."""

import os
from typing import Any

from headrace import errors, records
from headrace.data.stages.slices import Slices
from headrace.graph.conversion import first_tensor
from headrace.graph.op import Effect, Op, Spec
from headrace.graph.scope import EAGER, Scope
from headrace.graph.signature import In, Out
from headrace.graph.tensor import Tensor
from headrace.values import dtypes
from headrace.values.shapes import VECTOR
from headrace.values.strings import Strings


class ListMatchingFiles(Op):
    """The sorted names that match any of the patterns. It is an error if there are none."""

    pattern = In(dtypes.string)
    filenames = Out()
    effects = Effect.READS

    def infer(self, pattern: Tensor) -> Spec:
        return dtypes.string, VECTOR

    def compute(self, pattern: Strings) -> Strings:
        patterns = [os.fsdecode(each) for each in pattern.to_bytes()]
        names = sorted(os.fsencode(name) for each in patterns for name in records.glob(each))
        if not names:
            raise errors.InvalidArgumentError(f"no files match {', '.join(patterns)}")
        return Strings.from_bytes(names)


class FileNames(Slices):
    """The names, found when the stage is made if the patterns are known by then."""

    name = "list_files"

    def __init__(self, pattern: Any) -> None:
        tensor = first_tensor(pattern)
        scope = EAGER if tensor is None or tensor.is_eager else Scope.ambient()
        super().__init__(ListMatchingFiles(scope, pattern).filenames)
