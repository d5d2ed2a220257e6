"""Loops over the rows of tensors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from headrace import ops
from headrace.graph.conversion import convert_to_tensor
from headrace.graph.graph import executing_eagerly
from headrace.graph.specs import Layout, TensorSpec, as_spec, flattened
from headrace.graph.tensor import Tensor
from headrace.graph.tracing import trace
from headrace.values import nest
from headrace.values.columns import Listed
from headrace.values.names import unsupported


def map_fn(
    fn: Callable[[Any], Any],
    elems: Any,
    dtype: Any = None,
    parallel_iterations: int | None = None,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    name: str | None = None,
    fn_output_signature: Any = None,
) -> Any:
    """`fn` of each row of `elems`, stacked. The results' dtypes are `fn_output_signature`.

    `parallel_iterations`, `back_prop`, `swap_memory` and `infer_shape` are only hints.
    """
    layout, tensors = flattened(elems)
    rows = layout.changed(lambda spec: spec.unbatched())
    signature = dtype if fn_output_signature is None else fn_output_signature
    wanted = Layout(nest.map_structure(as_spec, rows.structure if signature is None else signature))
    if not all(isinstance(spec, TensorSpec) for spec, _ in [*layout.leaves, *wanted.leaves]):
        raise unsupported("map_fn", "sparse or ragged tensors")

    def body(row: Any) -> list[Tensor]:
        results = nest.flatten_up_to(wanted.structure, fn(row))
        pairs = zip(results, wanted.components, strict=True)
        return [convert_to_tensor(result, spec.dtype) for result, spec in pairs]

    if executing_eagerly() and len(tensors[0]):
        done = [body(rows.pack(row)) for row in zip(*tensors, strict=True)]
        stacks = [Listed([tensor.known for tensor in each]) for each in zip(*done, strict=True)]
        pairs = zip(wanted.components, stacks, strict=True)
        return wanted.pack([Tensor.of(spec.stack([column])[0]) for spec, column in pairs])
    traced = trace(body, rows)
    return wanted.pack(ops.MapRows.apply(tensors, traced.captures, traced, name=name))
