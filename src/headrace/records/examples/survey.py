"""Discovers what a stream of records is, and which features it holds."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from headrace.kernels import _example_survey
from headrace.records.examples.kinds import KIND_OF, decoded_name
from headrace.values.dtypes import DType
from headrace.values.strings import Strings

NOT_AN_EXAMPLE = "the record is neither an Example nor a SequenceExample"


class FeatureFacts(NamedTuple):
    """What was seen of one feature. In a feature list, lengths are those of single steps."""

    dtypes: tuple[DType, ...]
    """One, unless the records disagree or no Feature of this name has a kind."""
    present: int
    """The number of records that have it, as `Parsed.present` counts."""
    min_length: int
    max_length: int
    value_count: int
    min_steps: int
    max_steps: int


class Survey:
    """A tally of all the records given to `add`. Only one thread may use it at a time.

    It is stricter than the parser, in order to tell Examples from other protobuf messages.
    """

    def __init__(self) -> None:
        self._kernel = _example_survey.Surveyor()

    def add(self, records: Strings) -> None:
        """Count these records too."""
        self._kernel.add(*records.spans())
        for outdated in ("features", "feature_lists"):
            vars(self).pop(outdated, None)

    @property
    def examples(self) -> int:
        """How many records are Examples."""
        return self._kernel.examples

    @property
    def sequence_examples(self) -> int:
        """How many records have the field for feature lists."""
        return self._kernel.sequence_examples

    @property
    def others(self) -> int:
        """How many records are neither. They add no features."""
        return self._kernel.others

    @cached_property
    def features(self) -> dict[str, FeatureFacts]:
        """The features of Examples and of contexts, sorted by name."""
        return _by_name(self._kernel.features)

    @cached_property
    def feature_lists(self) -> dict[str, FeatureFacts]:
        """The feature lists, sorted by name."""
        return _by_name(self._kernel.feature_lists)


def _by_name(tallies: dict[bytes, _example_survey.Tally]) -> dict[str, FeatureFacts]:
    return {decoded_name(name): _facts(tallies[name]) for name in sorted(tallies)}


def _facts(tally: _example_survey.Tally) -> FeatureFacts:
    extent = tally.extent
    return FeatureFacts(
        dtypes=tuple(dtype for dtype, kind in KIND_OF.items() if extent["kinds"] >> kind & 1),
        present=tally.present,
        min_length=min(extent["fewest"], extent["most"]),
        max_length=extent["most"],
        value_count=extent["total"],
        min_steps=min(extent["fewest_steps"], extent["most_steps"]),
        max_steps=extent["most_steps"],
    )
