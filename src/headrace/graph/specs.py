"""Descriptions of tensors, and nested structures of tensors as flat lists."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from headrace import errors
from headrace.graph.conversion import to_tensor
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.values import arrays, dtypes, nest
from headrace.values.arrays import Value
from headrace.values.columns import Column, Listed, Stacked, from_values
from headrace.values.dtypes import DTypeLike
from headrace.values.shapes import ShapeLike, TensorShape, as_shape


class TypeSpec(ABC):
    """What is known of one leaf of a structure, and how it splits into plain tensors."""

    shape: TensorShape

    @property
    @abstractmethod
    def component_specs(self) -> list[TensorSpec]:
        """The specs of the plain tensors."""

    @abstractmethod
    def to_components(self, value: Any) -> list[Tensor]:
        """A leaf's plain tensors."""

    @abstractmethod
    def from_components(self, components: list[Tensor]) -> Any:
        """The leaf that is made of these plain tensors."""

    @abstractmethod
    def to_numpy(self, components: list[Any]) -> Any:
        """The leaf as `Session.run` gives it, from NumPy components."""

    def to_array(self, components: list[Any]) -> Any:
        """The leaf as `as_numpy_iterator` gives it: one array, from NumPy components."""
        return self.to_numpy(components)

    @abstractmethod
    def joined_with(self, other: Any) -> TypeSpec:
        """The narrowest spec that fits the leaves of both. Raises TypeError if there is none."""

    @abstractmethod
    def batched(self, size: int | None) -> TypeSpec:
        """The spec of a batch of such leaves."""

    @abstractmethod
    def unbatched(self) -> TypeSpec:
        """The spec of one row of such a leaf."""

    @abstractmethod
    def stack(self, columns: list[Column]) -> list[Value]:
        """The components of one batch, from a column for each component of its elements."""

    @abstractmethod
    def unstack(self, values: list[Value]) -> list[Column]:
        """The reverse of `stack`, called on the spec of the batch."""


class TensorSpec(TypeSpec):
    """The dtype and static shape of a dense tensor."""

    def __init__(
        self, shape: ShapeLike, dtype: DTypeLike = dtypes.float32, name: str | None = None
    ) -> None:
        self.shape = as_shape(shape)
        self.dtype = dtypes.as_dtype(dtype)
        self.name = name

    @classmethod
    def from_tensor(cls, tensor: Tensor, name: str | None = None) -> TensorSpec:
        """The spec of this tensor."""
        return cls(tensor.shape, tensor.dtype, name)

    def is_compatible_with(self, spec_or_tensor: Any) -> bool:
        """Whether one tensor could fit both."""
        same_dtype = self.dtype == spec_or_tensor.dtype
        return same_dtype and self.shape.is_compatible_with(spec_or_tensor.shape)

    @property
    def component_specs(self) -> list[TensorSpec]:
        return [self]

    def to_components(self, value: Any) -> list[Tensor]:
        return [to_tensor(value, self.dtype)]

    def from_components(self, components: list[Tensor]) -> Tensor:
        return components[0]

    def to_numpy(self, components: list[Any]) -> Any:
        return arrays.unboxed(components[0])

    def joined_with(self, other: Any) -> TensorSpec:
        if not isinstance(other, TensorSpec) or other.dtype is not self.dtype:
            raise TypeError(f"{self} and {other} are of different types")
        return TensorSpec(self.shape.most_specific_compatible_shape(other.shape), self.dtype)

    def batched(self, size: int | None) -> TensorSpec:
        return TensorSpec([size] + self.shape, self.dtype)  # noqa: RUF005

    def unbatched(self) -> TensorSpec:
        return TensorSpec(self.shape.with_rank_at_least(1)[1:], self.dtype)

    def stack(self, columns: list[Column]) -> list[Value]:
        (column,) = columns
        if type(column) is Listed:
            column = from_values(column.items)
        whole = column.stacked()
        if whole is None:
            first = column.at(0).shape
            odd = next((at for at in range(column.count) if column.at(at).shape != first), 0)
            raise errors.InvalidArgumentError(
                f"cannot batch tensors of different shapes: element 0 has {list(first)} and "
                f"element {odd} has {list(column.at(odd).shape)}; padded_batch takes those"
            )
        return [whole]

    def unstack(self, values: list[Value]) -> list[Column]:
        if values[0].ndim == 0:
            raise errors.InvalidArgumentError("a scalar cannot be split into rows")
        return [Stacked(values[0])]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TensorSpec) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.shape, self.dtype))

    def __repr__(self) -> str:
        return f"TensorSpec(shape={self.shape}, dtype={self.dtype!r}, name={self.name!r})"


class Layout:
    """A nested structure of specs, and how it maps to a flat list. A leaf may be None."""

    def __init__(self, structure: Any) -> None:
        self.structure = structure
        self.leaves: list[tuple[TypeSpec, slice]] = []
        """Each spec, with where its components are in the flat list."""
        self.components: list[TensorSpec] = []
        for spec in nest.flatten(structure):
            if spec is not None:
                start = len(self.components)
                self.components += spec.component_specs
                self.leaves.append((spec, slice(start, len(self.components))))

    def flatten(self, value: Any) -> list[Tensor]:
        """The plain tensors of a structure like this one."""
        specs, leaves = nest.flatten(self.structure), nest.flatten_up_to(self.structure, value)
        return [
            component
            for spec, leaf in zip(specs, leaves, strict=True)
            if spec is not None
            for component in spec.to_components(leaf)
        ]

    def pack(self, tensors: Sequence[Tensor]) -> Any:
        """The structure that is made of these plain tensors."""
        return self.with_leaves(spec.from_components(list(tensors[at])) for spec, at in self.leaves)

    def with_leaves(self, leaves: Iterable[Any]) -> Any:
        """The structure with these in place of its specs."""
        remaining = iter(leaves)
        return nest.map_structure(
            lambda spec: None if spec is None else next(remaining), self.structure
        )

    def changed(self, change: Callable[[Any], TypeSpec]) -> Layout:
        """The layout with each spec changed."""
        return Layout(self.with_leaves(change(spec) for spec, _ in self.leaves))

    def joined_with(self, other: Layout) -> Layout:
        """The narrowest layout that fits both. Raises TypeError or ValueError if there is none."""

        def join(ours: Any, theirs: Any) -> Any:
            if (ours is None) != (theirs is None):
                raise TypeError(f"{ours} and {theirs} are of different types")
            return ours and ours.joined_with(theirs)

        return Layout(nest.map_structure(join, self.structure, other.structure, check_types=False))


def spec_of(leaf: Any) -> TypeSpec | None:
    """The spec of a dense or composite tensor."""
    if leaf is None:
        return None
    return leaf.type_spec if isinstance(leaf, CompositeTensor) else TensorSpec.from_tensor(leaf)


def type_spec_from_value(value: Any) -> TypeSpec:
    """The spec of a tensor of any kind, of a dataset, or of data that can be a tensor."""
    try:
        spec = spec_of(as_leaf(value))
    except ValueError as error:
        raise TypeError(f"{value!r} has no TypeSpec: {error}") from None
    if spec is None:
        raise TypeError("None has no TypeSpec")
    return spec


def as_leaf(data: Any) -> Any:
    """A dense or composite tensor, or None, from anything that can be one."""
    return data if data is None or isinstance(data, CompositeTensor) else to_tensor(data)


def flattened(structure: Any) -> tuple[Layout, list[Tensor]]:
    """The layout and the plain tensors of a structure, whose leaves become tensors if need be."""
    leaves = nest.map_structure(as_leaf, structure)
    layout = Layout(nest.map_structure(spec_of, leaves))
    return layout, layout.flatten(leaves)


def as_spec(spec_or_dtype: Any) -> TypeSpec:
    """A spec as it is, and a dtype as the spec of a tensor of any shape."""
    return spec_or_dtype if isinstance(spec_or_dtype, TypeSpec) else TensorSpec(None, spec_or_dtype)
