"""The dtypes and casts, as in `tf.dtypes`."""

from headrace.composites.arrays import cast, saturate_cast
from headrace.values import dtypes as _dtypes
from headrace.values.dtypes import DType, as_dtype
from headrace.values.names import names_from

__all__ = ["DType", "as_dtype", "cast", "saturate_cast"]
__getattr__ = names_from(_dtypes, __name__)
