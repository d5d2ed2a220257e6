"""The step before a stage that decides by a function of each element, such as its length."""

from typing import Any

from headrace import errors
from headrace.data.engine import origins
from headrace.data.engine.chunk import Chunk, Failure, Item
from headrace.data.engine.function_stage import FunctionStage
from headrace.data.engine.stage import Stage
from headrace.data.engine.user_function import ElementFunction
from headrace.graph.specs import Layout, TensorSpec
from headrace.values.columns import Column, Stacked


class Measure(FunctionStage):
    """Each element, with the function's scalar as one more column. `name` is the argument's."""

    def __init__(self, name: str, input: Stage, function: Any) -> None:
        self.name = name
        traced = ElementFunction(function, input.layout)
        spec = traced.layout.structure
        if not isinstance(spec, TensorSpec) or not spec.shape.is_compatible_with([]):
            raise ValueError(f"{name} must give a scalar, but it gives {spec}")
        super().__init__(input, traced, Layout((input.layout.structure, spec)))
        self.dtype = spec.dtype

    def cardinality(self) -> int:
        return self.inputs[0].cardinality()

    def output(self, chunk: Chunk, results: list[Column]) -> list[Item]:
        scalars = results[0].stacked()
        if scalars is not None and scalars.size == chunk.count:
            return [Chunk([*chunk.columns, Stacked(scalars.reshape(-1))], chunk.origins)]
        if chunk.count == 1:
            error = errors.InvalidArgumentError(f"{self.name} must give a scalar")
            return [Failure(origins.located(error, chunk.origins.at(0)))]
        each = [(chunk.cut(at, at + 1), [results[0].cut(at, at + 1)]) for at in range(chunk.count)]
        return [item for one, result in each for item in self.output(one, result)]
