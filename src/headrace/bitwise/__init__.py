"""Functions of the bits of integers, as in `tf.bitwise`."""

from headrace.bitwise.bits import (
    bitwise_and as bitwise_and,
    bitwise_or as bitwise_or,
    bitwise_xor as bitwise_xor,
    invert as invert,
    left_shift as left_shift,
    right_shift as right_shift,
)
from headrace.values.names import offer as _offer

_offer(__name__)
