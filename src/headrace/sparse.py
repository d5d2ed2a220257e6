"""Sparse tensors, as in `tf.sparse`."""

from headrace.composites.sparse import SparseTensor
from headrace.composites.sparse.functions import (
    from_dense,
    map_values,
    reorder,
    reshape,
    to_dense,
    to_indicator,
)
from headrace.values.names import missing_names

__all__ = [
    "SparseTensor",
    "from_dense",
    "map_values",
    "reorder",
    "reshape",
    "to_dense",
    "to_indicator",
]

__getattr__ = missing_names(__name__)
