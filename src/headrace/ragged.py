"""Ragged tensors, as in `tf.ragged`."""

from headrace.composites.ragged.functions import constant, map_flat_values
from headrace.values.names import missing_names

__all__ = ["constant", "map_flat_values"]

__getattr__ = missing_names(__name__)
