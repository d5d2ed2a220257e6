"""Tells what a string of bytes looks like, and which records are Examples."""

from __future__ import annotations

import re
import zlib
from enum import StrEnum

import numpy as np

from headrace.records import sniff
from headrace.records.examples import Layout, Request, Survey, looks_like_tensor_proto
from headrace.values.strings import Strings

_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_SHORTEST_MESSAGE = 16
_FIRST_FIELD_TAGS = b"\x0a\x12\x1a"


class Content(StrEnum):
    """The kinds of bytes that are recognised."""

    TEXT = "text"
    JPEG = "JPEG"
    PNG = "PNG"
    GIF = "GIF"
    TENSOR = "serialized tensor"
    EXAMPLE = "Example"
    PROTOBUF = "protobuf message"
    GZIP = "compressed (gzip)"
    ZLIB = "compressed (zlib)"
    ZSTD = "compressed (zstd)"
    RAW = "raw"


IMAGES = (Content.JPEG, Content.PNG, Content.GIF)

_SIGNATURES = {
    b"\xff\xd8\xff": Content.JPEG,
    b"\x89PNG\r\n\x1a\n": Content.PNG,
    b"GIF87a": Content.GIF,
    b"GIF89a": Content.GIF,
    b"\x1f\x8b\x08": Content.GZIP,
    b"\x28\xb5\x2f\xfd": Content.ZSTD,
}


def content_of(data: bytes) -> Content:
    """A guess at what the bytes are."""
    if _is_text(data):
        return Content.TEXT
    for signature, content in _SIGNATURES.items():
        if data.startswith(signature):
            return content
    if _is_zlib(data[: sniff.HEAD_BYTES]):
        return Content.ZLIB
    if looks_like_tensor_proto(data):
        return Content.TENSOR
    survey = survey_of(Strings.from_bytes([data]))
    if survey.features or survey.feature_lists:
        return Content.EXAMPLE
    return Content.PROTOBUF if _is_protobuf(data) else Content.RAW


def _is_text(data: bytes) -> bool:
    try:
        return not _CONTROLS.search(data.decode())
    except UnicodeDecodeError:
        return False


def _is_zlib(head: bytes) -> bool:
    stream = zlib.decompressobj()
    try:
        stream.decompress(head)
    except zlib.error:
        return False
    return stream.eof or len(head) == sniff.HEAD_BYTES


def _is_protobuf(data: bytes) -> bool:
    from google.protobuf import empty_pb2, message

    # Short runs of any bytes often parse, so this asks for a first field of some length.
    if len(data) < _SHORTEST_MESSAGE or data[0] not in _FIRST_FIELD_TAGS:
        return False
    try:
        empty_pb2.Empty.FromString(data)
    except message.DecodeError:
        return False
    return True


def survey_of(records: Strings) -> Survey:
    """The survey of just these records."""
    survey = Survey()
    survey.add(records)
    return survey


def add_and_find_others(survey: Survey, records: Strings) -> np.ndarray:
    """Add records to a survey, and say for each whether it is neither kind of Example."""
    before = survey.others
    survey.add(records)
    found = survey.others - before
    if found in (0, len(records)):
        return np.full(len(records), bool(found))
    return np.array([survey_of(records[at : at + 1]).others > 0 for at in range(len(records))])


def requests_for(survey: Survey) -> list[Request]:
    """What to ask a parser for, to get all values of each feature that has just one kind."""
    sections = {Layout.ROWS: survey.features, Layout.RAGGED_STEPS: survey.feature_lists}
    return [
        Request(name, facts.dtypes[0], layout)
        for layout, features in sections.items()
        for name, facts in features.items()
        if len(facts.dtypes) == 1
    ]
