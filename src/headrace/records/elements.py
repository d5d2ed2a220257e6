"""Inflates strings that were each compressed by themselves."""

from __future__ import annotations

import numpy as np

from headrace import errors
from headrace.records.inflate import inflate
from headrace.records.sources import BrokenStreamError
from headrace.values.strings import Strings
from headrace.values.workers import Workers


def inflate_elements(strings: Strings, kind: str, workers: Workers | None = None) -> Strings:
    """Each string's content. `kind` is "ZLIB", "GZIP" or "ZSTD"."""
    items = []
    for row, item in enumerate(strings.to_bytes()):
        try:
            items.append(
                b"".join(p for _, p in inflate(iter([np.frombuffer(item, np.uint8)]), kind))
            )
        except BrokenStreamError as error:
            raise errors.DataLossError(f"element {row}: {error}").at_row(row) from None
    return Strings.from_bytes(items, strings.shape)
