"""Reads records once, and gathers all that the reports tell."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from headrace.records.examples import ExampleParser, FeatureFacts, Layout, Survey
from headrace.tools.contents import add_and_find_others, requests_for
from headrace.tools.inspection.tallies import Bytes, Numbers
from headrace.tools.scanning import Piece
from headrace.values import dtypes
from headrace.values.strings import Strings

# A parser's output grows with records times features, so both have a limit.
RECORDS_AT_ONCE = 8192
_MOST_TALLIED = 1000

_KIND_NAMES = {dtypes.string: "bytes", dtypes.float32: "float", dtypes.int64: "int64"}


class Feature(NamedTuple):
    """One feature or feature list. There is no tally of values whose kinds disagree."""

    name: str
    is_list: bool
    found: FeatureFacts
    tally: Numbers | Bytes | None

    def facts(self) -> dict[str, Any]:
        """The feature as data for JSON."""
        found, tally = self.found, self.tally
        facts: dict[str, Any] = {
            "kind": " or ".join(_KIND_NAMES[dtype] for dtype in found.dtypes) or "none",
            "present": found.present,
            "length": {"min": found.min_length, "max": found.max_length},
        }
        if self.is_list:
            facts["steps"] = {"min": found.min_steps, "max": found.max_steps}
        if isinstance(tally, Numbers):
            facts |= {"range": tally.facts(), "not_finite": tally.not_finite}
        return facts | (tally.facts() if isinstance(tally, Bytes) else {})


class Summary:
    """What some files hold. `partial` says that reading stopped at a given number of records."""

    def __init__(self, paths: Sequence[str], pieces: Iterable[Piece]) -> None:
        self.files: dict[str, dict[str, Any]] = {
            path: {"path": path, "compression": None, "records": 0} for path in paths
        }
        self.partial = False
        self.datasets: list[dict[str, Any]] = []
        """What TensorFlow Datasets states about each dataset that the files belong to."""
        self.survey = Survey()
        self.sizes = Numbers()
        self.other_records = Bytes()
        self._tallies: dict[tuple[Any, bool], Any] = {}
        for piece in pieces:
            self._add(piece)

    @property
    def kinds(self) -> dict[str, int]:
        """How many records there are of each kind that occurs."""
        survey = self.survey
        counts = {
            "Example": survey.examples,
            "SequenceExample": survey.sequence_examples,
            "other": survey.others,
        }
        return {kind: count for kind, count in counts.items() if count}

    @property
    def compressions(self) -> list[str]:
        """Those of the files that gave records: "none", "gzip" or "zlib"."""
        return sorted({file["compression"] for file in self.files.values()} - {None})

    def features(self) -> Iterator[Feature]:
        """The features by name, and then the feature lists."""
        for is_list, section in enumerate([self.survey.features, self.survey.feature_lists]):
            for name, found in section.items():
                tally = self._tallies.get((name, bool(is_list))) if len(found.dtypes) == 1 else None
                yield Feature(name, bool(is_list), found, tally)

    def facts(self) -> dict[str, Any]:
        """Everything as data for JSON."""
        features = list(self.features())
        return {
            "files": list(self.files.values()),
            "records": self.sizes.count,
            "partial": self.partial,
            "record_bytes": self.sizes.facts() | {"total": int(self.sizes.total)},
            "kinds": self.kinds,
            "other_records": self.other_records.facts() if self.survey.others else None,
            "features": {each.name: each.facts() for each in features if not each.is_list},
            "feature_lists": {each.name: each.facts() for each in features if each.is_list},
        } | ({"datasets": self.datasets} if self.datasets else {})

    def _add(self, piece: Piece) -> None:
        records, file = piece.records, self.files[piece.path]
        file["compression"] = piece.compression.lower() or "none"
        file["records"] += len(records)
        self.sizes.add(records.lengths)
        others = add_and_find_others(self.survey, records)
        self.other_records.add(records[others])
        if not others.all():
            self._add_examples(records[~others])

    def _add_examples(self, records: Strings) -> None:
        requests = []
        for request in requests_for(self.survey):
            key = request.name, request.layout == Layout.RAGGED_STEPS
            if key not in self._tallies and len(self._tallies) < _MOST_TALLIED:
                self._tallies[key] = Bytes() if request.dtype is dtypes.string else Numbers()
            if key in self._tallies:
                requests.append((request, self._tallies[key]))
        sequences = self.survey.sequence_examples > 0
        parser = ExampleParser([request for request, _ in requests], sequences)
        for (_, tally), values in zip(requests, parser.parse(records).values, strict=True):
            tally.add(values)
