"""Why a row that a spreadsheet saved does not parse, and what to do about it."""

from __future__ import annotations

import codecs
import re

from headrace.records.csv import DELIMITERS, outside_quotes

_DIGITS_AROUND_COMMA = rb"[-+]?[\d.]*\d,\d[\d,.]*"
_COMMA_ADVICE = (
    "Its numbers have decimal commas or thousands separators: read those columns as strings, and "
    "use strings.regex_replace before strings.to_number."
)


def for_row(line: bytes, delimiter: bytes, columns: int, bad_number: bytes) -> str:
    """Advice on a row that should have `columns` fields, or "" if the cause is not a known one."""
    if line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" + delimiter in line:
        return "It looks like UTF-16: give the dataset that reads the file encoding='utf-16'."
    if line.startswith(codecs.BOM_UTF8):
        return "It starts with a byte-order mark, which TextLineDataset would drop."
    if not line.strip():
        return "It is blank: filter out blank lines first."
    if declared := re.fullmatch(rb'"?sep=(.)"?\s*', line, re.IGNORECASE):
        return (
            "This is the line in which a spreadsheet declares its delimiter: skip it, and set "
            f"field_delim={declared[1].decode('latin-1')!r}."
        )
    if other := _other_delimiter(line, delimiter, columns):
        commas = any(re.fullmatch(_DIGITS_AROUND_COMMA, field) for field in line.split(other))
        advice = f"Its fields seem to be separated by {other.decode()!r}: set field_delim to that."
        return f"{advice} {_COMMA_ADVICE}" if commas else advice
    if line.endswith(b"\r"):
        return "It ends in the CR of a Windows line end: use strings.strip first."
    if line.count(b'"') % 2:
        return (
            "A quote is not closed. If quotes are plain characters here, set "
            "use_quote_delim=False. A field can run on in the next line only with CsvDataset."
        )
    return _for_number(line, delimiter, bad_number.strip()) if bad_number else ""


def _other_delimiter(line: bytes, delimiter: bytes, columns: int) -> bytes | None:
    unquoted = outside_quotes(line)
    too_few = unquoted.count(delimiter) < columns - 1
    # Where semicolons part the fields, decimal commas can pass for enough delimiters.
    suspects = [each for each in DELIMITERS if each != delimiter and (too_few or each == b";")]
    return next((each for each in suspects if unquoted.count(each) >= max(columns - 1, 1)), None)


def _for_number(line: bytes, delimiter: bytes, field: bytes) -> str:
    if re.fullmatch(_DIGITS_AROUND_COMMA, field):
        return _COMMA_ADVICE
    if re.fullmatch(rb"[-+]?\d*\.\d+([eE][-+]?\d+)?", field):
        return "For a column with fractions, give a float as the default."
    if re.fullmatch(rb"#.*|n/?a|nan|null|none|[-?]", field, re.IGNORECASE):
        return f"If this marks a missing value, set na_value={field.decode('latin-1')!r}."
    if not any(re.fullmatch(rb'[-+\d.,"\s]+', each) for each in line.split(delimiter)):
        return (
            "It looks like a header: pass header=True to CsvDataset, or skip(1) a file's lines. "
            "Either way it must be the file's first row, with no title above it."
        )
    return ""
