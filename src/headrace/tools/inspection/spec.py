"""A summary as the source code of a parser for those files."""

from __future__ import annotations

import json

from headrace import errors
from headrace.tools.contents import Content
from headrace.tools.inspection.summary import Feature, Summary
from headrace.tools.inspection.tallies import Bytes
from headrace.tools.wording import counted

_DECODERS = {
    Content.JPEG: "tf.io.decode_jpeg(x)",
    Content.PNG: "tf.io.decode_png(x)",
    Content.GIF: "tf.io.decode_image(x)",
    Content.GZIP: 'tf.io.decode_compressed(x, "GZIP")',
    Content.ZLIB: 'tf.io.decode_compressed(x, "ZLIB")',
    Content.ZSTD: 'tf.io.decode_compressed(x, "ZSTD")',
    Content.TENSOR: "tf.io.parse_tensor(x, tf.{dtype})",
    Content.RAW: "tf.io.decode_raw(x, dtype)",
}


def as_parser(summary: Summary) -> str:
    """A module that defines `parse` and `dataset`."""
    features, total = list(summary.features()), summary.sizes.count
    if others := summary.survey.others:
        raise errors.InvalidArgumentError(
            f"no parser fits: {others:,} of {counted(total, 'record')} are neither Examples nor "
            "SequenceExamples"
        )
    if not any(len(feature.found.dtypes) == 1 for feature in features):
        raise errors.InvalidArgumentError("no parser fits: the records have no usable features")
    tables = {"FEATURES": [each for each in features if not each.is_list]}
    call = "parse_single_example"
    if summary.survey.sequence_examples:
        tables["FEATURE_LISTS"] = [each for each in features if each.is_list]
        call = "parse_single_sequence_example"
    lines = [f"# Made from the first {counted(total, 'record')} only."] * summary.partial
    lines += ["import headrace as tf", "", "FILES = ["]
    lines += [*(f"    {_literal(path)}," for path in summary.files), "]"]
    for name, members in tables.items():
        lines += [f"{name} = {{", *(f"    {_entry(each, total)}" for each in members), "}"]
    lines += ["", "", "def parse(record):", f"    return tf.io.{call}(record, {', '.join(tables)})"]
    compression = ""
    if summary.compressions in (["gzip"], ["zlib"]):
        compression = f', compression_type="{summary.compressions[0].upper()}"'
    lines += ["", "", f"dataset = tf.data.TFRecordDataset(FILES{compression}).map(parse)"]
    return "\n".join(lines)


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False) if text.isprintable() else ascii(text)


def _entry(feature: Feature, total: int) -> str:
    name, found = _literal(feature.name), feature.found
    if len(found.dtypes) != 1:
        return f"# {name} is left out: its kind is {feature.facts()['kind']}."
    dtype, everywhere = f"tf.{found.dtypes[0].name}", found.present == total
    shape = [] if found.max_length == 1 else [found.max_length]
    if not found.min_length == found.max_length > 0 or not (everywhere or feature.is_list):
        spec = f"VarLenFeature({dtype})"
    elif feature.is_list:
        missing = "" if everywhere else ", allow_missing=True"
        spec = f"FixedLenSequenceFeature({shape}, {dtype}{missing})"
    else:
        spec = f"FixedLenFeature({shape}, {dtype})"
    notes = [] if everywhere else [f"in {found.present:,} of {counted(total, 'record')}"]
    if isinstance(feature.tally, Bytes):
        notes += _decoding_hints(feature.tally)
    return f"{name}: tf.io.{spec}," + (f"  # {'; '.join(notes)}" if notes else "")


def _decoding_hints(tally: Bytes) -> list[str]:
    dtype = min(tally.tensor_types, default="")
    return [
        f"{content}: {_DECODERS[content].format(dtype=dtype)}"
        for content, _ in tally.contents.most_common(1)
        if content in _DECODERS
    ]
