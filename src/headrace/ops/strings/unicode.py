"""UTF-8 to and from code points."""

from __future__ import annotations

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


def code_point(value: int) -> int:
    """Converts an attribute that must lie within Unicode's range."""
    if not 0 <= (number := integer(value)) <= 0x10FFFF:
        raise ValueError(f"{number} is not a code point")
    return number


def _code_points(items: list[bytes]) -> tuple[np.ndarray, np.ndarray]:
    """The code points, with U+FFFD for each invalid sequence, and each item's count."""
    texts = [item.decode(errors="replace") for item in items]
    codes = np.frombuffer("".join(texts).encode("utf-32-le"), np.int32)
    return codes, np.fromiter(map(len, texts), np.int64, len(texts))


class DecodeUtf8(Splitter):
    """The code points of each string."""

    errors = Attr(text, "replace", _ERRORS)
    replacement_char = Attr(code_point, REPLACEMENT)
    replace_control_characters = Attr(bool, False)
    piece_dtype = dtypes.int32

    def split(self, strings: Strings) -> tuple[np.ndarray, np.ndarray]:
        items = strings.to_bytes()
        codes, counts = _code_points(items)
        invalid = codes == REPLACEMENT
        if invalid.any():
            # A U+FFFD that the text itself holds is no error.
            masked, _ = _code_points([item.replace("\ufffd".encode(), b"?") for item in items])
            invalid = masked == REPLACEMENT
        if self.errors == "strict" and invalid.any():
            row = int(row_ids(counts)[invalid.argmax()])
            raise InvalidArgumentError(f"{items[row][:80]!r} is not valid UTF-8").at_row(row)
        if self.replace_control_characters:
            invalid |= codes < ord(" ")
        if self.errors == "ignore":
            return codes[~invalid], row_sums(~invalid, splits_of(counts))
        return np.where(invalid, np.int32(self.replacement_char), codes), counts


class EncodeUtf8(PerItem):
    """Each code point as a string of one character."""

    input = In(dtypes.int32)
    errors = Attr(text, "replace", _ERRORS)
    replacement_char = Attr(code_point, REPLACEMENT)
    output = Out()

    def infer(self, codes: Tensor) -> Spec:
        return dtypes.string, codes.shape

    def compute(self, codes: np.ndarray) -> Strings:
        invalid = (codes < 0) | (codes > 0x10FFFF) | ((codes >= 0xD800) & (codes < 0xE000))
        if self.errors == "strict" and invalid.any():
            raise ValueError(f"{codes[invalid][0]} is not a code point")
        codes = np.where(invalid, np.int32(self.replacement_char), codes)
        kept = ~invalid | (self.errors == "replace")
        data = codes[kept].tobytes().decode("utf-32-le").encode()
        widths = (1 + np.searchsorted(_WIDER_FROM, codes, side="right")) * kept
        return Strings.end_to_end(np.frombuffer(data, np.uint8), np.asarray(widths))
