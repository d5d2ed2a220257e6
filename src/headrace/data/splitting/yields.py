"""How many elements `interleave` gets from each file, where inner datasets skip or take some."""

from __future__ import annotations

import os
from collections import Counter
from typing import Any

from headrace.data.checkpoint.known_files import file_name_in, first_elements, once_in_order
from headrace.data.engine.stage import Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.graph.tensor import Tensor


def yields_of(nested: Any, counts: dict[str, int], most: int) -> dict[str, int] | None:
    """By path, given how many records each file has. None if that takes reading them."""
    name, yields = file_name_in(nested), Counter[str]()
    for chunk in first_elements(once_in_order(nested.inputs[0]), most):
        for at in range(chunk.count):
            inner, bindings = nested.function.made_for(chunk.at(at), [])
            path = os.fsdecode(bindings[id(name)].item())
            if (count := _bound(inner, bindings, counts.get(path, 0)).cardinality()) < 0:
                return None
            yields[path] += count
    return yields


def _bound(stage: Stage, bindings: dict[int, Any], records: int) -> Stage:
    """The stage with its parameters and the length of its file known, only to be measured."""
    if Trait.READS_FILES in stage.traits:
        return _OfLength(stage, records)
    known = {
        name: Tensor.of(bindings[id(value)])
        for name, value in vars(stage).items()
        if id(value) in bindings
    }
    return stage.changed(**known).with_inputs(lambda each: _bound(each, bindings, records))


class _OfLength(Stage):
    def __init__(self, input: Stage, length: int) -> None:
        super().__init__(input.layout, input)
        self._length = length

    def cardinality(self) -> int:
        return self._length

    def open(self, context: Context, state: State) -> Cursor:
        return self.inputs[0].open(context, state)
