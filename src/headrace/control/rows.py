"""Loops over the rows of tensors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from headrace import ops
from headrace.control.loops import while_loop
from headrace.control.tensor_array import TensorArray
from headrace.graph.conversion import convert_to_tensor, to_tensor
from headrace.graph.function import Function
from headrace.graph.graph import executing_eagerly
from headrace.graph.scope import Scope
from headrace.graph.specs import Layout, TensorSpec, as_spec, flattened
from headrace.graph.tensor import Tensor
from headrace.graph.tracing import trace
from headrace.rewriting import converted
from headrace.rewriting.steps import length_of, row_reader
from headrace.values import nest
from headrace.values.columns import Listed
from headrace.values.shapes import VECTOR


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
    if not tensors:
        raise ValueError("elems holds no tensor")

    def body(row: Any) -> Any:
        results = nest.flatten_up_to(wanted.structure, converted(fn)(row))
        pairs = zip(results, wanted.leaves, strict=True)
        return wanted.with_leaves(_conforming(result, spec) for result, (spec, _) in pairs)

    if executing_eagerly() and (done := _eager_rows(body, layout, tensors)):
        stacks = [Listed([tensor.known for tensor in each]) for each in zip(*done, strict=True)]
        values = [each for spec, at in wanted.leaves for each in spec.stack([*stacks[at]])]
        return wanted.changed(lambda spec: spec.batched(len(done))).pack([*map(Tensor.of, values)])
    traced = trace(body, rows)
    # Rows that the function gives as dense tensors may be those of a ragged one.
    pairs = zip(wanted.leaves, traced.layout.leaves, strict=True)
    specs = [own if type(spec) is TensorSpec else spec for (spec, _), (own, _) in pairs]
    traced.layout = Layout(wanted.with_leaves(specs))
    return _on_rows(traced, layout, tensors, name)


def _conforming(result: Any, spec: Any) -> Any:
    if type(spec) is TensorSpec:
        return convert_to_tensor(result, spec.dtype)
    return spec.from_components(spec.to_components(result))


def _eager_rows(body: Callable[[Any], Any], layout: Layout, tensors: list[Tensor]) -> list[Any]:
    """The plain tensors that `body` gives for each row."""
    rows, values = layout.changed(lambda spec: spec.unbatched()), [each.known for each in tensors]
    parts = [column.values() for spec, at in layout.leaves for column in spec.unstack(values[at])]
    return [
        flattened(body(rows.pack([*map(Tensor.of, row)])))[1] for row in zip(*parts, strict=True)
    ]


def _on_rows(body: Function, layout: Layout, tensors: list[Tensor], name: str | None) -> Any:
    op = ops.MapRows(Scope.ambient(name), tensors, body.captures, body, layout=layout)
    return op.result.pack(op.output)


def vectorized_map(
    fn: Callable[[Any], Any], elems: Any, fallback_to_while_loop: bool = True, warn: bool = True
) -> Any:
    """`fn` of each row of `elems`, stacked. A tensor of one row counts for every row.

    `fn` is traced, also in eager mode. `fallback_to_while_loop` and `warn` are only hints.
    """
    layout, tensors = flattened(elems)
    leaves = nest.flatten(layout.pack(tensors))
    spread = [type(leaf) is Tensor and leaf.shape[:1] == [1] for leaf in leaves]
    spread = [False] * len(leaves) if all(spread) else spread
    mapped, tensors = flattened([leaf for at, leaf in enumerate(leaves) if not spread[at]])

    def body(rows: list[Any]) -> Any:
        rest = iter(rows)
        row = [leaf[0] if spread[at] else next(rest) for at, leaf in enumerate(leaves)]
        return converted(fn)(layout.with_leaves(row))

    traced = trace(body, mapped.changed(lambda spec: spec.unbatched()))
    return _on_rows(traced, mapped, tensors, None)


def foldl(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
) -> Any:
    """The last of `total = fn(total, row)`, from the first row on.

    Without an `initializer`, the first row is the first total. The other arguments are only hints.
    """
    return _Fold(fn, elems, initializer, reverse=False).last()


def foldr(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    name: str | None = None,
) -> Any:
    """As `foldl`, from the last row back."""
    return _Fold(fn, elems, initializer, reverse=True).last()


def scan(
    fn: Callable[[Any, Any], Any],
    elems: Any,
    initializer: Any = None,
    parallel_iterations: int = 10,
    back_prop: bool = True,
    swap_memory: bool = False,
    infer_shape: bool = True,
    reverse: bool = False,
    name: str | None = None,
) -> Any:
    """All the totals of `foldl`, or with `reverse` of `foldr`, each in the place of its row."""
    return _Fold(fn, elems, initializer, reverse).every()


class _Fold:
    def __init__(self, fn: Any, elems: Any, initializer: Any, reverse: bool) -> None:
        if not callable(fn):
            raise TypeError(f"fn must be a function, but it is {fn!r}")
        self._fn, self._reverse = fn, reverse
        tensors = nest.map_structure(to_tensor, elems)
        self._readers = nest.map_structure(row_reader, tensors)
        self._rows = VECTOR
        for tensor in nest.flatten(tensors):
            self._rows = self._rows.merge_with(tensor.shape[:1])
        self._count = length_of(nest.flatten(tensors)[0])
        self._start = int(initializer is None)
        self._first = self._row(0) if initializer is None else initializer

    def _index(self, step: Any) -> Any:
        return self._count - 1 - step if self._reverse else step

    def _row(self, step: Any) -> Any:
        index = self._index(step)
        return nest.map_structure(lambda read: read(index), self._readers)

    def _looped(self, kept: Any, keep: Callable[[Any, Any, Any], Any]) -> Any:
        def body(step: Tensor, total: Any, kept: Any) -> Any:
            total = converted(self._fn)(total, self._row(step))
            return step + 1, total, keep(kept, step, total)

        first = to_tensor(self._start), self._first, kept
        return while_loop(lambda step, *_: step < self._count, body, first)

    def last(self) -> Any:
        return self._looped((), lambda *_: ())[1]

    def every(self) -> Any:
        def written(arrays: list[TensorArray], step: Any, total: Any) -> list[TensorArray]:
            pairs = zip(arrays, nest.flatten_up_to(self._first, total), strict=True)
            return [array.write(self._index(step), part) for array, part in pairs]

        self._first = nest.map_structure(to_tensor, self._first)
        arrays = [
            TensorArray(part.dtype, self._count, element_shape=part.shape)
            for part in nest.flatten(self._first)
        ]
        if self._start:
            arrays = written(arrays, 0, self._first)
        results = [array.stack() for array in self._looped(arrays, written)[2]]
        for result in results:
            result.set_shape(self._rows + result.shape[1:])
        return nest.pack_sequence_as(self._first, results)
