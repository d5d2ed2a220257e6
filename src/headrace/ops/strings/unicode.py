"""Text in any encoding to and from code points."""

from __future__ import annotations

import codecs
from typing import Any

import numpy as np

from headrace.errors import InvalidArgumentError
from headrace.graph.batching import PerItem
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out, integer, text
from headrace.graph.tensor import Tensor
from headrace.ops.chunkwise import row_sums
from headrace.ops.strings.splitting import Splitter
from headrace.values import dtypes
from headrace.values.columns import row_ids, splits_of
from headrace.values.strings import Strings

REPLACEMENT = 0xFFFD
_ERRORS = ("strict", "replace", "ignore")
_WIDER_FROM = (0x80, 0x800, 0x10000)
# No text holds a surrogate, so one can stand for an invalid sequence, and tell its length.
_SURROGATES, _AFTER_SURROGATES = 0xD800, 0xE000


def _mark_invalid(error: Any) -> tuple[str, int]:
    return chr(_SURROGATES + error.end - error.start), error.end


codecs.register_error(__name__, _mark_invalid)


def codec_named(encoding: str | bytes) -> str:
    """Python's own name for an encoding. Raises ValueError if it has none."""
    try:
        return codecs.lookup(text(encoding)).name
    except LookupError as error:
        raise ValueError(error) from None


def code_point(value: int) -> int:
    """Converts an attribute that must lie within Unicode's range."""
    if not 0 <= (number := integer(value)) <= 0x10FFFF:
        raise ValueError(f"{number} is not a code point")
    return number


def _is_surrogate(codes: np.ndarray) -> np.ndarray:
    return (codes >= _SURROGATES) & (codes < _AFTER_SURROGATES)


def _widths(codes: np.ndarray, encoding: str) -> np.ndarray:
    """How many bytes each valid code point takes."""
    if encoding == "utf-8":
        return np.asarray(1 + np.searchsorted(_WIDER_FROM, codes, side="right"))
    distinct, places = np.unique(codes, return_inverse=True)
    mark = len("".encode(encoding))
    each = [len(chr(code).encode(encoding, "replace")) - mark for code in distinct.tolist()]
    return np.array(each, np.int64)[places]


def _encoded(codes: np.ndarray, encoding: str) -> np.ndarray:
    return np.frombuffer(codes.tobytes().decode("utf-32-le").encode(encoding), np.uint8)


def _marked_code_points(op: Any, strings: Strings) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The code points, each string's count, and which of them the op is to replace or drop."""
    items = strings.to_bytes()
    texts = [item.decode(op.input_encoding, __name__) for item in items]
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.int32)
    counts, invalid = np.fromiter(map(len, texts), np.int64, len(texts)), _is_surrogate(codes)
    if op.errors == "strict" and invalid.any():
        row = int(row_ids(counts)[invalid.argmax()])
        cause = f"{items[row][:80]!r} is not valid {op.input_encoding.upper()}"
        raise InvalidArgumentError(cause).at_row(row)
    return codes, counts, invalid | (codes < ord(" ")) if op.replace_control_characters else invalid


def _code_points(op: Any, strings: Strings) -> tuple[np.ndarray, np.ndarray]:
    codes, counts, unwanted = _marked_code_points(op, strings)
    if op.errors == "ignore":
        return codes[~unwanted], row_sums(~unwanted, splits_of(counts))
    return np.where(unwanted, np.int32(op.replacement_char), codes), counts


class DecodeUtf8(Splitter):
    """The code points of each string."""

    input_encoding: Any = "utf-8"
    errors = Attr(text, "replace", _ERRORS)
    replacement_char = Attr(code_point, REPLACEMENT)
    replace_control_characters = Attr(bool, False)
    piece_dtype = dtypes.int32

    def split(self, strings: Strings) -> tuple[np.ndarray, np.ndarray]:
        return _code_points(self, strings)


class DecodeText(DecodeUtf8):
    """The code points of each string in any encoding."""

    input_encoding = Attr(codec_named, "utf-8")


class CharacterOffsets(DecodeText):
    """For each code point, the byte at which it starts."""

    piece_dtype = dtypes.int64

    def split(self, strings: Strings) -> tuple[np.ndarray, np.ndarray]:
        codes, counts, unwanted = _marked_code_points(self, strings)
        widths = np.where(
            _is_surrogate(codes), codes - _SURROGATES, _widths(codes, self.input_encoding)
        )
        # Counted back from each string's end, since a byte-order mark may stand before the first.
        ends, splits = splits_of(widths), splits_of(counts)
        offsets = ends[:-1] + np.repeat(strings.lengths - ends[splits[1:]], counts)
        if self.errors == "ignore":
            return offsets[~unwanted], row_sums(~unwanted, splits)
        return offsets, counts


class EncodeUtf8(PerItem):
    """Each code point as a string of one character."""

    input = In(dtypes.int32)
    output_encoding: Any = "utf-8"
    errors = Attr(text, "replace", _ERRORS)
    replacement_char = Attr(code_point, REPLACEMENT)
    output = Out()

    def infer(self, codes: Tensor) -> Spec:
        return dtypes.string, codes.shape

    def compute(self, codes: np.ndarray) -> Strings:
        invalid = (codes < 0) | (codes > 0x10FFFF) | _is_surrogate(codes)
        if self.errors == "strict" and invalid.any():
            raise ValueError(f"{codes[invalid][0]} is not a code point")
        codes = np.where(invalid, np.int32(self.replacement_char), codes)
        kept = ~invalid | (self.errors == "replace")
        widths = np.asarray(_widths(codes, self.output_encoding) * kept)
        return Strings.end_to_end(_encoded(codes[kept], self.output_encoding), widths)


def _output_encoding() -> Any:
    return Attr(codec_named, "utf-8", ("utf-8", "utf-16-be", "utf-32-be"))


class EncodeText(EncodeUtf8):
    """Each code point as a string of one character in UTF-8, UTF-16-BE or UTF-32-BE."""

    output_encoding = _output_encoding()


class UnicodeTranscode(PerItem):
    """Each string in another encoding."""

    input = In(dtypes.string)
    input_encoding = Attr(codec_named, "utf-8")
    output_encoding = _output_encoding()
    errors = Attr(text, "replace", _ERRORS)
    replacement_char = Attr(code_point, REPLACEMENT)
    replace_control_characters = Attr(bool, False)
    output = Out()

    def infer(self, strings: Tensor) -> Spec:
        return dtypes.string, strings.shape

    def compute(self, strings: Strings) -> Strings:
        codes, counts = _code_points(self, strings)
        lengths = row_sums(_widths(codes, self.output_encoding), splits_of(counts))
        data = _encoded(codes, self.output_encoding)
        return Strings.end_to_end(data, lengths.reshape(strings.shape))
