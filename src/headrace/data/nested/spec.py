"""`DatasetSpec`, which lets a dataset pass for a tensor: as one scalar of dtype variant."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from headrace.data.engine.stage import UNKNOWN, Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.data.nested.cardinality import cardinality_of
from headrace.data.nested.values import DatasetBatch, DatasetValue, Instances
from headrace.graph.op import Op, Spec
from headrace.graph.plan import Plan
from headrace.graph.signature import Attr, In, Out, anything
from headrace.graph.specs import Layout, TensorSpec, TypeSpec
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.values import columns, dtypes, nest
from headrace.values.arrays import Value
from headrace.values.columns import Column
from headrace.values.shapes import SCALAR, ShapeLike, as_shape

_INHERITED = Trait.CALLS_BACK | Trait.OUTSIDE_SOURCE | Trait.FIXED_BY_CHANCE


class DatasetSpec(TypeSpec):
    """What is known of a dataset that is part of an element: the spec of its own elements."""

    value_type: ClassVar[Any]
    """`Dataset`, which puts itself here."""

    def __init__(self, element_spec: Any, dataset_shape: ShapeLike = ()) -> None:
        self.element_spec = element_spec
        self.shape = as_shape(dataset_shape)
        self.makers: tuple[Stage, ...] = ()
        """The stages that the datasets can be, or nothing where that is not known."""

    @classmethod
    def of_stage(cls, stage: Stage) -> DatasetSpec:
        """The spec of the datasets that a stage stands for."""
        makers = stage.spec.makers if isinstance(stage, Opened) else (stage,)
        return cls(stage.layout.structure)._changed(SCALAR, makers)

    @staticmethod
    def from_value(value: Any) -> DatasetSpec:
        """The spec of a dataset."""
        return value.type_spec

    def _changed(self, shape: Any, makers: tuple[Stage, ...] | None = None) -> DatasetSpec:
        other = DatasetSpec(self.element_spec, shape)
        other.makers = self.makers if makers is None else makers
        return other

    def is_compatible_with(self, spec_or_value: Any) -> bool:
        """Whether one dataset could fit both."""
        other = getattr(spec_or_value, "type_spec", spec_or_value)
        if not isinstance(other, DatasetSpec) or not self.shape.is_compatible_with(other.shape):
            return False
        try:
            fits = nest.map_structure(_fit, self.element_spec, other.element_spec)
        except (TypeError, ValueError):
            return False
        return all(nest.flatten(fits))

    @property
    def component_specs(self) -> list[TensorSpec]:
        return [TensorSpec([], dtypes.variant)]

    def to_components(self, value: Any) -> list[Tensor]:
        if not self.is_compatible_with(value):
            raise TypeError(f"expected a dataset that fits {self}, but got {value!r}")
        if isinstance(value, Datasets):
            return [value.tensor]
        stage = value.stage
        if isinstance(stage, Opened):
            return [stage.dataset]
        if not stage.symbolic:
            return [Tensor.of(DatasetValue(stage))]
        return [MakeDataset.apply(stage.symbolic, stage)]

    def from_components(self, components: list[Tensor]) -> Any:
        (tensor,) = components
        if self.shape.rank:
            return Datasets(self, tensor)
        plain = tensor.known is not None and not tensor.known.values
        return self.value_type(tensor.known.stage if plain else Opened(self, tensor))  # type: ignore[union-attr]

    def to_numpy(self, components: list[Any]) -> Any:
        raise not_an_array()

    def joined_with(self, other: Any) -> DatasetSpec:
        if not isinstance(other, DatasetSpec):
            raise TypeError(f"{self} and {other} are of different types")
        elements = Layout(self.element_spec).joined_with(Layout(other.element_spec))
        known = self.makers and other.makers
        return DatasetSpec(elements.structure)._changed(
            self.shape.most_specific_compatible_shape(other.shape),
            tuple(dict.fromkeys(self.makers + other.makers)) if known else (),
        )

    def batched(self, size: int | None) -> DatasetSpec:
        return self._changed([size] + self.shape)  # noqa: RUF005

    def unbatched(self) -> DatasetSpec:
        if not self.shape.rank:
            raise ValueError("a dataset cannot be split into rows: flat_map gives its elements")
        return self._changed(self.shape[1:])

    def stack(self, columns: list[Column]) -> list[Value]:
        return [DatasetBatch(columns[0])]

    def unstack(self, values: list[Value]) -> list[Column]:
        return [values[0].column]

    @staticmethod
    def packed(datasets: Sequence[Any]) -> Datasets:
        """A list of datasets as one leaf, which `from_tensor_slices` can take apart again."""
        spec = datasets[0].type_spec
        for dataset in datasets[1:]:
            spec = spec.joined_with(getattr(dataset, "type_spec", dataset))
        tensors = [spec.to_components(dataset)[0] for dataset in datasets]
        return Datasets(spec.batched(len(tensors)), PackDatasets.apply(tensors))

    def __eq__(self, other: object) -> bool:
        alike = isinstance(other, DatasetSpec) and other.shape == self.shape
        return alike and self.element_spec == other.element_spec  # type: ignore[attr-defined]

    def __hash__(self) -> int:
        return hash((self.shape, *nest.flatten(self.element_spec)))

    def __repr__(self) -> str:
        return f"DatasetSpec({self.element_spec}, {self.shape!r})"


def _fit(ours: Any, theirs: Any) -> bool:
    return ours is theirs or (type(ours) is type(theirs) and ours.is_compatible_with(theirs))


def holds_datasets(layout: Layout) -> bool:
    """Whether a dataset is among the leaves."""
    return any(isinstance(spec, DatasetSpec) for spec, _ in layout.leaves)


def not_an_array() -> TypeError:
    """The error for a dataset in an element that is to be given as arrays."""
    return TypeError(
        "an element that holds a dataset cannot be given as arrays. Open it with flat_map, or "
        "turn it into tensors in map, with batch(n).get_single_element()"
    )


class Datasets(CompositeTensor):
    """A batch of datasets. All that can be done with it is to split it into rows again."""

    def __init__(self, spec: DatasetSpec, tensor: Tensor) -> None:
        self._spec, self.tensor = spec, tensor

    @property
    def type_spec(self) -> DatasetSpec:
        return self._spec


class Opened(Stage):
    """The elements of the dataset that a tensor holds."""

    name = "dataset_in_element"

    def __init__(self, spec: DatasetSpec, dataset: Tensor) -> None:
        super().__init__(Layout(spec.element_spec))
        self.spec, self.dataset = spec, self.parameter(dataset)
        # A walk through the pipeline does not reach the makers, so this stage speaks for them.
        hidden = [each for maker in spec.makers for each in maker.walk()]
        self.traits = Trait.INDIVISIBLE
        for each in hidden:
            self.traits |= each.traits & _INHERITED
        self.on_demand = any(maker.on_demand for maker in spec.makers)
        if not hidden or any(each.seed for each in hidden):
            self.draw_seed(None)

    def cardinality(self) -> int:
        value = self.dataset.known
        return UNKNOWN if value is None else cardinality_of(value)

    def open(self, context: Context, state: State) -> Cursor:
        value = context.value(self.dataset)
        if self.seed:
            context = context.branched(self.key(context))
        if value.stage not in self.spec.makers:
            context = context._replace(memory={})  # Its stages are new, and are not used again.
        return value.stage.open(context._replace(bindings=value.bindings()), state)


class MakeDataset(Op):
    """A stage as a value, from its symbolic parameters."""

    input = In(many=True)
    stage = Attr(anything)
    handle = Out()

    def infer(self, *_: Tensor) -> Spec:
        return dtypes.variant, SCALAR

    def inner_plans(self) -> list[Plan]:
        return [each.plan for each in self.stage.walk() if each.plan]

    def compute(self, *values: Value) -> Value:
        return DatasetValue(self.stage, values)

    def batch(self, *parameters: Column) -> Column:
        return Instances(self.stage, parameters, parameters[0].count)


class PackDatasets(Op):
    """Several datasets as one value."""

    input = In(many=True)
    handle = Out()

    def infer(self, *_: Tensor) -> Spec:
        return dtypes.variant, SCALAR

    def compute(self, *values: Value) -> Value:
        return DatasetBatch(columns.from_values(list(values)))
