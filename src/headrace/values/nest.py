"""Nested containers, with the leaves in `tf.nest`'s order: dicts by sorted key.

Beside dicts, tuples and lists, these are dataclasses, classes of `attrs`, and any that have
`__tf_flatten__` and `__tf_unflatten__`.
"""

from __future__ import annotations

import copy
import dataclasses
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any


def is_nested(seq: Any) -> bool:
    """Whether this is a container and not a leaf."""
    kind: Any = type(seq)
    return _is_container(kind)


@lru_cache(maxsize=1024)
def _is_container(kind: Any) -> bool:
    if issubclass(kind, list | tuple | Mapping) or dataclasses.is_dataclass(kind):
        return True
    return _flattens_itself(kind) or hasattr(kind, "__attrs_attrs__")


def _flattens_itself(kind: type) -> bool:
    return hasattr(kind, "__tf_flatten__") and hasattr(kind, "__tf_unflatten__")


def is_plain_dataclass(item: Any) -> bool:
    """Whether this is a container only because it is a dataclass."""
    if isinstance(item, list | tuple | Mapping) or _flattens_itself(type(item)):
        return False
    return dataclasses.is_dataclass(type(item))


def flatten(structure: Any) -> list[Any]:
    """The leaves."""
    if not is_nested(structure):
        return [structure]
    return [leaf for child in children(structure) for leaf in flatten(child)]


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
    if is_nested(nest1) or is_nested(nest2):
        assert_same_level(nest1, nest2, check_types)
        for left, right in zip(children(nest1), children(nest2), strict=True):
            assert_same_structure(left, right, check_types)


def assert_same_level(nest1: Any, nest2: Any, check_types: bool) -> None:
    """`assert_same_structure` for two containers alone, whatever their children are."""
    if is_nested(nest1) and is_nested(nest2):
        if check_types and _family(nest1) != _family(nest2):
            raise TypeError(f"the structures differ in type: {nest1!r} and {nest2!r}")
        if _match(nest1, nest2):
            return
    raise ValueError(f"the structures differ: {nest1!r} and {nest2!r}")


def _match(first: Any, second: Any) -> bool:
    if isinstance(first, Mapping) and isinstance(second, Mapping):
        return first.keys() == second.keys()
    return len(children(first)) == len(children(second))


def flatten_up_to(shallow: Any, deep: Any) -> list[Any]:
    """The parts of `deep` that stand where `shallow` has its leaves."""
    if not is_nested(shallow):
        return [deep]
    keyed = isinstance(shallow, Mapping)
    if not is_nested(deep) or keyed != isinstance(deep, Mapping):
        raise TypeError(f"expected a structure like {shallow!r}, but got {deep!r}")
    if not _match(shallow, deep):
        raise ValueError(f"expected a structure like {shallow!r}, but got {deep!r}")
    pairs = zip(children(shallow), children(deep), strict=True)
    return [part for left, right in pairs for part in flatten_up_to(left, right)]


def rebuilt(container: Any, parts: list[Any]) -> Any:
    """A container of the same type and keys, with these children in leaf order."""
    if isinstance(container, Mapping):
        by_key = dict(zip(sorted(container), parts, strict=True))
        items = {key: by_key[key] for key in container}
        if isinstance(container, defaultdict):
            return defaultdict(container.default_factory, items)
        return type(container)(items)  # type: ignore[call-arg]
    if isinstance(container, list | tuple):
        return type(container)(*parts) if hasattr(container, "_fields") else type(container)(parts)
    if _flattens_itself(type(container)):
        return container.__tf_unflatten__(container.__tf_flatten__()[0], tuple(parts))
    # Its own __init__ may check or convert what it gets, and here that can be a spec.
    other = copy.copy(container)
    for name, part in zip(_field_names(container), parts, strict=True):
        object.__setattr__(other, name, part)
    return other


def _field_names(record: Any) -> list[str]:
    is_dataclass = dataclasses.is_dataclass(record)
    fields = dataclasses.fields(record) if is_dataclass else record.__attrs_attrs__
    return [field.name for field in fields]


def _family(container: Any) -> object:
    if isinstance(container, Mapping):
        return Mapping
    if not isinstance(container, list | tuple):
        return type(container)
    return getattr(container, "_fields", None) or isinstance(container, list)


def children(container: Any) -> Sequence[Any]:
    """What lies directly within a container, in leaf order."""
    if isinstance(container, list | tuple):
        return container
    if isinstance(container, Mapping):
        return [container[key] for key in sorted(container)]
    if _flattens_itself(type(container)):
        return container.__tf_flatten__()[1]
    return [getattr(container, name) for name in _field_names(container)]


def _packed(structure: Any, leaves: Iterator[Any]) -> Any:
    if not is_nested(structure):
        return next(leaves)
    return rebuilt(structure, [_packed(child, leaves) for child in children(structure)])
