"""Input pipelines, as in `tf.data`, run a chunk of elements at a time."""

from headrace.data import experimental
from headrace.data.dataset import Dataset
from headrace.data.experimental import AUTOTUNE, INFINITE_CARDINALITY, UNKNOWN_CARDINALITY
from headrace.data.indexed import IndexedRecords
from headrace.data.iterator import Iterator
from headrace.data.readers import FixedLengthRecordDataset, TextLineDataset, TFRecordDataset
from headrace.data.stages.options import Options, ThreadingOptions
from headrace.values.names import missing_names

__all__ = [
    "AUTOTUNE",
    "INFINITE_CARDINALITY",
    "UNKNOWN_CARDINALITY",
    "Dataset",
    "FixedLengthRecordDataset",
    "IndexedRecords",
    "Iterator",
    "Options",
    "TFRecordDataset",
    "TextLineDataset",
    "ThreadingOptions",
    "experimental",
]
__getattr__ = missing_names(__name__)
