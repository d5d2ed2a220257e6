"""Sparse tensors, as in `tf.sparse`."""

from headrace.sparse.functions import (
    from_dense as from_dense,
    map_values as map_values,
    reorder as reorder,
    reshape as reshape,
    to_dense as to_dense,
    to_indicator as to_indicator,
)
from headrace.sparse.tensor import SparseTensor as SparseTensor
from headrace.values.names import offer as _offer

_offer(__name__)
