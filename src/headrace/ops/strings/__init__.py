"""Ops on string tensors."""

from headrace.ops.strings.base64 import DecodeBase64, EncodeBase64
from headrace.ops.strings.compressed import DecodeCompressed
from headrace.ops.strings.csv import DecodeCSV
from headrace.ops.strings.editing import StringLower, StringStrip, StringUpper, Substr
from headrace.ops.strings.files import ReadFile, WriteFile
from headrace.ops.strings.joining import ReduceJoin, StringJoin
from headrace.ops.strings.length import StringLength
from headrace.ops.strings.matching import MatchingFiles
from headrace.ops.strings.numbers import (
    AsString,
    StringToHashBucketFast,
    StringToHashBucketStrong,
    StringToNumber,
)
from headrace.ops.strings.patterns import RegexFullMatch, RegexReplace
from headrace.ops.strings.raw import DecodePaddedRaw, DecodeRaw
from headrace.ops.strings.unicode import UnicodeTranscode

__all__ = [
    "AsString",
    "DecodeBase64",
    "DecodeCSV",
    "DecodeCompressed",
    "DecodePaddedRaw",
    "DecodeRaw",
    "EncodeBase64",
    "MatchingFiles",
    "ReadFile",
    "ReduceJoin",
    "RegexFullMatch",
    "RegexReplace",
    "StringJoin",
    "StringLength",
    "StringLower",
    "StringStrip",
    "StringToHashBucketFast",
    "StringToHashBucketStrong",
    "StringToNumber",
    "StringUpper",
    "Substr",
    "UnicodeTranscode",
    "WriteFile",
]
