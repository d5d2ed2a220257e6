import base64
import gzip
import json
import zlib
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from conformance import make

import headrace as tf
from headrace.tools.contents import content_of
from headrace.tools.inspection.tallies import Numbers

SHAPES = Path(__file__).parents[2] / "examples" / "data" / "shapes.tfrecord.gz"
HOSTILE = '<script>alert("é")</script>\x1b[2J\n"""'


def lines_of(ran):
    return [json.loads(line) for line in ran.out.splitlines()]


def parsed_by_spec(headrace, *names):
    code, source, _ = headrace("inspect --spec", *names)
    assert code == 0
    module = {}
    exec(source, module)
    return list(module["dataset"])


def test_head_shortens_unless_full(headrace):
    features = {"n": range(20), "f": [0.1, np.nan], "b": [b"\xff\0", "é".encode() * 99], "x": None}
    make.tfrecord(Path("in"), [make.example(features)])
    assert lines_of(headrace("head in")) == [
        {
            "b": ["<raw, 2 bytes: ff 00>", "é" * 80 + "... (198 bytes)"],
            "f": [0.1, "nan"],
            "n": [*range(8), "... (20 in all)"],
            "x": None,
        }
    ]
    (full,) = lines_of(headrace("head in --full"))
    assert full["n"] == list(range(20))
    assert full["b"] == [{"base64": base64.b64encode(b"\xff\0").decode()}, "é" * 99]


def test_head_goes_across_files_and_stops_before_damage(headrace):
    make.tfrecord(Path("a"), [make.sequence_example({"n": [1]}, {"n": [[2], [3, 4]]})], "GZIP")
    Path("b").write_bytes(make.framed([b"words", b"", b"cut"])[:-1])
    expected = [{"n": [1], "feature_lists/n": [[2], [3, 4]]}, {"record": "words"}, {}]
    assert lines_of(ran := headrace("head a b -n 3")) == expected
    assert ran.code == 0
    assert lines_of(ran := headrace("head a b")) == expected
    assert ran.code == 1
    assert headrace("head a -n 0") == (0, "", "")


def test_inspect_tells_kinds_presence_lengths_and_ranges(headrace):
    first = make.example({"n": [2**62 + 1, -3], "f": [np.inf, 0.5], "mixed": [1], "s": b"hi"})
    make.tfrecord(Path("a"), [first, b"stray"], "ZLIB")
    make.tfrecord(Path("b"), [make.example({"n": [7], "mixed": b"x"})])
    facts = json.loads(headrace("inspect a b --json").out)
    assert [(file["compression"], file["records"]) for file in facts["files"]] == [
        ("zlib", 2),
        ("none", 1),
    ]
    assert (facts["records"], facts["kinds"]) == (3, {"Example": 2, "other": 1})
    n, f, s, mixed = (facts["features"][name] for name in ("n", "f", "s", "mixed"))
    assert (n["kind"], n["present"], n["length"]) == ("int64", 2, {"min": 1, "max": 2})
    assert (n["range"]["min"], n["range"]["max"]) == (-3, 2**62 + 1)
    assert (f["range"]["max"], f["not_finite"]) == (0.5, 1)
    assert (s["looks_like"], s["samples"], mixed["kind"]) == (["text"], ["hi"], "bytes or int64")
    text = headrace("inspect a b").out
    assert "Example (2), other (1)" in text
    assert "1 of 2" in text


def test_inspect_reports_on_the_intact_part(headrace):
    Path("in").write_bytes(make.framed([make.example({"n": [1]})] * 3)[:-1])
    code, out, err = headrace("inspect in --json")
    assert (code, json.loads(out)["records"], len(json.loads(out)["damage"])) == (1, 2, 1)
    assert "record 2" in err
    assert json.loads(headrace("inspect in --json -n 1").out)["partial"]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ("水車\n".encode(), "text"),
        (b"x^ starts like zlib", "text"),
        (b"\xff\xd8\xff\xe0", "JPEG"),
        (tf.io.serialize_tensor([1.5]).numpy(), "serialized tensor"),
        (zlib.compress(make.noise(0, 5000).tobytes()), "compressed (zlib)"),
        (gzip.compress(b""), "compressed (gzip)"),
        (make.example({"n": [1]}), "Example"),
        (make.field(3, bytes(20)), "protobuf message"),
        (np.arange(9.0).tobytes(), "raw"),
        (b"x\x01", "raw"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_bytes_look_like(data, expected):
    assert content_of(data) == expected


def test_a_histogram_stands_for_the_whole_stream():
    numbers = Numbers()
    for value in (0, 1, 1, 3):
        for _ in range(10):
            numbers.add(np.full(5000, value))
    counts = np.array(numbers.histogram())
    np.testing.assert_allclose(counts / counts.sum(), [0.25, 0.5, 0, 0.25], atol=0.03)
    assert counts.sum() < 10_000


def test_the_spec_parses_the_sample(headrace):
    elements = parsed_by_spec(headrace, SHAPES)
    assert (len(elements), elements[0]["centre"].shape) == (40, [2])
    assert tf.io.decode_png(elements[0]["image"]).shape == [32, 32, 3]


def test_the_spec_parses_uneven_records_with_any_names(headrace):
    records = [
        {HOSTILE: [1], "mixed": [1], "none": None, "v": [1.0]},
        {"mixed": b"", "v": [1.0, 2]},
    ]
    name = make.tfrecord(Path("it's \\ odd"), map(make.example, records))
    first, second = parsed_by_spec(headrace, name)
    assert first[HOSTILE].values.numpy().tolist() == [1]
    assert second["v"].values.numpy().tolist() == [1, 2]


def test_the_spec_parses_sequence_examples(headrace):
    lists = [{"even": [[1, 2]], "uneven": [[1], [2, 3]]}, {"uneven": []}]
    make.tfrecord(Path("in"), [make.sequence_example({}, each) for each in lists])
    assert [steps["even"].shape for _, steps in parsed_by_spec(headrace, "in")] == [[1, 2], [0, 2]]


def test_there_is_no_spec_for_other_records(headrace):
    make.tfrecord(Path("in"), [b"words"])
    code, out, err = headrace("inspect in --spec")
    assert (code, out) == (1, "")
    assert "no parser fits" in err


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.text = [], [], ""
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.sources += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_page_has_its_charts_and_images_inside(headrace):
    assert headrace("inspect --html page.html", SHAPES).code == 0
    page = Page("page.html")
    assert (page.tags.count("svg"), len(page.sources)) == (7, 8)
    assert all(source.startswith("data:image/png;base64,") for source in page.sources)


def test_text_from_the_data_stays_text(headrace):
    features = {HOSTILE: [b"<b>one", b"<i>two"], "broken": b"\x89PNG\r\n\x1a\n\0"}
    name = make.tfrecord(Path("<u>"), [make.example(features), b"<s>"])
    outputs = [headrace("inspect --html page.html", name).out, headrace("head", name).out]
    page = Page("page.html")
    assert not {"script", "b", "i", "u", "s"} & set(page.tags)
    assert all(text in page.text for text in ['<script>alert("é")', "<i>two", "(damaged"])
    assert not any("\x1b" in output for output in outputs)


def test_one_long_name_does_not_widen_the_other_rows(headrace):
    make.tfrecord(Path("in"), [make.sequence_example({"n" * 500: [1]}, {"list": [[1, 2]]})])
    *_, long, short = headrace("inspect in").out.splitlines()
    assert long.startswith("n" * 500)
    assert len(short) < 100
    assert "1 step of 2" in short
