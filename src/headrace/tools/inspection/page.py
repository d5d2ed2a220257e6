"""A summary as one web page that needs no other file. All text from the data is escaped."""

from __future__ import annotations

import base64
import io
import warnings
from html import escape

from headrace.tools.inspection.summary import Feature, Summary
from headrace.tools.inspection.tallies import Bytes, Numbers
from headrace.tools.inspection.text import COLUMNS, cells, dataset_tables, overview
from headrace.tools.wording import printable, span
from headrace.values.names import import_extra

_THUMBNAIL_SIZE = (96, 96)

_HEAD = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>headrace inspect</title>
<style>
:root { color-scheme: light dark; }
body { font: 14px/1.45 system-ui, sans-serif; margin: 1.5em auto; padding: 0 1.5em;
       max-width: 76em; }
h1 { font-size: 1.4em; }
header { display: flex; flex-wrap: wrap; gap: 0 4em; align-items: end; margin-bottom: 1.5em; }
dl { display: grid; grid-template-columns: auto auto; gap: .15em 1.5em; margin: 0; }
dd, figure { margin: 0; }
dt, th, figcaption, small { color: #77808c; }
table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; padding: .55em 1.2em .55em 0; border-bottom: 1px solid #8884; }
td:first-child { font-family: ui-monospace, monospace; font-weight: 600; overflow-wrap: anywhere;
                 min-width: 9em; }
svg { display: block; width: 220px; height: 40px; fill: #3b7dd8; border-bottom: 1px solid #888; }
figcaption { font-size: .8em; }
img { height: 48px; margin: .4em .3em 0 0; border-radius: 3px; vertical-align: top; }
</style>
</head>
<body>
<h1>What the records hold</h1>
"""


def as_page(summary: Summary) -> str:
    """The page's HTML."""
    facts = "".join(
        f"<dt>{label}</dt><dd>{escape(line)}</dd>" for label, line in overview(summary).items()
    )
    parts = [f"<header><dl>{facts}</dl>{_histogram(summary.sizes, 'record size: ')}</header>"]
    parts.append(_samples(summary.other_records))
    if rows := [_row(feature, summary) for feature in summary.features()]:
        heads = "".join(f"<th>{column}</th>" for column in (*COLUMNS, "distribution"))
        parts += [f"<table>\n<tr>{heads}</tr>", *rows, "</table>"]
    for dataset in summary.datasets:
        parts.append(f"<h2>{escape(printable(dataset['name']))}</h2>")
        parts += map(_table, dataset_tables(dataset))
    return _HEAD + "\n".join(parts) + "\n</body>\n</html>\n"


def _table(rows: list[list[str]]) -> str:
    tagged = [("td" if at else "th", row) for at, row in enumerate(rows)]
    lines = ["".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) for tag, row in tagged]
    return "<table>" + "\n".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


def _row(feature: Feature, summary: Summary) -> str:
    contents, tally = [escape(cell) for cell in cells(feature, summary)], feature.tally
    if isinstance(tally, Bytes):
        contents[-1] += _samples(tally)
        contents.append(_histogram(tally.sizes, "bytes: "))
    else:
        contents.append(_histogram(tally, "") if tally else "")
    return "<tr>" + "".join(f"<td>{content}</td>" for content in contents) + "</tr>"


def _histogram(numbers: Numbers, label: str) -> str:
    counts, facts = numbers.histogram(), numbers.facts()
    if len(counts) < 2:
        return ""
    heights = [count and max(100 * count // max(counts), 3) for count in counts]
    bars = "".join(
        f'<rect x="{at}" y="{100 - height}" width="0.9" height="{height}"/>'
        for at, height in enumerate(heights)
    )
    return (
        f'<figure><svg role="img" aria-label="histogram" viewBox="0 0 {len(counts)} 100" '
        f'preserveAspectRatio="none">{bars}</svg>'
        f"<figcaption>{label}{span(facts['min'], facts['max'])}</figcaption></figure>"
    )


def _samples(tally: Bytes) -> str:
    """Thumbnails, and the texts after the one that the table has already."""
    texts = [f"<br><small>{escape(printable(text))}</small>" for text in tally.shown[1:]]
    try:
        images = [_thumbnail(data) for data in tally.images]
    except ImportError as error:
        images = [f"<small>No thumbnails: {escape(str(error))}</small>"]
    return "".join(texts) + (f"<div>{''.join(images)}</div>" if images else "")


def _thumbnail(data: bytes) -> str:
    pillow, png = import_extra("PIL.Image", "image"), io.BytesIO()
    too_large = pillow.DecompressionBombWarning, pillow.DecompressionBombError
    try:
        with warnings.catch_warnings(action="error", category=too_large[0]):
            image = pillow.open(io.BytesIO(data), formats=("JPEG", "PNG", "GIF"))
        size = f"{image.width} by {image.height} pixels"
        image.thumbnail(_THUMBNAIL_SIZE)
        image.convert("RGBA").save(png, "PNG")
    except (OSError, SyntaxError, ValueError, *too_large):
        return "<small>(damaged or too large)</small> "
    source = "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
    return f'<img alt="{size}" title="{size}" src="{source}">'
