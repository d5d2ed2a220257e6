"""The array functions that users call at the top level, such as `tf.reshape`."""

from headrace.arrays.casting import bitcast as bitcast, cast as cast, saturate_cast as saturate_cast
from headrace.arrays.constants import (
    constant as constant,
    get_static_value as get_static_value,
    identity as identity,
    identity_n as identity_n,
    is_tensor as is_tensor,
    stop_gradient as stop_gradient,
)
from headrace.arrays.filling import (
    fill as fill,
    ones as ones,
    ones_like as ones_like,
    zeros as zeros,
    zeros_like as zeros_like,
)
from headrace.arrays.indexing import (
    boolean_mask as boolean_mask,
    gather as gather,
    gather_nd as gather_nd,
    slice as slice,
    strided_slice as strided_slice,
    where as where,
)
from headrace.arrays.joining import (
    concat as concat,
    split as split,
    stack as stack,
    unstack as unstack,
)
from headrace.arrays.masks import eye as eye, one_hot as one_hot, sequence_mask as sequence_mask
from headrace.arrays.partitions import (
    dynamic_partition as dynamic_partition,
    dynamic_stitch as dynamic_stitch,
    reverse_sequence as reverse_sequence,
    unravel_index as unravel_index,
)
from headrace.arrays.protos import (
    make_ndarray as make_ndarray,
    make_tensor_proto as make_tensor_proto,
)
from headrace.arrays.ranges import linspace as linspace, meshgrid as meshgrid, range as range
from headrace.arrays.rearranging import (
    broadcast_to as broadcast_to,
    pad as pad,
    repeat as repeat,
    reverse as reverse,
    roll as roll,
    tile as tile,
)
from headrace.arrays.scattering import (
    scatter_nd as scatter_nd,
    tensor_scatter_nd_add as tensor_scatter_nd_add,
    tensor_scatter_nd_max as tensor_scatter_nd_max,
    tensor_scatter_nd_min as tensor_scatter_nd_min,
    tensor_scatter_nd_sub as tensor_scatter_nd_sub,
    tensor_scatter_nd_update as tensor_scatter_nd_update,
)
from headrace.arrays.shapes import (
    broadcast_dynamic_shape as broadcast_dynamic_shape,
    broadcast_static_shape as broadcast_static_shape,
    ensure_shape as ensure_shape,
    expand_dims as expand_dims,
    rank as rank,
    reshape as reshape,
    shape as shape,
    shape_n as shape_n,
    size as size,
    squeeze as squeeze,
    transpose as transpose,
)
from headrace.arrays.sorting import (
    argsort as argsort,
    searchsorted as searchsorted,
    sort as sort,
    unique as unique,
    unique_with_counts as unique_with_counts,
)
from headrace.values.names import offer as _offer

_offer(__name__)
