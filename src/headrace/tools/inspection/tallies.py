"""Running facts about a stream of numbers or strings, in bounded memory."""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np

from headrace.records.examples import tensor_proto_type
from headrace.tools.contents import IMAGES, Content, content_of
from headrace.tools.showing import shown_bytes, shown_number
from headrace.values.strings import Strings

_SAMPLE_SIZE = 4096
_BINS = 24
_MOST_LOOKS = 64
_LOOKS_AT_ONCE = 16
_MOST_SHOWN = 3
_MOST_IMAGES = 8
_MOST_IMAGE_BYTES = 8 << 20


class Numbers:
    """The exact range and total of the finite numbers, and a random sample of them."""

    def __init__(self) -> None:
        self.count = self.not_finite = 0
        self.total = 0.0
        self._extremes: list[Any] = []
        self._sample: list[np.ndarray] = []
        self._share = 1.0
        self._random = np.random.default_rng(0)

    def add(self, values: np.ndarray) -> None:
        """Take in a vector."""
        if values.dtype.kind == "f" and not (finite := np.isfinite(values)).all():
            self.not_finite += len(values) - int(finite.sum())
            values = values[finite]
        if not len(values):
            return
        self.count += len(values)
        self.total += float(values.sum(dtype=np.float64))
        candidates = [*self._extremes, values.min(), values.max()]
        self._extremes = [min(candidates), max(candidates)]
        if self.count * self._share > 2 * _SAMPLE_SIZE:
            share = _SAMPLE_SIZE / self.count
            kept = np.concatenate([values[:0], *self._sample])
            self._sample = [self._thinned(kept, share / self._share)]
            self._share = share
        if len(part := self._thinned(values, self._share)):
            self._sample.append(part)

    def facts(self) -> dict[str, Any]:
        """The least, greatest and mean value, which are None while there is none."""
        low, high = map(shown_number, self._extremes) if self.count else (None, None)
        return {"min": low, "max": high, "mean": self.total / self.count if self.count else None}

    def histogram(self) -> list[int]:
        """The sample's counts in even bins over the range: one for each integer if they are few."""
        if not self.count:
            return []
        low, high = map(float, self._extremes)
        whole = self._extremes[0].dtype.kind != "f"
        span = high - low + whole or 1
        bins = int(min(span, _BINS)) if whole or low == high else _BINS
        places = (np.concatenate(self._sample).astype(np.float64) - low) / span * bins
        return np.bincount(np.minimum(places.astype(int), bins - 1), minlength=bins).tolist()

    def _thinned(self, values: np.ndarray, share: float) -> np.ndarray:
        kept = self._random.binomial(len(values), share)
        return values[self._random.choice(len(values), kept, replace=False, shuffle=False)]


class Bytes:
    """The sizes of all strings, and what some of them look like."""

    def __init__(self) -> None:
        self.sizes = Numbers()
        self.contents: Counter[Content] = Counter()
        self.tensor_types: set[str] = set()
        self.shown: list[str] = []
        self.images: list[bytes] = []

    def add(self, strings: Strings) -> None:
        """Take in a vector."""
        self.sizes.add(strings.lengths)
        if wanted := min(_MOST_LOOKS - self.contents.total(), _LOOKS_AT_ONCE):
            filled = np.flatnonzero(strings.lengths)
            for at in filled[:: max(-(-len(filled) // wanted), 1)]:
                self._look_at(strings[at].item())

    def facts(self) -> dict[str, Any]:
        """The sizes, the kinds of content with the commonest first, and a few texts."""
        return {
            "bytes": self.sizes.facts(),
            "looks_like": [str(content) for content, _ in self.contents.most_common()],
            "tensor_dtypes": sorted(self.tensor_types),
            "samples": self.shown,
        }

    def _look_at(self, data: bytes) -> None:
        content = content_of(data)
        self.contents[content] += 1
        if content is Content.TEXT:
            self.shown = list(dict.fromkeys([*self.shown, shown_bytes(data)]))[:_MOST_SHOWN]
        elif content is Content.TENSOR and (found := tensor_proto_type(data)):
            self.tensor_types.add(found[0].name)
        elif content in IMAGES and sum(map(len, [*self.images, data])) <= _MOST_IMAGE_BYTES:
            self.images = [*self.images, data][:_MOST_IMAGES]
