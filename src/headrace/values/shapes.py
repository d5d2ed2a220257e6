"""Static shapes, in which the rank or any size may be unknown."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias, overload

from headrace.values.dimensions import Behaviour, Dimension, UnknownDimension, asked_by_old_code

Size = int | None

ShapeLike: TypeAlias = Iterable[Any] | int | None
"""A static shape: sizes, with None for each that is unknown, or None for an unknown rank."""

_ITERABLES = (tuple, list, Iterable)  # The first two are the quicker to find.


class TensorShape:
    """A tensor's shape as far as it is known. `None` stands for an unknown size or rank."""

    __slots__ = ("sizes",)

    sizes: tuple[Size, ...] | None

    def __init__(self, dims: ShapeLike = None) -> None:
        if dims is None or isinstance(dims, TensorShape):
            self.sizes = None if dims is None else dims.sizes
            return
        sizes = dims if isinstance(dims, _ITERABLES) else [dims]
        self.sizes = tuple(
            [
                None if size is None or type(size) is UnknownDimension else operator.index(size)
                for size in sizes
            ]
        )
        for size in self.sizes:
            if size is not None and size < 0:
                raise ValueError(f"a dimension must be at least 0, but the shape is {self.sizes}")

    @property
    def rank(self) -> int | None:
        """The number of axes."""
        return None if self.sizes is None else len(self.sizes)

    ndims = rank

    @property
    def dims(self) -> list[Dimension] | None:
        """The sizes as TensorFlow 1 gives them, each with a `value`."""
        if self.sizes is None:
            return None
        return [Dimension(size) for size in self.sizes]

    def as_list(self) -> list[Size]:
        """The sizes. The rank must be known."""
        if self.sizes is None:
            raise ValueError("the rank of this shape is unknown")
        return list(self.sizes)

    def is_fully_defined(self) -> bool:
        """Whether the rank and every size are known."""
        return self.sizes is not None and None not in self.sizes

    def num_elements(self) -> int | None:
        """The product of the sizes, where all are known."""
        sizes: Any = self.sizes
        return None if sizes is None or None in sizes else math.prod(sizes)

    def known(self) -> tuple[int, ...]:
        """The sizes, all of which must be known."""
        if not self.is_fully_defined():
            raise ValueError(f"shape {self} is not fully defined")
        return self.sizes  # type: ignore[return-value]

    def assert_is_fully_defined(self) -> None:
        """Raise ValueError unless the rank and every size are known."""
        self.known()

    def is_compatible_with(self, other: ShapeLike) -> bool:
        """Whether one tensor could have both shapes."""
        theirs = other if type(other) is tuple else as_shape(other).sizes
        if self.sizes is None or theirs is None or self.sizes == theirs:
            return True
        return len(self.sizes) == len(theirs) and all(
            a is None or b is None or a == b for a, b in zip(self.sizes, theirs, strict=True)
        )

    def assert_is_compatible_with(self, other: ShapeLike) -> None:
        """Raise ValueError unless one tensor could have both shapes."""
        if not self.is_compatible_with(other):
            raise ValueError(f"shapes {self} and {as_shape(other)} are not compatible")

    def merge_with(self, other: ShapeLike) -> TensorShape:
        """All that either shape knows."""
        other = as_shape(other)
        if self.sizes == other.sizes:
            return self
        self.assert_is_compatible_with(other)
        if self.sizes is None or other.sizes is None:
            return other if self.sizes is None else self
        return TensorShape(
            [b if a is None else a for a, b in zip(self.sizes, other.sizes, strict=True)]
        )

    def most_specific_compatible_shape(self, other: ShapeLike) -> TensorShape:
        """Only what both shapes agree on."""
        other = as_shape(other)
        if self.rank is None or self.rank != other.rank:
            return UNKNOWN
        return TensorShape([a if a == b else None for a, b in zip(self, other, strict=True)])

    def concatenate(self, other: ShapeLike) -> TensorShape:
        """This shape's axes, then the other's."""
        theirs = as_shape(other).sizes
        return UNKNOWN if self.sizes is None or theirs is None else TensorShape(self.sizes + theirs)

    def with_rank(self, rank: int) -> TensorShape:
        """This shape, which must be able to have `rank` axes."""
        if self.rank not in (None, rank):
            raise ValueError(f"shape {self} must have rank {rank}")
        return of_rank(rank) if self.sizes is None else self

    def assert_has_rank(self, rank: int) -> None:
        """Raise ValueError if the rank is known to be another."""
        self.with_rank(rank)

    def with_rank_at_least(self, rank: int) -> TensorShape:
        """This shape, which must not be known to have fewer axes."""
        if self.rank is not None and self.rank < rank:
            raise ValueError(f"shape {self} must have rank at least {rank}")
        return self

    def with_rank_at_most(self, rank: int) -> TensorShape:
        """This shape, which must not be known to have more axes."""
        if self.rank is not None and self.rank > rank:
            raise ValueError(f"shape {self} must have rank at most {rank}")
        return self

    @overload
    def __getitem__(self, key: int) -> Size: ...
    @overload
    def __getitem__(self, key: slice) -> TensorShape: ...
    def __getitem__(self, key: int | slice) -> Size | TensorShape:
        if isinstance(key, slice):
            return UNKNOWN if self.sizes is None else TensorShape(self.sizes[key])
        size = None if self.sizes is None else self.sizes[key]
        return Dimension(size) if Behaviour.gives_dimensions and asked_by_old_code() else size

    def __add__(self, other: ShapeLike) -> TensorShape:
        return self.concatenate(other)

    def __radd__(self, other: ShapeLike) -> TensorShape:
        return as_shape(other).concatenate(self)

    def __bool__(self) -> bool:
        return self.sizes is not None

    def __len__(self) -> int:
        return len(self.as_list())

    def __iter__(self) -> Iterator[Size]:
        old = Behaviour.gives_dimensions and asked_by_old_code()
        return map(Dimension, self.as_list()) if old else iter(self.as_list())

    def __eq__(self, other: Any) -> bool:
        try:
            return self.sizes == as_shape(other).sizes
        except (TypeError, ValueError):
            return False

    def __hash__(self) -> int:
        return hash(self.sizes)

    def __repr__(self) -> str:
        return f"TensorShape({None if self.sizes is None else list(self.sizes)})"

    def __str__(self) -> str:
        return "<unknown>" if self.sizes is None else str(self.sizes)


UNKNOWN = TensorShape(None)
SCALAR = TensorShape(())
VECTOR = TensorShape([None])


def as_shape(shape: ShapeLike) -> TensorShape:
    """`shape` as a TensorShape."""
    return shape if type(shape) is TensorShape else TensorShape(shape)


def of_rank(rank: int | None) -> TensorShape:
    """A shape of which at most the rank is known."""
    return UNKNOWN if rank is None else TensorShape([None] * rank)


def broadcast_shapes(first: TensorShape, second: TensorShape) -> TensorShape:
    """The shape of an elementwise result."""
    if first.sizes is None or second.sizes is None:
        return UNKNOWN
    if first.sizes == second.sizes or not second.sizes:
        return first
    rank = max(len(first), len(second))
    left, right = ((1,) * (rank - len(dims)) + dims for dims in (first.sizes, second.sizes))
    sizes = []
    for a, b in zip(left, right, strict=True):
        if a not in (None, 1, b) and b not in (None, 1):
            raise ValueError(f"shapes {first} and {second} do not broadcast")
        sizes.append(b if a == 1 or (a is None and b != 1) else a)
    return TensorShape(sizes)
