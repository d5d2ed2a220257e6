"""`tf.compat.v1.data`: the same datasets, and the functions that TensorFlow 1 has beside them."""

from typing import Any

from headrace import data
from headrace.data.graph_iterator import GraphIterator as Iterator
from headrace.values.names import offer_over

__all__ = [
    "Iterator",
    "get_output_classes",
    "get_output_shapes",
    "get_output_types",
    "make_initializable_iterator",
    "make_one_shot_iterator",
]


def make_initializable_iterator(dataset: data.Dataset) -> Any:
    """An iterator that starts when its `initializer` is run."""
    return dataset.make_initializable_iterator()


def make_one_shot_iterator(dataset: data.Dataset) -> Any:
    """An iterator whose `get_next()` a Session runs."""
    return dataset.make_one_shot_iterator()


def get_output_classes(dataset_or_iterator: data.Dataset | data.Iterator) -> Any:
    """The classes of an element's parts, in its structure."""
    return dataset_or_iterator.output_classes


def get_output_shapes(dataset_or_iterator: data.Dataset | data.Iterator) -> Any:
    """The static shapes of an element, in its structure."""
    return dataset_or_iterator.output_shapes


def get_output_types(dataset_or_iterator: data.Dataset | data.Iterator) -> Any:
    """The dtypes of an element, in its structure."""
    return dataset_or_iterator.output_types


__getattr__ = offer_over("headrace.data", __name__)
