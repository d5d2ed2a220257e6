"""`flat_map`, which needs no inner datasets where it only splits elements into rows."""

from typing import Any

from headrace.data.engine.function_stage import FunctionStage
from headrace.data.engine.stage import UNKNOWN, Stage
from headrace.data.stages.interleave import Interleave
from headrace.data.stages.map import Map
from headrace.data.stages.slices import Slices
from headrace.data.stages.unbatch import Unbatch


def flat_map(input: Stage, function: Any) -> Stage:
    """The elements of the dataset that the function makes of each element, in order."""
    general = Interleave("flat_map", input, function)
    inner = general.function.template
    if general.function.eager_reason or not isinstance(inner, Slices):
        return general
    if len(inner.symbolic) < len(inner.tensors):
        return general  # The traced function computes only the tensors that are not constant.
    return _Rows(_ToBeSliced(input, general.function, inner))


class _ToBeSliced(Map):
    """For each element, the tensors that the function gives to `from_tensor_slices`."""

    name = "flat_map"

    def __init__(self, input: Stage, function: Any, slices: Slices) -> None:
        FunctionStage.__init__(self, input, function, slices.whole)


class _Rows(Unbatch):
    def cardinality(self) -> int:
        return UNKNOWN
