"""Files to blocks of records and back: formats, compression, local and remote files."""

from headrace.records import files
from headrace.records.elements import inflate_elements
from headrace.records.files import open_source, read_file
from headrace.records.formats import FixedFormat, Format, TextFormat, TFRecordFormat
from headrace.records.headers import count_records, detect_compression, scan_offsets
from headrace.records.index import save_index
from headrace.records.outputs import replacing
from headrace.records.patterns import expand, glob
from headrace.records.record_file import ENDED, START, Block, Position, RecordFile
from headrace.records.upcoming import Upcoming
from headrace.records.writer import RecordWriter

__all__ = [
    "ENDED",
    "START",
    "Block",
    "FixedFormat",
    "Format",
    "Position",
    "RecordFile",
    "RecordWriter",
    "TFRecordFormat",
    "TextFormat",
    "Upcoming",
    "count_records",
    "detect_compression",
    "expand",
    "files",
    "glob",
    "inflate_elements",
    "open_source",
    "read_file",
    "replacing",
    "save_index",
    "scan_offsets",
]
