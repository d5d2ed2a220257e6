"""`tf.compat.v1.data`: the same datasets, and the functions that TensorFlow 1 has beside them."""

from typing import Any

from headrace import data
from headrace.values import nest
from headrace.values.names import names_from

__all__ = [
    "get_output_shapes",
    "get_output_types",
    "make_initializable_iterator",
    "make_one_shot_iterator",
]
__getattr__ = names_from(data, __name__)

make_initializable_iterator = data.Dataset.make_initializable_iterator
make_one_shot_iterator = data.Dataset.make_one_shot_iterator


def get_output_shapes(dataset_or_iterator: Any) -> Any:
    """The static shapes of an element, in its structure."""
    return nest.map_structure(lambda spec: spec.shape, dataset_or_iterator.element_spec)


def get_output_types(dataset_or_iterator: Any) -> Any:
    """The dtypes of an element, in its structure."""
    return nest.map_structure(lambda spec: spec.dtype, dataset_or_iterator.element_spec)
