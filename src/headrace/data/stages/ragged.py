"""The step before the batches of `ragged_batch`."""

from typing import Any

from headrace.data.engine.stage import Stage
from headrace.data.stages.map import Map
from headrace.graph.specs import TensorSpec
from headrace.ragged.spec import RaggedTensorSpec
from headrace.ragged.tensor import RaggedTensor
from headrace.values import nest
from headrace.values.dtypes import DType


def as_ragged(input: Stage, splits_dtype: DType) -> Stage:
    """The input, with each dense tensor ragged up to the last axis whose size is unknown."""

    def ragged_spec(spec: Any) -> Any:
        if not isinstance(spec, TensorSpec) or not spec.shape or spec.shape.is_fully_defined():
            return spec
        last_unknown = max(axis for axis, size in enumerate(spec.shape) if size is None)
        return RaggedTensorSpec(spec.shape, spec.dtype, last_unknown, splits_dtype)

    def converted(leaf: Any, before: Any, after: Any) -> Any:
        if after is before or after.ragged_rank == 0:
            return leaf
        return RaggedTensor.from_tensor(
            leaf, ragged_rank=after.ragged_rank, row_splits_dtype=splits_dtype
        )

    def to_ragged(*arguments: Any) -> Any:
        element = arguments if type(layout.structure) is tuple else arguments[0]
        return nest.map_structure(converted, element, input.layout.structure, layout.structure)

    layout = input.layout.changed(ragged_spec)
    # A ragged rank of 0 is a dense tensor: only its spec says that it batches into a ragged one.
    return Map(input, to_ragged).changed(layout=layout)
