"""Makes changed copies of stages, and answers the questions that decide how."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any, TypeVar

from headrace.data.engine.function_stage import FunctionStage
from headrace.data.engine.inner_datasets import InnerDatasets
from headrace.data.engine.stage import Stage
from headrace.data.stages.files import Files
from headrace.data.stages.generator import Generator
from headrace.data.stages.interleave import Interleave
from headrace.graph.op import Effect
from headrace.values.arrays import Value

S = TypeVar("S", bound=Stage)

Rewrite = Callable[[Stage], Stage]


def with_inputs(stage: S, rewrite: Rewrite) -> S:
    """A copy of the stage that reads `rewrite(input)` in place of each input."""
    changed = copy.copy(stage)
    changed.inputs = tuple(map(rewrite, stage.inputs))
    return changed


def with_inner(stage: Interleave, rewrite: Rewrite) -> Interleave:
    """A copy of the stage that reads `rewrite(dataset)` for each dataset that it makes."""
    changed = copy.copy(stage)
    changed.function = _RewrittenDatasets(stage.function, rewrite)
    return changed


class _RewrittenDatasets(InnerDatasets):
    def __init__(self, original: InnerDatasets, rewrite: Rewrite) -> None:
        vars(self).update(vars(original))
        self._original, self._rewrite = original, rewrite
        self.template = rewrite(original.template)

    def made_for(self, values: list[Value], captured: list[Value]) -> tuple[Stage, dict[int, Any]]:
        inner, bindings = self._original.made_for(values, captured)
        return self._rewrite(inner) if self.eager_reason else self.template, bindings


def reads_files(stage: Stage) -> bool:
    """Whether the stage, or one before it, is a reader of files."""
    return any(isinstance(each, Files) for each in stage.walk())


def calls_back(stage: Stage) -> bool:
    """Whether a generator, callback or stateful op runs in the stage or before it."""
    return any(
        isinstance(each, Generator)
        or (
            isinstance(each, FunctionStage | Interleave)
            and each.function.plan.effects & Effect.STATE
        )
        for each in stage.walk()
    )
