"""`tf.compat.v1.io`: `tf.io`, with the signatures and the few more names of TensorFlow 1."""

from headrace.compat.v1.decoding import decode_csv, decode_raw
from headrace.compat.v1.parsing import parse_example, parse_single_example
from headrace.compat.v1.python_io import TFRecordCompressionType, tf_record_iterator
from headrace.compat.v1.train import match_filenames_once
from headrace.queue import PaddingFIFOQueue, QueueBase, RandomShuffleQueue
from headrace.values.names import offer_over

__all__ = [
    "PaddingFIFOQueue",
    "QueueBase",
    "RandomShuffleQueue",
    "TFRecordCompressionType",
    "decode_csv",
    "decode_raw",
    "match_filenames_once",
    "parse_example",
    "parse_single_example",
    "tf_record_iterator",
]


__getattr__ = offer_over("headrace.io", __name__)
