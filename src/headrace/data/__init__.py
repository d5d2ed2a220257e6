"""Input pipelines, as in `tf.data`, run a chunk of elements at a time."""

from headrace.data import experimental as experimental
from headrace.data.dataset import Dataset as Dataset
from headrace.data.experimental import (
    AUTOTUNE as AUTOTUNE,
    INFINITE_CARDINALITY as INFINITE_CARDINALITY,
    UNKNOWN_CARDINALITY as UNKNOWN_CARDINALITY,
)
from headrace.data.indexed import IndexedRecords as IndexedRecords
from headrace.data.iterator import Iterator as Iterator
from headrace.data.nested.spec import DatasetSpec as DatasetSpec
from headrace.data.readers import (
    FixedLengthRecordDataset as FixedLengthRecordDataset,
    TextLineDataset as TextLineDataset,
    TFRecordDataset as TFRecordDataset,
)
from headrace.data.stages.options import Options as Options, ThreadingOptions as ThreadingOptions
from headrace.values.names import offer as _offer

_offer(__name__, "experimental")
