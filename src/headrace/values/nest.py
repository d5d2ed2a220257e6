"""Nested dicts, tuples and lists, with the leaves in `tf.nest`'s order: dicts by sorted key."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any


def is_nested(seq: Any) -> bool:
    """Whether this is a container and not a leaf."""
    return isinstance(seq, list | tuple | Mapping)


def flatten(structure: Any) -> list[Any]:
    """The leaves."""
    if not is_nested(structure):
        return [structure]
    return [leaf for child in _children(structure) for leaf in flatten(child)]


def pack_sequence_as(structure: Any, flat_sequence: Iterable[Any]) -> Any:
    """A structure like the given one, with these leaves."""
    leaves, wanted = list(flat_sequence), len(flatten(structure))
    if len(leaves) != wanted:
        raise ValueError(f"the structure has {wanted} leaves, but {len(leaves)} were given")
    return _packed(structure, iter(leaves))


def map_structure(func: Callable[..., Any], *structure: Any, check_types: bool = True) -> Any:
    """A structure like the given ones, with `func` of their matching leaves."""
    for other in structure[1:]:
        assert_same_structure(structure[0], other, check_types)
    return _packed(structure[0], iter(list(map(func, *map(flatten, structure)))))


def assert_same_structure(nest1: Any, nest2: Any, check_types: bool = True) -> None:
    """Raise ValueError if the nesting differs, or TypeError if only a container's type does."""
    if not is_nested(nest1) and not is_nested(nest2):
        return
    if is_nested(nest1) and is_nested(nest2):
        if check_types and _family(nest1) != _family(nest2):
            raise TypeError(f"the structures differ in type: {nest1!r} and {nest2!r}")
        keyed = isinstance(nest1, Mapping) and isinstance(nest2, Mapping)
        if len(nest1) == len(nest2) and not (keyed and nest1.keys() != nest2.keys()):
            for left, right in zip(_children(nest1), _children(nest2), strict=True):
                assert_same_structure(left, right, check_types)
            return
    raise ValueError(f"the structures differ: {nest1!r} and {nest2!r}")


def flatten_up_to(shallow: Any, deep: Any) -> list[Any]:
    """The parts of `deep` that stand where `shallow` has its leaves."""
    if not is_nested(shallow):
        return [deep]
    keyed = isinstance(shallow, Mapping)
    if not is_nested(deep) or keyed != isinstance(deep, Mapping):
        raise TypeError(f"expected a structure like {shallow!r}, but got {deep!r}")
    if len(shallow) != len(deep) or (keyed and shallow.keys() != deep.keys()):
        raise ValueError(f"expected a structure like {shallow!r}, but got {deep!r}")
    pairs = zip(_children(shallow), _children(deep), strict=True)
    return [part for left, right in pairs for part in flatten_up_to(left, right)]


def rebuilt(container: Any, children: list[Any]) -> Any:
    """A container of the same type and keys, with these children in leaf order."""
    if isinstance(container, Mapping):
        by_key = dict(zip(sorted(container), children, strict=True))
        items = {key: by_key[key] for key in container}
        if isinstance(container, defaultdict):
            return defaultdict(container.default_factory, items)
        return type(container)(items)  # type: ignore[call-arg]
    if hasattr(container, "_fields"):
        return type(container)(*children)
    return type(container)(children)


def _family(container: Any) -> object:
    if isinstance(container, Mapping):
        return Mapping
    return getattr(container, "_fields", None) or isinstance(container, list)


def _children(container: Any) -> Iterable[Any]:
    if isinstance(container, Mapping):
        return [container[key] for key in sorted(container)]
    return container


def _packed(structure: Any, leaves: Iterator[Any]) -> Any:
    if not is_nested(structure):
        return next(leaves)
    return rebuilt(structure, [_packed(child, leaves) for child in _children(structure)])
