"""The functions and classes that `headrace` itself offers. They load when the first is used."""

from headrace.arrays import *  # noqa: F403
from headrace.control import *  # noqa: F403
from headrace.debugging import (
    Assert as Assert,
    assert_equal as assert_equal,
    assert_greater as assert_greater,
    assert_less as assert_less,
    assert_rank as assert_rank,
)
from headrace.debugging.printing import get_logger as get_logger, print as print
from headrace.graph.conversion import Input as Input, convert_to_tensor as convert_to_tensor
from headrace.graph.graph import Graph as Graph, executing_eagerly as executing_eagerly
from headrace.graph.node import Node as Node, Operation as Operation
from headrace.graph.scope import Scope as Scope
from headrace.graph.session import Session as Session
from headrace.graph.signature import Attrs as Attrs
from headrace.graph.specs import (
    TensorSpec as TensorSpec,
    TypeSpec as TypeSpec,
    type_spec_from_value as type_spec_from_value,
)
from headrace.graph.tensor import Output as Output, Tensor as Tensor
from headrace.graph.variable import Variable as Variable
from headrace.linalg import einsum as einsum, matmul as matmul, norm as norm, tensordot as tensordot
from headrace.math import (
    abs as abs,
    acos as acos,
    acosh as acosh,
    add as add,
    add_n as add_n,
    argmax as argmax,
    argmin as argmin,
    asin as asin,
    asinh as asinh,
    atan as atan,
    atan2 as atan2,
    atanh as atanh,
    cos as cos,
    cosh as cosh,
    cumsum as cumsum,
    divide as divide,
    equal as equal,
    exp as exp,
    floor as floor,
    greater as greater,
    greater_equal as greater_equal,
    less as less,
    less_equal as less_equal,
    logical_and as logical_and,
    logical_not as logical_not,
    logical_or as logical_or,
    maximum as maximum,
    minimum as minimum,
    multiply as multiply,
    negative as negative,
    not_equal as not_equal,
    pow as pow,
    reduce_all as reduce_all,
    reduce_any as reduce_any,
    reduce_logsumexp as reduce_logsumexp,
    reduce_max as reduce_max,
    reduce_mean as reduce_mean,
    reduce_min as reduce_min,
    reduce_prod as reduce_prod,
    reduce_sum as reduce_sum,
    round as round,
    scalar_mul as scalar_mul,
    sigmoid as sigmoid,
    sign as sign,
    sin as sin,
    sinh as sinh,
    sqrt as sqrt,
    square as square,
    subtract as subtract,
    tan as tan,
    tanh as tanh,
    truediv as truediv,
)
from headrace.math.arithmetic import (
    clip_by_value as clip_by_value,
    realdiv as realdiv,
    truncatediv as truncatediv,
    truncatemod as truncatemod,
)
from headrace.math.complex_numbers import complex as complex
from headrace.math.histogram import (
    histogram_fixed_width as histogram_fixed_width,
    histogram_fixed_width_bins as histogram_fixed_width_bins,
)
from headrace.math.normalizing import clip_by_norm as clip_by_norm
from headrace.ragged.spec import RaggedTensorSpec as RaggedTensorSpec
from headrace.ragged.tensor import RaggedTensor as RaggedTensor
from headrace.sparse.tensor import (
    SparseTensor as SparseTensor,
    SparseTensorSpec as SparseTensorSpec,
)
from headrace.strings import as_string as as_string
from headrace.values.names import offer as _offer

_offer(__name__)
