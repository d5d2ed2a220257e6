"""Readers, which take file names from a queue and give the files' records with keys."""

from headrace.ops.readers.access import (
    ReaderNumRecordsProduced,
    ReaderNumWorkUnitsCompleted,
    ReaderRead,
    ReaderReadUpTo,
    ReaderReset,
    ReaderRestoreState,
    ReaderSerializeState,
)
from headrace.ops.readers.making import (
    FixedLengthRecordReader,
    IdentityReader,
    TextLineReader,
    TFRecordReader,
    WholeFileReader,
)

__all__ = [
    "FixedLengthRecordReader",
    "IdentityReader",
    "ReaderNumRecordsProduced",
    "ReaderNumWorkUnitsCompleted",
    "ReaderRead",
    "ReaderReadUpTo",
    "ReaderReset",
    "ReaderRestoreState",
    "ReaderSerializeState",
    "TFRecordReader",
    "TextLineReader",
    "WholeFileReader",
]
