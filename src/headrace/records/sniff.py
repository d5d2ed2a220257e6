"""Tells from its first bytes what a file is."""

import re

from headrace import errors
from headrace.kernels import _framing

HEAD_BYTES = 512
"""Enough for every signature."""

_GZIP = b"\x1f\x8b\x08"

# No text file starts like one of these.
_NEVER_TEXT = {
    rb"version https://git-lfs\S+\r?\noid ": "a Git LFS pointer (run `git lfs pull` for the data)",
    rb"PK\x03\x04": "a zip archive (unpack it first)",
    rb".{257}ustar(\x00|  \x00)": "a tar archive (unpack it first)",
    rb"7z\xbc\xaf\x27\x1c": "a 7-Zip archive (unpack it first)",
    rb"Rar!\x1a\x07": "a RAR archive (unpack it first)",
    rb"BZh[1-9]1AY&SY": "bzip2 data (unpack it first)",
    rb"\xfd7zXZ\x00": "xz data (unpack it first)",
    rb"\x28\xb5\x2f\xfd": "Zstandard data (unpack it first)",
    rb"PAR1\x15": "a Parquet file",
    rb"\x93NUMPY": "a NumPy .npy file",
}
_TEXT = {
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body|\?xml)": (
        "a web page (the download may have failed)"
    ),
    rb"[^\x00-\x08\x0e-\x1f]{16,}\Z": "uncompressed text",
}


def compression_named(name: str | bytes | None) -> str | None:
    """None, "", "GZIP" or "ZLIB", from a name in any letter case."""
    if name is None:
        return None
    text = name.decode(errors="replace") if isinstance(name, bytes) else name
    if not isinstance(text, str) or text.upper() not in ("", "GZIP", "ZLIB"):
        raise errors.InvalidArgumentError(
            f'unknown compression {name!r}: files can be "GZIP", "ZLIB" or "" (plain)'
        )
    return text.upper()


def compression_of(head: bytes) -> str:
    """The compression of a TFRecord file. A valid header means plain, whatever it resembles."""
    if is_tfrecord(head):
        return ""
    if is_gzip(head):
        return "GZIP"
    deflate = len(head) >= 2 and head[0] & 0x8F == 0x08 and not head[1] & 0x20
    return "ZLIB" if deflate and int.from_bytes(head[:2]) % 31 == 0 else ""


def is_tfrecord(head: bytes) -> bool:
    """Whether the bytes start with a valid record header."""
    return _framing.stated_length(head) is not None


def is_gzip(head: bytes) -> bool:
    """Whether the bytes start a gzip member."""
    return head.startswith(_GZIP)


def never_text(head: bytes) -> str | None:
    """What the file is, if it is of a kind that nobody means to read as lines."""
    return _first_match(_NEVER_TEXT, head)


def looks_like(head: bytes) -> str | None:
    """A description of the file for an error message, if it is of a known kind."""
    if is_tfrecord(head):
        return 'an uncompressed TFRecord file (compression "")'
    if known := _first_match(_NEVER_TEXT | _TEXT, head):
        return known
    compression = compression_of(head)
    return f'{compression.lower()} data (compression "{compression}")' if compression else None


def _first_match(signatures: dict[bytes, str], head: bytes) -> str | None:
    return next((kind for start, kind in signatures.items() if re.match(start, head, re.S)), None)
