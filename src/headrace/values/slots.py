"""An immutable array in which one item can be replaced without copying the rest.

It is a tree of tuples, 32 wide, so an int32 index is at most seven steps deep. Versions share all
but the path to the change, and threads need no lock. None stands for an unset item or subtree.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

_BITS = 5
_WIDTH = 1 << _BITS
_BLANK = (None,) * _WIDTH


class Slots(NamedTuple):
    """Items at any indices from 0. An index's top digit is what is left after `shift` bits."""

    root: tuple[Any, ...] | None = None
    shift: int = 0

    @classmethod
    def of(cls, items: Sequence[Any]) -> Slots:
        """The items, from index 0 on."""
        level, shift = _grouped(items), 0
        while len(level) > 1:
            level, shift = _grouped(level), shift + _BITS
        return cls(level[0], shift) if level else cls()

    def get(self, index: int) -> Any:
        """The item at an index, or None."""
        node, shift = self
        if index >> shift >= _WIDTH:
            return None
        while node is not None and shift >= 0:
            node, shift = node[(index >> shift) % _WIDTH], shift - _BITS
        return node

    def with_item(self, index: int, item: Any) -> Slots:
        """A version with another item at one index."""
        root, shift = self
        while index >> shift >= _WIDTH:
            root, shift = (root, *_BLANK[1:]), shift + _BITS
        return Slots(_replaced(root, shift, index, item), shift)

    def first(self, count: int) -> list[Any]:
        """The items at the indices below `count`."""
        level: list[Any] = [self.root]
        for shift in range(self.shift, -1, -_BITS):
            level = [child for node in level for child in node or _BLANK][: (count >> shift) + 1]
        return level[:count] + [None] * (count - len(level))


def _grouped(items: Sequence[Any]) -> list[tuple[Any, ...]]:
    return [(*items[at : at + _WIDTH], *_BLANK)[:_WIDTH] for at in range(0, len(items), _WIDTH)]


def _replaced(node: tuple[Any, ...] | None, shift: int, index: int, item: Any) -> tuple[Any, ...]:
    children: list[Any] = list(node or _BLANK)
    at = (index >> shift) % _WIDTH
    children[at] = _replaced(children[at], shift - _BITS, index, item) if shift else item
    return tuple(children)
