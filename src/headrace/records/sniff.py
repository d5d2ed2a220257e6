"""Tells from its first bytes what a file is."""

import re

from headrace import errors
from headrace.kernels import _framing

HEAD_BYTES = 512
"""Enough for every signature."""

SNAPPY_MOST_RATIO = 22
"""No snappy block inflates further: its longest copy takes 3 bytes and gives 64."""

WRITTEN = ("", "GZIP", "ZLIB")
"""The compressions that can be written as well as read."""

_READ = (*WRITTEN, "SNAPPY", "ZSTD")
_GZIP = b"\x1f\x8b\x08"
_ZSTD = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")  # A frame, or a skippable one.
# The packed size, the plain size as a varint, and the tag of a literal.
_SNAPPY_BLOCK = re.compile(rb"([\x00-\x03]...)([\x80-\xff]{0,3}[\x01-\x7f])(.)", re.S)
_HADOOP_SNAPPY = "Hadoop's snappy, which is not TensorFlow's (unpack it with `hadoop fs -text`)"

# No text file starts like one of these.
_NEVER_TEXT = {
    rb"version https://git-lfs\S+\r?\noid ": "a Git LFS pointer (run `git lfs pull` for the data)",
    rb"PK\x03\x04": "a zip archive (unpack it first)",
    rb".{257}ustar(\x00|  \x00)": "a tar archive (unpack it first)",
    rb"7z\xbc\xaf\x27\x1c": "a 7-Zip archive (unpack it first)",
    rb"Rar!\x1a\x07": "a RAR archive (unpack it first)",
    rb"BZh[1-9]1AY&SY": "bzip2 data (unpack it first)",
    rb"\xfd7zXZ\x00": "xz data (unpack it first)",
    rb"\xff\x06\x00\x00sNaPpY": "framed snappy, which is not TensorFlow's (unpack it first)",
    rb"\x04\x22\x4d\x18": "LZ4 data (unpack it first)",
    rb"PAR1\x15": "a Parquet file",
    rb"\x93NUMPY": "a NumPy .npy file",
}
_TEXT = {
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body|\?xml)": (
        "a web page (the download may have failed)"
    ),
    rb"[^\x00-\x08\x0e-\x1f]{16,}\Z": "uncompressed text",
}


def compression_named(name: str | bytes | None, among: tuple[str, ...] = _READ) -> str | None:
    """None, or one of the compressions, from its name in any letter case."""
    if name is None:
        return None
    text = name.decode(errors="replace") if isinstance(name, bytes) else name
    if not isinstance(text, str) or text.upper() not in among:
        choices = ", ".join(f'"{choice}"' for choice in among if choice)
        raise errors.InvalidArgumentError(
            f'the compression here can be {choices} or "" (plain), not {name!r}'
        )
    return text.upper()


def compression_of(head: bytes) -> str:
    """The compression of a TFRecord file. A valid header means plain, whatever it resembles."""
    if is_tfrecord(head):
        return ""
    if is_gzip(head):
        return "GZIP"
    deflate = len(head) >= 2 and head[0] & 0x8F == 0x08 and not head[1] & 0x20
    if deflate and int.from_bytes(head[:2]) % 31 == 0:
        return "ZLIB"
    if is_zstd(head):
        return "ZSTD"
    return "SNAPPY" if _snappy_size(head) and not _is_hadoop_snappy(head) else ""


def is_tfrecord(head: bytes) -> bool:
    """Whether the bytes start with a valid record header."""
    return _framing.stated_length(head) is not None


def is_gzip(head: bytes) -> bool:
    """Whether the bytes start a gzip member."""
    return head.startswith(_GZIP)


def is_zstd(head: bytes) -> bool:
    """Whether the bytes start a Zstandard stream."""
    return bool(_ZSTD.match(head))


def _snappy_size(head: bytes) -> int | None:
    """What the first block inflates to, if the bytes can start one. The format has no mark."""
    block = _SNAPPY_BLOCK.match(head)
    if block is None or block[3][0] & 3:
        return None
    packed = int.from_bytes(block[1])
    size = sum((byte & 0x7F) << 7 * at for at, byte in enumerate(block[2]))
    return size if size // SNAPPY_MOST_RATIO < packed <= 32 + size + size // 6 else None


def _is_hadoop_snappy(head: bytes) -> bool:
    """Hadoop puts the plain size of one or more such blocks before them."""
    size = _snappy_size(head[4:])
    return size is not None and size <= int.from_bytes(head[:4]) < 1 << 28


def never_text(head: bytes) -> str | None:
    """What the file is, if it is of a kind that nobody means to read as lines."""
    return _HADOOP_SNAPPY if _is_hadoop_snappy(head) else _first_match(_NEVER_TEXT, head)


def looks_like(head: bytes) -> str | None:
    """A description of the file for an error message, if it is of a known kind."""
    if is_tfrecord(head):
        return 'an uncompressed TFRecord file (compression "")'
    if known := never_text(head) or _first_match(_TEXT, head):
        return known
    compression = compression_of(head)
    return f'{compression.lower()} data (compression "{compression}")' if compression else None


def _first_match(signatures: dict[bytes, str], head: bytes) -> str | None:
    return next((kind for start, kind in signatures.items() if re.match(start, head, re.S)), None)
