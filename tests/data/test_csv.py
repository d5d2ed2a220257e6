"""CSV files as people save them read like clean ones, or the message names the cause."""

import csv
import gzip
import io

import pytest
from hypothesis import given, settings, strategies
from resuming import outcomes
from sharing import shares, together

import headrace as tf
from headrace.data.experimental import CsvDataset, make_csv_dataset
from headrace.records.csv import CsvFormat

CLEAN = 'town,rain\nKöln,1.5\n"Ash, ""Old""",2\n'
ROWS = [("Köln".encode(), 1.5), (b'Ash, "Old"', 2.0)]


def saved(tmp_path, content):
    path = tmp_path / "rain.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def by_rows(path, **options):
    return list(
        CsvDataset(path, [tf.string, tf.float32], header=True, **options).as_numpy_iterator()
    )


def by_batches(path, **options):
    batches = make_csv_dataset(path, 1, num_epochs=1, shuffle=False, **options)
    return [(each["town"][0], each["rain"][0]) for each in batches.as_numpy_iterator()]


@pytest.mark.parametrize("read", [by_rows, by_batches])
@pytest.mark.parametrize(
    ("content", "options"),
    [
        (CLEAN.replace("\n", "\r\n"), {}),
        (CLEAN.replace("\n", "\r"), {}),
        (CLEAN.rstrip(), {}),
        (CLEAN.encode("utf-8-sig"), {}),
        ("\n" + CLEAN.replace("\n", "\r\r\n") + "\n\n", {}),
        ("sep=,\r\n" + CLEAN, {}),
        (gzip.compress(CLEAN.encode()), {}),
        (CLEAN.encode("utf-16"), {"encoding": "utf-16"}),
    ],
)
def test_reads_like_a_clean_one(tmp_path, read, content, options):
    assert read(saved(tmp_path, content), **options) == ROWS


@pytest.mark.parametrize("read", [by_rows, by_batches])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.encode("utf-16"), 'encoding="utf-16"'),
        ("town;rain\nAsh;1,5\n", "field_delim"),
        ('town;"rain, mm"\nAsh;1,5\n', "field_delim=';'"),
        ("Rain in May\n" + CLEAN, "title"),
        ("sep=;\ntown;rain\nAsh;1\n", "field_delim=';'"),
        (CLEAN + '"Elm,3\nOak,4\n', "record 2 at byte offset 37.*no closing quote"),
        (CLEAN + "Elm\n", "record 2 .*expected 2 fields, but found 1"),
        (gzip.compress(CLEAN.encode())[:-9], "cut short|ends"),
        (b"PK\3\4" + bytes(99), "[Zz][Ii][Pp]"),
    ],
)
def test_the_message_names_the_file_and_the_cause(tmp_path, read, content, cause):
    with pytest.raises(
        (tf.errors.OpError, ValueError),
        match=rf"rain\.csv.*({cause})",
    ):
        read(saved(tmp_path, content))


def test_decimal_commas_below_a_comma_in_a_name_are_no_delimiters(tmp_path):
    with pytest.raises(ValueError, match="field_delim=';'"):
        by_batches(saved(tmp_path, "town;rain, mm\nAsh;1,5\n"))
    batches = make_csv_dataset(saved(tmp_path, '"a;b"\nx\n'), 1)
    assert list(batches.element_spec) == ["a;b"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_bad_rows_are_named_by_their_lines(tmp_path, end):
    lines = ["town,rain", '"Ash', 'Green",1', "", "Elm,wet", "Oak,2", "Yew"]
    path = saved(tmp_path, end.join(lines))
    _, first, _, second = outcomes(CsvDataset(path, ["", 0], header=True).as_numpy_iterator())
    assert "(line 5)" in first
    assert "(line 7)" in second


@pytest.mark.parametrize("title", ["Rain\n", "Rain,,\n"])
def test_a_title_above_the_header_is_named(tmp_path, title):
    with pytest.raises(ValueError, match=r"rain\.csv.*title"):
        by_batches(saved(tmp_path, title + CLEAN))


def test_it_is_split_between_consumers(tmp_path):
    paths = [tmp_path / "plain.csv", tmp_path / "packed.csv"]
    text = "id,note\n" + "".join(f'{n},"two\nlines"\n' for n in range(30))
    paths[0].write_text(text)
    paths[1].write_bytes(gzip.compress(text.encode()))
    parts = shares(lambda: CsvDataset(paths, [0, ""], header=True))
    assert together(parts) == together([[[n, b"two\nlines"] for n in range(30)]] * 2)
    batches = shares(lambda: make_csv_dataset(f"{tmp_path}/*.csv", 4, num_epochs=1))
    found = [n for part in batches for batch in part for n in batch["id"]]
    assert sorted(found) == sorted([*range(30)] * 2)


def test_a_quote_that_never_closes_is_refused_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(tf.limits, "max_record_bytes", 1000)
    with pytest.raises(tf.errors.ResourceExhaustedError, match="never closed"):
        by_rows(saved(tmp_path, CLEAN + '"Elm' + ",3\n" * 100_000))


FIELDS = strategies.text('a,"\r\n ', max_size=5)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(strategies.lists(strategies.tuples(FIELDS, FIELDS), max_size=6), strategies.integers(0, 40))
def test_it_reads_what_python_writes(tmp_path_factory, rows, lead):
    """The first row is so long that the others straddle the end of the first read."""
    rows = [("x" * (65_500 + lead), ""), *rows]
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    path = saved(tmp_path_factory.mktemp("csv"), text.getvalue())
    with CsvFormat.of().open(str(path)) as file:
        found = [
            row for block in iter(lambda: file.read(9, 1), None) for row in block.records.to_bytes()
        ]
    fields = tf.io.decode_csv(found, ["", ""])
    assert [
        tuple(map(bytes.decode, row)) for row in zip(*map(tf.Tensor.numpy, fields), strict=True)
    ] == rows


def long_table(tmp_path):
    return saved(tmp_path, "n,note\n" + "".join(f'{n},"a\n{n},b"\n\n' for n in range(40)))


def test_it_resumes(tmp_path):
    path = long_table(tmp_path)

    def batches():
        options = {"num_epochs": 2, "shuffle_buffer_size": 9, "shuffle_seed": 1}
        return make_csv_dataset(path, 7, **options).map(lambda row: row["n"]).as_numpy_iterator()

    first, states, seen = batches(), [], []
    for batch in first:
        seen.append(batch.tolist())
        states.append(first.state_dict())
    assert sorted(n for batch in seen for n in batch) == sorted([*range(40)] * 2)
    for taken, state in enumerate(states, 1):
        second = batches()
        second.load_state_dict(state)
        assert [batch.tolist() for batch in second] == seen[taken:]


def test_parts_of_a_file_start_at_rows(tmp_path):
    path, layout = str(long_table(tmp_path)), CsvFormat.of(header=True)
    parts = [layout.open(path, *part).read(99, 9999).records for part in layout.splits(path, 3)]
    assert [int(row.split(b",")[0]) for part in parts for row in part.to_bytes()] == list(range(40))
