"""Ragged tensors, as in `tf.ragged`."""

from headrace.ragged.building import (
    range as range,
    row_splits_to_segment_ids as row_splits_to_segment_ids,
    segment_ids_to_row_splits as segment_ids_to_row_splits,
    stack as stack,
    stack_dynamic_partitions as stack_dynamic_partitions,
)
from headrace.ragged.functions import constant as constant, map_flat_values as map_flat_values
from headrace.ragged.selecting import boolean_mask as boolean_mask
from headrace.values.names import offer as _offer

_offer(__name__)
