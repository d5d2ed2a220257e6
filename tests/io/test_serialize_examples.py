import numpy as np
import pytest

import headrace as tf
from headrace.records.examples import ExampleParser, FeatureColumn, Request, encode_examples


def by_protobuf(**lists):
    """Each keyword is a feature's name, with its kind and values."""
    features = {name: {f"{kind}_list": {"value": values}} for name, (kind, values) in lists.items()}
    return tf.train.Example(features={"feature": features}).SerializeToString(deterministic=True)


def serialized(**columns):
    return tf.io.serialize_examples(columns).numpy().tolist()


def test_the_bytes_are_those_of_protobuf():
    rng = np.random.default_rng(0)

    def row(kind):
        count = rng.choice([0, 1, 1, 2, 40])
        if kind == "bytes":
            return [rng.bytes(size) for size in rng.choice([0, 3, 4, 130, 17_000], count)]
        wide = rng.integers(-(2**63), 2**63, count)
        return rng.random(count) if kind == "float" else wide >> rng.integers(0, 64, count)

    names = ["id_1", "id_10", "a", "", "größe", "Z", "s" * 16, "s" * 17, "k" * 200]
    kinds = {name: ["bytes", "float", "int64"][at % 3] for at, name in enumerate(names)}
    columns = {name: [row(kind) for _ in range(60)] for name, kind in kinds.items()}
    for name in ["i", "i" * 16, "i" * 17]:
        kinds[name], columns[name] = "int64", np.int64(-(2**63) + 1) >> np.arange(60)[:, None]
        columns[name][::2] *= -1
    kinds["f"], columns["f"] = "float", rng.random((60, 1))
    assert serialized(**columns) == [
        by_protobuf(**{name: (kind, columns[name][at]) for name, kind in kinds.items()})
        for at in range(60)
    ]


@pytest.mark.parametrize(
    ("column", "kind", "rows"),
    [
        (np.array([True, False]), "int64", [[1], [0]]),
        (np.uint64([2**63 - 1]), "int64", [[2**63 - 1]]),
        (np.arange(8, dtype=np.int8).reshape(2, 2, 2).T, "int64", [[0, 4, 2, 6], [1, 5, 3, 7]]),
        (np.array([1, 2], ">i4"), "int64", [[1], [2]]),
        (np.zeros((2, 0), np.float16), "float", [[], []]),
        (np.zeros(0), "float", []),
        (np.array(["é", "b"]), "bytes", [["é".encode()], [b"b"]]),
        (np.array([[b"a\0"], [b""]], object), "bytes", [[b"a\0"], [b""]]),
        (np.array([np.int64([1]), np.int64([2, 3])], object), "int64", [[1], [2, 3]]),
        ([b"a\0", "b"], "bytes", [[b"a\0"], [b"b"]]),
        ([1, 2.5, np.inf], "float", [[1], [2.5], [np.inf]]),
        ([[], [2**40, 1]], "int64", [[], [2**40, 1]]),
        ([[[1, 2]], [[3, 4], [5, 6]]], "int64", [[1, 2], [3, 4, 5, 6]]),
        (tf.constant([[b"a", b"b"]]), "bytes", [[b"a", b"b"]]),
        (tf.RaggedTensor.from_row_lengths([[1, 2], [3, 4]], [0, 2]), "int64", [[], [1, 2, 3, 4]]),
        (
            tf.RaggedTensor.from_nested_row_lengths([1.0, 2.0, 3.0], [[2, 1], [1, 1, 1]]),
            "float",
            [[1, 2], [3]],
        ),
    ],
)
def test_each_sort_of_column(column, kind, rows):
    assert serialized(x=column) == [by_protobuf(x=(kind, row)) for row in rows]


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (np.uint64([2**63]), "too large for int64"),
        ([2**63], "too large for int64"),
        ([[2**63, -1]], "do not all fit in int64"),
        ([1e300], "too large for float32"),
        (np.complex64([1]), "complex64"),
        ([[]], "do not tell their kind"),
        ([None], "None"),
        ([[1], 2], "some rows are lists"),
        (b"one", "a single one"),
        ([1, 2], "has 2 rows, but column 'first' has 1"),
    ],
)
def test_what_cannot_be_stored_is_refused(column, message):
    with pytest.raises((TypeError, ValueError), match=f"column 'x'.*{message}"):
        serialized(first=[0], x=column)


def test_absent_and_empty_rows_survive_a_round_trip():
    column = FeatureColumn(np.arange(5), np.array([1, 3, 4, 4]), np.array([True, False, True]))
    parsed = ExampleParser([Request("x", tf.int64)]).parse(encode_examples({"x": column}))
    assert parsed.values[0].tolist() == [1, 2]
    assert parsed.splits[0].tolist() == [0, 2, 2, 2]
    assert parsed.present.ravel().tolist() == [True, False, True]


@pytest.mark.parametrize("splits", [[0, 6], [-1, 2], [0, 3, 2]])
def test_splits_are_checked(splits):
    with pytest.raises(ValueError, match="splits"):
        encode_examples({"x": FeatureColumn(np.arange(5), np.array(splits))})
