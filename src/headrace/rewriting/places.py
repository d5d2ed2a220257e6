"""The places that a traced block may write to: variables, items and attributes."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from contextlib import suppress
from types import CellType
from typing import Any

MISSING: Any = object()
"""What a place holds while it is unbound."""


class Place:
    """Something that holds one value. Two objects for the same place have the same `key`."""

    key: Hashable
    name: str
    owner: Any = None
    """The user's object that the place is a part of."""

    def get(self) -> Any:
        """The value, or MISSING."""
        raise NotImplementedError

    def set(self, value: Any) -> None:
        """Store a value, or unbind the place for MISSING."""
        raise NotImplementedError


class Box(Place):
    """A value that the tracer itself keeps, and cannot do without."""

    def __init__(self, name: str, value: Any = MISSING) -> None:
        self.key, self.name, self._value = id(self), name, value

    def get(self) -> Any:
        return self._value

    def set(self, value: Any) -> None:
        self._value = value


class Variable(Place):
    """A variable of the function, or of one around it."""

    def __init__(self, name: str, cell: CellType) -> None:
        self.key, self.name, self.cell = id(cell), name, cell

    def get(self) -> Any:
        try:
            return self.cell.cell_contents
        except ValueError:
            return MISSING

    def set(self, value: Any) -> None:
        self.cell.cell_contents = value
        if value is MISSING:
            del self.cell.cell_contents


class Item(Place):
    """An item of a mapping or a list. A list ends at the first item that is unbound."""

    def __init__(self, owner: Any, index: Any) -> None:
        self.key, self.name = (id(owner), "item", index), f"the item {index!r}"
        self.owner = self._items = owner
        self.index = index

    def get(self) -> Any:
        held = self._items if isinstance(self._items, Mapping) else range(len(self._items))
        return self._items[self.index] if self.index in held else MISSING

    def set(self, value: Any) -> None:
        items, index = self._items, self.index
        is_list = not isinstance(items, Mapping)
        if value is not MISSING:
            if is_list:  # The items before it are set next.
                items.extend([MISSING] * (index + 1 - len(items)))
            items[index] = value
        elif is_list:
            del items[index:]
        elif index in items:
            del items[index]


class Global(Item):
    """A variable of a module."""

    def __init__(self, name: str, namespace: dict[str, Any]) -> None:
        super().__init__(namespace, name)
        self.name, self.owner = name, None


class Attribute(Place):
    """An attribute of an object."""

    def __init__(self, owner: Any, attribute: str) -> None:
        self.key, self.name = (id(owner), attribute), f"the attribute {attribute}"
        self.owner, self._attribute = owner, attribute

    def get(self) -> Any:
        try:
            return getattr(self.owner, self._attribute)
        except Exception:  # A property may raise anything until it has been set.
            return MISSING

    def set(self, value: Any) -> None:
        if value is not MISSING:
            setattr(self.owner, self._attribute, value)
        else:
            with suppress(AttributeError):
                delattr(self.owner, self._attribute)


def variables_in(mention: Any) -> list[Place]:
    """The variables that a function made by `syntax.mention` reads."""
    code = mention.__code__
    cells = zip(code.co_freevars, mention.__closure__ or (), strict=True)
    return [
        *[Variable(name, cell) for name, cell in cells],
        *[Global(name, mention.__globals__) for name in code.co_names],
    ]
