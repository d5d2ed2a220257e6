"""Inflates strings that were each compressed by themselves."""

from __future__ import annotations

import functools
import zlib
from collections.abc import Callable

import numpy as np

from headrace import errors, limits
from headrace.kernels import _inflate, _memory
from headrace.records import sniff
from headrace.records.inflate import WINDOW_BITS, inflate
from headrace.records.sources import BrokenStreamError, over_limit
from headrace.records.unpack import zstd_module
from headrace.values.strings import Strings
from headrace.values.workers import Workers

# Less compressed input than this is done before another thread would have woken.
_BYTES_FOR_EACH_THREAD = 8 << 10
_LIKELY_RATIO = 8
# Content that gets larger than this is measured before more memory is taken for it.
_LARGE_BYTES = 16 << 20
_ISAL_FUNCTIONS = ("isal_inflate_init", "isal_inflate_stateless", "isal_adler32", "crc32_gzip_refl")


def inflate_elements(strings: Strings, kind: str, workers: Workers | None = None) -> Strings:
    """The content of each string, in the same shape. `kind` is "ZLIB", "GZIP" or "ZSTD"."""
    if kind == "ZSTD":
        return _one_by_one(strings, _zstd_content)
    content_of = functools.partial(_content, kind)
    library = _isal()
    if library is None:
        return _one_by_one(strings, content_of)
    data, starts, lengths = strings.spans()
    batch = _inflate.Batch(library, kind == "GZIP", data, starts, lengths)
    _work_on(batch, len(starts), int(lengths.sum()), workers)
    for row in batch.passed_over(limits.max_record_bytes):
        batch.put(row, content_of(data[starts[row] : starts[row] + lengths[row]], row))
    joined, sizes = batch.collect()
    return Strings.end_to_end(joined, sizes.reshape(strings.shape))


def _work_on(batch: _inflate.Batch, count: int, size: int, workers: Workers | None) -> None:
    room = min(_LIKELY_RATIO * size + (16 << 10), _LARGE_BYTES)
    work = functools.partial(batch.work, room, _LARGE_BYTES)
    jobs = []
    if workers is not None:
        threads = min(workers.count, count, size // _BYTES_FOR_EACH_THREAD)
        jobs = [workers.submit(work) for _ in range(threads - 1)]
    work()
    # A job that starts late finds nothing to do, so there is no need to wait for it.
    for job in jobs:
        if not batch.done:
            job.result()


@functools.cache
def _isal() -> _inflate.Library | None:
    """ISA-L's C functions, where the isal package has a version of them that the kernel knows.

    isal's Python functions hand the GIL over for each string, which costs more than a second
    thread gains.
    """
    import ctypes

    try:
        from isal import ISAL_MAJOR_VERSION, isal_zlib

        module = ctypes.CDLL(isal_zlib.__file__)
        found = [ctypes.cast(module[name], ctypes.c_void_p).value or 0 for name in _ISAL_FUNCTIONS]
    except (ImportError, OSError, AttributeError):
        return None
    library = _inflate.Library(*found)
    return library if ISAL_MAJOR_VERSION == 2 and _has_known_layout(library) else None


def _has_known_layout(library: _inflate.Library) -> bool:
    """Whether the fields of ISA-L's state are where the kernel has them, which a trial shows."""
    content = bytes(range(100)) * 3
    for kind, bits in WINDOW_BITS.items():
        packed = Strings.scalar(zlib.compress(content, wbits=bits))
        batch = _inflate.Batch(library, kind == "GZIP", *packed.spans())
        batch.work(1024, 1024)
        if batch.passed_over(len(content)) or batch.collect()[0].tobytes() != content:
            return False
    return True


def _one_by_one(strings: Strings, content_of: Callable[[np.ndarray, int], np.ndarray]) -> Strings:
    data, starts, lengths = strings.spans()
    spans = zip(starts.tolist(), (starts + lengths).tolist(), strict=True)
    contents = [content_of(data[start:end], row) for row, (start, end) in enumerate(spans)]
    sizes = np.fromiter(map(len, contents), np.int64).reshape(strings.shape)
    return Strings.end_to_end(np.concatenate([data[:0], *contents]), sizes)


def _refusal(kind: type[errors.OpError], row: int, cause: str) -> errors.OpError:
    return kind(f"cannot decompress element {row}: {cause}").at_row(row)


def _check_size(size: int, row: int) -> None:
    if size > limits.max_record_bytes:
        raise _refusal(errors.ResourceExhaustedError, row, over_limit("its content"))


def _content(kind: str, packed: np.ndarray, row: int) -> np.ndarray:
    """The content of any gzip or zlib string, or the error that says what is wrong with it."""
    pieces, size = [], 0
    try:
        for start, piece in inflate(iter([packed]), kind):
            size = start + len(piece)
            _check_size(size, row)
            if size <= _LARGE_BYTES:
                pieces.append((start, piece))
    except BrokenStreamError as error:
        head = packed[: sniff.HEAD_BYTES].tobytes()
        other = sniff.compression_of(head) != kind and sniff.looks_like(head)
        cause = f"{error}; it looks like {other}" if other else str(error)
        raise _refusal(errors.DataLossError, row, cause) from None
    content = np.empty(size, np.uint8)
    for start, piece in pieces if size <= _LARGE_BYTES else inflate(iter([packed]), kind):
        content[start : start + len(piece)] = np.frombuffer(piece, np.uint8)
    return content


def _zstd_content(packed: np.ndarray, row: int) -> np.ndarray:
    """The content of one frame that states its size, and of any empty frames after it."""
    zstd = zstd_module()
    try:
        size = zstd.get_frame_info(packed.data).decompressed_size
        if size is None:
            raise zstd.ZstdError("the frame does not state its size")
        _check_size(size, row)
        _memory.charge(size)
        contents, rest, room = [], packed.tobytes(), size
        while rest:
            frame = zstd.ZstdDecompressor()
            contents.append(frame.decompress(rest, room + 1))
            rest, room = frame.unused_data, room - len(contents[-1])
            if room < 0:
                raise zstd.ZstdError("there is more content than the first frame states")
            if not frame.eof:
                raise zstd.ZstdError("the frame is cut short")
    except zstd.ZstdError as error:
        raise _refusal(errors.InvalidArgumentError, row, f"not valid ZSTD ({error})") from None
    return np.frombuffer(contents[0], np.uint8)
