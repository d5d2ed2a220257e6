"""Ops on the bits of integers, as in `tf.bitwise`."""

from headrace import ops
from headrace.api.calculating import binary, unary
from headrace.values.names import missing_names

__all__ = ["bitwise_and", "bitwise_or", "bitwise_xor", "invert", "left_shift", "right_shift"]
__getattr__ = missing_names(__name__)

bitwise_and = binary(ops.BitwiseAnd)
bitwise_or = binary(ops.BitwiseOr)
bitwise_xor = binary(ops.BitwiseXor)
invert = unary(ops.Invert)
left_shift = binary(ops.LeftShift)
right_shift = binary(ops.RightShift)
