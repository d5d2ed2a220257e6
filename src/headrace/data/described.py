"""What datasets and their iterators say about their elements."""

from typing import Any

from headrace.graph.specs import TensorSpec
from headrace.graph.tensor import Tensor
from headrace.sparse.tensor import SparseTensor, SparseTensorSpec
from headrace.values import nest

_LEGACY_CLASSES: dict[type, Any] = {TensorSpec: Tensor, SparseTensorSpec: SparseTensor}


class Described:
    """Adds TensorFlow 1's views of `element_spec`."""

    @property
    def element_spec(self) -> Any:
        """The structure, dtypes and static shapes of each element."""
        raise NotImplementedError

    @property
    def output_shapes(self) -> Any:
        """The static shapes of an element, in its structure."""
        return nest.map_structure(lambda spec: spec.shape, self.element_spec)

    @property
    def output_types(self) -> Any:
        """The dtypes of an element, in its structure."""
        return nest.map_structure(lambda spec: spec.dtype, self.element_spec)

    @property
    def output_classes(self) -> Any:
        """Tensor or SparseTensor for each part of an element, or else the part's spec."""
        return nest.map_structure(_legacy_class, self.element_spec)


def _legacy_class(spec: Any) -> Any:
    return _LEGACY_CLASSES.get(type(spec), spec)
