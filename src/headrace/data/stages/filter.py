"""`filter`: the elements for which a predicate holds."""

from typing import Any

import numpy as np

from headrace import errors
from headrace.data.engine import origins
from headrace.data.engine.chunk import Chunk, Failure, Item
from headrace.data.engine.function_stage import FunctionStage
from headrace.data.engine.stage import Stage
from headrace.data.engine.traits import Trait
from headrace.data.engine.user_function import ElementFunction
from headrace.graph.specs import TensorSpec
from headrace.values import dtypes
from headrace.values.columns import Column

_TRUTH = TensorSpec([], dtypes.bool)


class Filter(FunctionStage):
    """The elements for which the function gives True."""

    name = "filter"
    traits = Trait.IGNORES_POSITIONS | Trait.FILTERS

    def __init__(self, input: Stage, predicate: Any) -> None:
        traced = ElementFunction(predicate, input.layout)
        spec = traced.layout.structure
        if not isinstance(spec, TensorSpec) or not _TRUTH.is_compatible_with(spec):
            raise ValueError(f"the predicate must give a scalar bool tensor, but it gives {spec}")
        super().__init__(input, traced, input.layout)

    def output(self, chunk: Chunk, results: list[Column]) -> list[Item]:
        truths = results[0].stacked()
        if truths is not None and truths.size == chunk.count:
            kept = np.flatnonzero(truths)
            if len(kept) == chunk.count:
                return [chunk]
            return [chunk.take(kept)] if len(kept) else []
        if chunk.count == 1:
            error = errors.InvalidArgumentError("the predicate of filter must give a scalar")
            return [Failure(origins.located(error, chunk.origins.at(0)))]
        each = [(chunk.cut(at, at + 1), [results[0].cut(at, at + 1)]) for at in range(chunk.count)]
        return [item for one, truth in each for item in self.output(one, truth)]
