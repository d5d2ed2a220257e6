"""What datasets and their iterators say about their elements."""

from typing import Any

from headrace.values import nest


class Described:
    """Adds TensorFlow 1's two views of `element_spec`."""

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
