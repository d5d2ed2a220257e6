"""`Optional`: a value that may be absent, held as a dataset of one element or none."""

from __future__ import annotations

from typing import Any

from headrace.data.engine import origins
from headrace.data.engine.chunk import Chunk
from headrace.data.nested.spec import DatasetSpec
from headrace.data.nested.values import Held
from headrace.data.stages.slices import Tensors
from headrace.graph.specs import Layout
from headrace.graph.tensor import CompositeTensor, Tensor


class Optional(CompositeTensor):
    """An element or nothing. It can pass through functions and datasets as a tensor does."""

    def __init__(self, dataset: Any) -> None:
        self.dataset = dataset

    @staticmethod
    def from_value(value: Any) -> Optional:
        """One that has this value."""
        return Optional(DatasetSpec.value_type(Tensors(value)))

    @staticmethod
    def empty(element_spec: Any) -> Optional:
        """One that has no value."""
        nothing = Held(Layout(element_spec), Chunk([], origins.unknown(0)))
        return Optional(DatasetSpec.value_type(nothing))

    def has_value(self, name: str | None = None) -> Tensor:
        """Whether there is a value."""
        return self.dataset.cardinality() > 0

    def get_value(self, name: str | None = None) -> Any:
        """The value. Raises InvalidArgumentError if there is none."""
        return self.dataset.get_single_element()

    @property
    def element_spec(self) -> Any:
        """The structure, dtypes and static shapes of the value."""
        return self.dataset.element_spec

    @property
    def type_spec(self) -> OptionalSpec:
        return OptionalSpec(self.element_spec).like(self.dataset.type_spec)


class OptionalSpec(DatasetSpec):
    """What is known of an `Optional`: the spec of its value."""

    def like(self, spec: DatasetSpec) -> OptionalSpec:
        """The spec of the optionals that hold such datasets."""
        other = OptionalSpec(spec.element_spec, spec.shape)
        other.makers = spec.makers
        return other

    def to_components(self, value: Any) -> list[Tensor]:
        return super().to_components(value.dataset if isinstance(value, Optional) else value)

    def from_components(self, components: list[Tensor]) -> Any:
        held = super().from_components(components)
        return held if self.shape.rank else Optional(held)

    def joined_with(self, other: Any) -> OptionalSpec:
        return self.like(super().joined_with(other))

    def batched(self, size: int | None) -> OptionalSpec:
        return self.like(super().batched(size))

    def unbatched(self) -> OptionalSpec:
        return self.like(super().unbatched())

    def __repr__(self) -> str:
        return f"OptionalSpec({self.element_spec})"
