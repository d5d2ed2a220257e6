"""The hints in `tf.autograph`."""

from headrace.autograph import experimental as experimental
from headrace.autograph.hints import set_verbosity as set_verbosity
from headrace.values.names import offer as _offer

_offer(__name__, "experimental")
