"""Sparse tensors, as in `tf.sparse`."""

from headrace.sparse.arithmetic import (
    add as add,
    maximum as maximum,
    minimum as minimum,
    reduce_max as reduce_max,
    reduce_sum as reduce_sum,
    segment_mean as segment_mean,
    segment_sqrt_n as segment_sqrt_n,
    segment_sum as segment_sum,
    softmax as softmax,
    sparse_dense_matmul as sparse_dense_matmul,
)
from headrace.sparse.functions import (
    from_dense as from_dense,
    map_values as map_values,
    reorder as reorder,
    reshape as reshape,
    to_dense as to_dense,
    to_indicator as to_indicator,
)
from headrace.sparse.rearranging import (
    concat as concat,
    expand_dims as expand_dims,
    eye as eye,
    fill_empty_rows as fill_empty_rows,
    reset_shape as reset_shape,
    retain as retain,
    slice as slice,
    split as split,
    transpose as transpose,
)
from headrace.sparse.tensor import SparseTensor as SparseTensor
from headrace.values.names import offer as _offer

_offer(__name__)
