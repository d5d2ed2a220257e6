"""`map`: a function of each element."""

from typing import Any

from headrace.data.engine.chunk import Chunk, Item
from headrace.data.engine.function_stage import FunctionStage
from headrace.data.engine.stage import Stage
from headrace.data.engine.traits import Trait
from headrace.data.engine.user_function import ElementFunction
from headrace.graph.conversion import convert_to_tensor
from headrace.graph.static import known_int
from headrace.values.columns import Column


class Map(FunctionStage):
    """The function's result for each element."""

    name = "map"
    traits = Trait.ONE_TO_ONE

    def __init__(self, input: Stage, function: Any, parallel_calls: Any = None) -> None:
        traced = ElementFunction(function, input.layout)
        super().__init__(input, traced, traced.layout)
        if self.calls_back and parallel_calls is not None:
            self.allow_parallel_calls(known_int(convert_to_tensor(parallel_calls)) or 1)

    def output(self, chunk: Chunk, results: list[Column]) -> list[Item]:
        return [Chunk(results, chunk.origins)]
