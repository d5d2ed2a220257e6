"""Functions on string tensors, as in `tf.strings`. All of them also take ragged tensors."""

from headrace.strings.composing import (
    format as format,
    ngrams as ngrams,
    unsorted_segment_join as unsorted_segment_join,
)
from headrace.strings.editing import (
    length as length,
    lower as lower,
    regex_full_match as regex_full_match,
    regex_replace as regex_replace,
    strip as strip,
    substr as substr,
    upper as upper,
)
from headrace.strings.numbers import (
    as_string as as_string,
    to_hash_bucket_fast as to_hash_bucket_fast,
    to_hash_bucket_strong as to_hash_bucket_strong,
    to_number as to_number,
)
from headrace.strings.splitting import (
    bytes_split as bytes_split,
    join as join,
    reduce_join as reduce_join,
    split as split,
)
from headrace.strings.unicode import (
    unicode_decode as unicode_decode,
    unicode_decode_with_offsets as unicode_decode_with_offsets,
    unicode_encode as unicode_encode,
    unicode_split as unicode_split,
    unicode_split_with_offsets as unicode_split_with_offsets,
    unicode_transcode as unicode_transcode,
)
from headrace.values.names import offer as _offer

_offer(__name__)
