"""One record as data that JSON can hold."""

from __future__ import annotations

import base64
import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from headrace.records.examples import ExampleParser
from headrace.tools.contents import Content, content_of, requests_for, survey_of
from headrace.values.arrays import Value
from headrace.values.strings import Strings

_MOST_ITEMS = 8
_MOST_CHARACTERS = 80
_MIXED = "<the steps differ in kind>"


def shown_record(record: Strings, full: bool) -> dict[str, Any]:
    """A list of values under each feature's name, or `{"record": ...}` for other data.

    `record` is a vector of one. A feature list is a list of lists, and a Feature with no kind None.
    """
    survey = survey_of(record)
    if survey.others:
        return {"record": shown_bytes(record.item(), full)}
    parser = ExampleParser(requests_for(survey), sequences=survey.sequence_examples > 0)
    parsed, context = parser.parse(record), survey.features
    shown: dict[str, Any] = dict.fromkeys(context)
    lists: dict[str, Any] = {
        name: _shortened([_MIXED if facts.dtypes else None] * facts.max_steps, lambda s: s, full)
        for name, facts in survey.feature_lists.items()
    }
    for request, values, splits in zip(
        parser.requests, parsed.values, parsed.step_splits, strict=True
    ):
        if splits is None:
            shown[str(request.name)] = _shown_values(values, full)
        else:
            steps = [values[start:stop] for start, stop in pairwise(splits)]
            lists[str(request.name)] = _shortened(steps, lambda s: _shown_values(s, full), full)
    return shown | {f"feature_lists/{n}" if n in context else n: lists[n] for n in lists}


def shown_bytes(data: bytes, full: bool = False) -> Any:
    """Text as itself, and other bytes as a description or, in full, as `{"base64": ...}`."""
    content = content_of(data)
    if content is not Content.TEXT:
        return {"base64": base64.b64encode(data).decode()} if full else _described(data, content)
    text = data.decode()
    if full or len(text) <= _MOST_CHARACTERS:
        return text
    return f"{text[:_MOST_CHARACTERS]}... ({len(data)} bytes)"


def shown_number(number: Any) -> int | float | str:
    """A NumPy number in its fewest digits. JSON has no NaN or infinity, so those become text."""
    if number.dtype.kind != "f":
        return int(number)
    return float(str(number)) if math.isfinite(number) else str(number)


def _described(data: bytes, content: Content) -> str:
    start = f": {data[:8].hex(' ')}{' ...' * (len(data) > 8)}" if content is Content.RAW else ""
    return f"<{content}, {len(data)} bytes{start}>"


def _shown_values(values: Value, full: bool) -> list[Any]:
    if isinstance(values, Strings):
        return _shortened(values.to_bytes(), lambda data: shown_bytes(data, full), full)
    return _shortened(values, shown_number, full)


def _shortened(items: Sequence[Any], show: Callable[[Any], Any], full: bool) -> list[Any]:
    if full or len(items) <= _MOST_ITEMS:
        return [show(item) for item in items]
    return [*map(show, items[:_MOST_ITEMS]), f"... ({len(items)} in all)"]
