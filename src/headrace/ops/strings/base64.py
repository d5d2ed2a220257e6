"""Base64 in its web-safe form, with `-` and `_`."""

from __future__ import annotations

import base64
import re

from headrace.errors import InvalidArgumentError
from headrace.graph.signature import Attr
from headrace.ops.strings.editing import PerString
from headrace.values.strings import Strings


class EncodeBase64(PerString):
    """Each string in web-safe Base64, ending in `=` only with `pad`."""

    pad = Attr(bool, False)

    def compute(self, strings: Strings) -> Strings:
        unwanted = b"" if self.pad else b"="
        items = [base64.urlsafe_b64encode(item).rstrip(unwanted) for item in strings.to_bytes()]
        return Strings.from_bytes(items, strings.shape)


class DecodeBase64(PerString):
    """The bytes that each string holds in web-safe Base64, with or without padding."""

    def compute(self, strings: Strings) -> Strings:
        items = []
        for row, item in enumerate(strings.to_bytes()):
            spare = len(item) % 4
            if not re.fullmatch(rb"[\w-]*" if spare else rb"[\w-]*={0,2}", item) or spare == 1:
                raise InvalidArgumentError(
                    f"DecodeBase64: {item[:80]!r} is not web-safe Base64, which has - and _ in "
                    "place of + and /, and no line breaks"
                ).at_row(row)
            items.append(base64.urlsafe_b64decode(item + b"=" * (-spare % 4)))
        return Strings.from_bytes(items, strings.shape)
