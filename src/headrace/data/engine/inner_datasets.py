"""The function given to `interleave` or `flat_map`, which makes a dataset of each element."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from headrace.data.engine.stage import Stage
from headrace.data.engine.traits import Trait
from headrace.data.engine.user_function import called, name_of
from headrace.graph.function import HoldsFunctions
from headrace.graph.graph import building
from headrace.graph.op import Effect
from headrace.graph.specs import Layout
from headrace.graph.tensor import Tensor
from headrace.graph.tracing import Untraceable
from headrace.rewriting.attempts import Body, Untraced, traced_or_probed
from headrace.values import arrays, dtypes
from headrace.values.arrays import Value
from headrace.values.user_code import from_user_code


class InnerDatasets:
    """Traced once, the function gives one `template` whose parameters are symbolic.

    For each element a plan then computes just those. A function that cannot be traced, or that
    chooses between datasets, is called for each element, and `eager_reason` says why.
    """

    def __init__(self, function: Any, argument: Layout) -> None:
        self.name = name_of(function)
        self.eager_reason: str | None = None
        self._argument = argument
        self._seen: list[Stage] = []
        found = traced_or_probed(function, self._body_of, argument)
        if isinstance(found, Untraced):
            self.eager_reason, self._function = found.reason, found.function
        traces = found.probes.traces if isinstance(found, Untraced) else [found]
        self.template = self._seen[0]
        self.plan, self.captures = traces[0].plan, traces[0].captures
        self.layout = self.template.layout
        for stage in self._seen if self.eager_reason else ():
            self.layout = self.layout.joined_with(stage.layout)
        calls_back = any(trace.plan.effects & Effect.STATE for trace in traces)
        self.on_demand = calls_back or any(stage.on_demand for stage in self._seen)
        self._seen = []

    def _body_of(self, function: Any) -> Body:
        self._seen = []
        holds_datasets = any(spec.dtype is dtypes.variant for spec in self._argument.components)

        def body(element: Any) -> list[Tensor]:
            stage = _stage_in(called(function, element))
            if not holds_datasets and _is_chosen(stage):
                raise Untraceable("it chooses between datasets")
            self._seen.append(stage)
            return stage.symbolic

        return body

    def made_for(self, values: list[Value], captured: list[Value]) -> tuple[Stage, dict[int, Any]]:
        """The dataset of one element, and the values of its symbolic parameters."""
        if self.eager_reason is None:
            results = self.plan.run([*values, *captured])
            ids = map(id, self.template.symbolic)
            return self.template, dict(zip(ids, map(arrays.frozen, results), strict=True))
        element = self._argument.pack([Tensor.of(arrays.frozen(value)) for value in values])
        try:
            with building(None):
                return _stage_in(called(self._function, element)), {}
        except Exception as error:
            raise from_user_code(error, self.name) from error


class RewrittenDatasets(InnerDatasets):
    """The same function, with `rewrite` applied to each dataset that it makes."""

    def __init__(self, original: InnerDatasets, rewrite: Callable[[Stage], Stage]) -> None:
        vars(self).update(vars(original))
        self._original, self._rewrite = original, rewrite
        self.template = rewrite(original.template)

    def made_for(self, values: list[Value], captured: list[Value]) -> tuple[Stage, dict[int, Any]]:
        inner, bindings = self._original.made_for(values, captured)
        return self._rewrite(inner) if self.eager_reason else self.template, bindings


def _is_chosen(stage: Stage) -> bool:
    """Whether a branch or a loop gave the dataset, which hides its files from a split."""
    opened = [each.symbolic for each in stage.walk() if Trait.INDIVISIBLE in each.traits]
    own = set(map(id, stage.symbolic))
    return any(
        id(tensor) in own and isinstance(tensor.op.definition, HoldsFunctions)
        for tensors in opened
        for tensor in tensors
    )


def _stage_in(result: Any) -> Stage:
    stage = getattr(result, "stage", None)
    if not isinstance(stage, Stage):
        raise TypeError(f"the function must return a Dataset, but it returned {result!r}")
    return stage
