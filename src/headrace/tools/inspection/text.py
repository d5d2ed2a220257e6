"""A summary in words and a table. The web page uses the same."""

from __future__ import annotations

import json
from typing import Any

from headrace.tools.inspection.summary import Feature, Summary
from headrace.tools.wording import counted, printable, span

COLUMNS = ("feature", "kind", "present", "length", "values")

_WIDEST_SAMPLE = 32
_WIDEST_PADDING = 60


def overview(summary: Summary) -> dict[str, str]:
    """The facts about all records, under their labels."""
    sizes, files = summary.sizes.facts(), list(summary.files)
    lines = {
        "files": printable(files[0]) if len(files) == 1 else f"{len(files):,}",
        "compression": ", ".join(summary.compressions),
        "records": f"{summary.sizes.count:,}" + " (reading stopped there)" * summary.partial,
    }
    if summary.sizes.count:
        lines["record size"] = (
            f"{span(sizes['min'], sizes['max'])} bytes, mean {sizes['mean']:,.0f}, "
            f"total {summary.sizes.total:,.0f}"
        )
        kinds = summary.kinds
        lines["content"] = ", ".join(
            kind if len(kinds) == 1 else f"{kind} ({count:,})" for kind, count in kinds.items()
        )
    if summary.survey.others:
        lines["other records"] = _strings(summary.other_records.facts())
    return {label: line for label, line in lines.items() if line}


def cells(feature: Feature, summary: Summary) -> list[str]:
    """A feature's row of the table."""
    facts, total = feature.facts(), summary.sizes.count - summary.survey.others
    length = span(*facts["length"].values())
    if feature.is_list:
        steps = span(*facts["steps"].values())
        length = f"{steps} {'step' if steps == '1' else 'steps'} of {length}"
    present = "all" if facts["present"] == total else f"{facts['present']:,} of {total:,}"
    values = _numbers(facts) if "range" in facts else _strings(facts) if "bytes" in facts else ""
    return [printable(feature.name), facts["kind"], present, length, values]


def as_text(summary: Summary) -> str:
    """The whole report for a terminal."""
    lines = _aligned([[f"{label}:", line] for label, line in overview(summary).items()])
    if rows := [cells(feature, summary) for feature in summary.features()]:
        lines += ["", *_aligned([list(COLUMNS), *rows])]
    for dataset in summary.datasets:
        lines += ["", f"dataset: {printable(dataset['name'])}"]
        for table in dataset_tables(dataset):
            lines += ["", *_aligned(table)]
    return "\n".join(lines)


def dataset_tables(dataset: dict[str, Any]) -> list[list[list[str]]]:
    """The splits and the features of a TFDS dataset, each under a row of headings."""
    splits = [
        [name, f"{split['examples']:,}", f"{split['shards']:,}"]
        for name, split in dataset["splits"].items()
    ]
    features = [[name, *_declared(facts)] for name, facts in dataset["features"].items()]
    tables = [["split", "examples", "shards"], *splits], [["feature", "type", "holds"], *features]
    return [[list(map(printable, row)) for row in table] for table in tables if table[1:]]


def _declared(facts: dict[str, Any]) -> list[str]:
    tensor = " ".join(str(facts[key]) for key in ("dtype", "shape") if facts.get(key))
    classes = f"{facts['classes']:,} classes" if "classes" in facts else ""
    holds = ", ".join(filter(None, [tensor, classes, facts.get("encoding")]))
    return [" of ".join([*facts["within"], facts["type"]]), holds]


def _numbers(facts: dict[str, Any]) -> str:
    low, high, _ = facts["range"].values()
    parts = [] if low is None else [span(low, high)]
    if facts["not_finite"]:
        parts.append(f"{counted(facts['not_finite'], 'value')} NaN or infinite")
    return ", ".join(parts)


def _strings(facts: dict[str, Any]) -> str:
    low, high, _ = facts["bytes"].values()
    if low is None:
        return ""
    content = " or ".join(facts["looks_like"]) or "empty"
    if facts["tensor_dtypes"]:
        content += f" of {' or '.join(facts['tensor_dtypes'])}"
    line = f"{content}, {span(low, high)} {'byte' if high == 1 else 'bytes'}"
    for text in facts["samples"][:1]:
        start = text[:_WIDEST_SAMPLE] + "..." * (len(text) > _WIDEST_SAMPLE)
        line += f", such as {printable(json.dumps(start, ensure_ascii=False))}"
    return line


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [min(max(map(len, column)), _WIDEST_PADDING) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
