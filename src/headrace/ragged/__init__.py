"""Ragged tensors, as in `tf.ragged`."""

from headrace.ragged.functions import constant as constant, map_flat_values as map_flat_values
from headrace.values.names import offer as _offer

_offer(__name__)
