"""The offsets of a TFRecord file's records, saved in a hidden file beside it.

An index holds, all little-endian: the mark, the version, the stamp of the data file, the offset
of each record and of the end as int64, and a CRC-32 of all that. Raise VERSION for any change.
"""

from __future__ import annotations

import os
import struct
import zlib
from contextlib import suppress

import numpy as np

from headrace import errors
from headrace.records import files
from headrace.records.headers import scan_offsets
from headrace.records.os_errors import translating
from headrace.records.outputs import replacing
from headrace.records.tfrecord import guess_compression

VERSION = 1

_MARK = b"HRINDEX\n"
_HEADER = struct.Struct("<8sIIqq")
_CHECKSUM = struct.Struct("<I")
_SAMPLE_BYTES = 4096


def index_path(path: str) -> str:
    """Where the index of a file is kept."""
    name = os.path.basename(path)
    return f"{path.removesuffix(name)}.{name}{files.INDEX_SUFFIX}"


def save_index(path: files.AnyPath) -> str:
    """Index an uncompressed TFRecord file, and return the path of the index."""
    name = os.fsdecode(path)
    _write(index_path(name), _header_for(name), scan_offsets(name))
    return index_path(name)


def offsets_of(path: str) -> np.ndarray:
    """The offset of each record, and then of the end: from the saved index, if that is sound.

    A stale or damaged index is replaced where the folder allows it. A missing one is not made.
    """
    header = _header_for(path)
    saved = _read(path)
    if saved is None:
        return scan_offsets(path)
    if (offsets := _offsets_in(saved, header)) is not None:
        return offsets
    offsets = scan_offsets(path)
    with suppress(errors.OpError):
        _write(index_path(path), header, offsets)
    return offsets


def saved_offsets(path: str) -> np.ndarray | None:
    """What `offsets_of` gives, if the file has an index that is sound. Nothing is written."""
    saved = _read(path)
    return None if saved is None else _offsets_in(saved, _header_for(path))


def indexed_count(path: str, size: int) -> int | None:
    """The number of records by the file's index, if it has one that was made for this size.

    The file's time is not compared, so that all copies of a file and its index agree.
    """
    missing = errors.NotFoundError, errors.PermissionDeniedError
    with suppress(*missing), files.open_source(index_path(path)) as source:
        header = source.read(0, _HEADER.size).tobytes()
        if len(header) == _HEADER.size and source.size is not None:
            mark, version, _, indexed_size, _ = _HEADER.unpack(header)
            if (mark, version, indexed_size) == (_MARK, VERSION, size):
                return max((source.size - _HEADER.size - _CHECKSUM.size) // 8 - 1, 0)
    return None


def _read(path: str) -> bytes | None:
    with (
        suppress(errors.OpError),
        translating(path),
        files.open_file(index_path(path), "rb") as file,
    ):
        return file.read()
    return None


def _offsets_in(saved: bytes, header: bytes) -> np.ndarray | None:
    body, checksum = saved[: -_CHECKSUM.size], saved[-_CHECKSUM.size :]
    sound = body.startswith(header) and checksum == _CHECKSUM.pack(zlib.crc32(body))
    return np.frombuffer(body, "<i8", offset=len(header)) if sound else None


def checksum_of_ends(path: str) -> int:
    """A CRC-32 of the first and last bytes of a file, which any copy of it shares."""
    with files.open_source(path) as source:
        head = source.read(0, _SAMPLE_BYTES)
        tail = source.read(max((source.size or 0) - _SAMPLE_BYTES, 0), _SAMPLE_BYTES)
    return zlib.crc32(tail.data, zlib.crc32(head.data))


def _header_for(path: str) -> bytes:
    """The start of an index that is up to date. It refuses a file that cannot have one."""
    with files.open_source(path) as source:
        if not source.seekable:
            raise errors.FailedPreconditionError(
                f"{path} can only be read in order, so it cannot be indexed: copy it to a file"
            )
        if compression := guess_compression(source):
            raise errors.FailedPreconditionError(
                f"{path} is compressed with {compression}, so it can only be read in order. For "
                f"random access, make a plain copy: headrace convert {path} -o OUT.tfrecord"
            )
    status = files.stat(path)
    return _HEADER.pack(_MARK, VERSION, checksum_of_ends(path), status.length, status.mtime_nsec)


def _write(target: str, header: bytes, offsets: np.ndarray) -> None:
    body = header + offsets.astype("<i8").tobytes()
    with replacing(target) as file:
        file.write(body)
        file.write(_CHECKSUM.pack(zlib.crc32(body)))
