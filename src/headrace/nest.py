"""Nested dicts, tuples and lists, as in `tf.nest`."""

from headrace.values.names import offer as _offer
from headrace.values.nest import (
    assert_same_structure as assert_same_structure,
    flatten as flatten,
    is_nested as is_nested,
    map_structure as map_structure,
    pack_sequence_as as pack_sequence_as,
)

_offer(__name__)
