"""The control flow that users call at the top level, such as `tf.cond`."""

from headrace.control.callbacks import numpy_function as numpy_function, py_function as py_function
from headrace.control.conditionals import case as case, cond as cond, switch_case as switch_case
from headrace.control.dependencies import (
    control_dependencies as control_dependencies,
    device as device,
    group as group,
    init_scope as init_scope,
    name_scope as name_scope,
    no_op as no_op,
)
from headrace.control.functions import function as function
from headrace.control.loops import while_loop as while_loop
from headrace.control.rows import (
    foldl as foldl,
    foldr as foldr,
    map_fn as map_fn,
    scan as scan,
    vectorized_map as vectorized_map,
)
from headrace.control.tensor_array import (
    TensorArray as TensorArray,
    TensorArraySpec as TensorArraySpec,
)
from headrace.values.names import offer as _offer

_offer(__name__)
