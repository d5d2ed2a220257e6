"""Nested dicts, tuples and lists, as in `tf.nest`."""

from headrace.values.names import missing_names
from headrace.values.nest import (
    assert_same_structure,
    flatten,
    is_nested,
    map_structure,
    pack_sequence_as,
)

__all__ = ["assert_same_structure", "flatten", "is_nested", "map_structure", "pack_sequence_as"]
__getattr__ = missing_names(__name__)
