"""Nested dicts, tuples and lists, as in `tf.nest`.

With `expand_composites`, a sparse tensor counts as its indices, values and dense shape, and a
ragged one as its flat values and the row splits of each level.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from headrace.graph.specs import TensorSpec
from headrace.ragged.spec import RaggedTensorSpec
from headrace.ragged.tensor import RaggedTensor
from headrace.sparse.tensor import SparseTensor, SparseTensorSpec
from headrace.values import nest
from headrace.values.names import offer

__all__ = ["assert_same_structure", "flatten", "is_nested", "map_structure", "pack_sequence_as"]

_SPARSE = SparseTensor | SparseTensorSpec
_RAGGED = RaggedTensor | RaggedTensorSpec


def is_nested(seq: Any) -> bool:
    """Whether this is a container. As in TensorFlow, a plain dataclass is none."""
    return nest.is_nested(seq) and not nest.is_plain_dataclass(seq)


def _parts(item: Any, expand_composites: bool) -> list[Any] | None:
    """What lies directly within the item, or None for a leaf."""
    if is_nested(item):
        return list(nest.children(item))
    if not expand_composites:
        return None
    if isinstance(item, SparseTensor):
        return [item.indices, item.values, item.dense_shape]
    if isinstance(item, RaggedTensor):
        return [item.flat_values, *item.nested_row_splits]
    if isinstance(item, RaggedTensorSpec):
        values, *lengths = item.component_specs
        counts = [(each.shape[0], each.dtype) for each in lengths]
        return [values, *[TensorSpec([None if n is None else n + 1], kind) for n, kind in counts]]
    return item.component_specs if isinstance(item, SparseTensorSpec) else None


def _rebuilt(item: Any, parts: list[Any]) -> Any:
    if isinstance(item, _SPARSE):
        return SparseTensor(*parts)
    if isinstance(item, _RAGGED):
        return RaggedTensor.from_nested_row_splits(parts[0], parts[1:])
    return nest.rebuilt(item, parts)


def _packed(item: Any, leaves: Iterator[Any], expand_composites: bool) -> Any:
    if (parts := _parts(item, expand_composites)) is None:
        return next(leaves)
    return _rebuilt(item, [_packed(part, leaves, expand_composites) for part in parts])


def flatten(structure: Any, expand_composites: bool = False) -> list[Any]:
    """The leaves. Those of a dict come in the order of its sorted keys."""
    if (parts := _parts(structure, expand_composites)) is None:
        return [structure]
    return [leaf for part in parts for leaf in flatten(part, expand_composites)]


def pack_sequence_as(
    structure: Any, flat_sequence: Iterable[Any], expand_composites: bool = False
) -> Any:
    """A structure like the given one, with these leaves."""
    leaves, wanted = list(flat_sequence), len(flatten(structure, expand_composites))
    if len(leaves) != wanted:
        raise ValueError(f"the structure has {wanted} leaves, but {len(leaves)} were given")
    return _packed(structure, iter(leaves), expand_composites)


def map_structure(
    func: Callable[..., Any],
    *structure: Any,
    check_types: bool = True,
    expand_composites: bool = False,
) -> Any:
    """A structure like the given ones, with `func` of their matching leaves."""
    for other in structure[1:]:
        assert_same_structure(structure[0], other, check_types, expand_composites)
    results = list(map(func, *[flatten(each, expand_composites) for each in structure]))
    return _packed(structure[0], iter(results), expand_composites)


def assert_same_structure(
    nest1: Any, nest2: Any, check_types: bool = True, expand_composites: bool = False
) -> None:
    """Raise ValueError if the nesting differs, or TypeError if only a container's type does."""
    ours, theirs = _parts(nest1, expand_composites), _parts(nest2, expand_composites)
    if ours is None and theirs is None:
        return
    if is_nested(nest1) and is_nested(nest2):
        nest.assert_same_level(nest1, nest2, check_types)
    elif not any(
        isinstance(nest1, kind) and isinstance(nest2, kind) for kind in (_SPARSE, _RAGGED)
    ):
        raise ValueError(f"the structures differ: {nest1!r} and {nest2!r}")
    for left, right in zip(ours or (), theirs or (), strict=True):
        assert_same_structure(left, right, check_types, expand_composites)


offer(__name__)
