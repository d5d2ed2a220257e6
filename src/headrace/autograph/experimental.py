"""The hints in `tf.autograph.experimental`."""

from headrace.autograph.hints import (
    do_not_convert as do_not_convert,
    set_loop_options as set_loop_options,
)
from headrace.values.names import offer as _offer

_offer(__name__)
