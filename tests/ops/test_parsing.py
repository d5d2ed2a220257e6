import pickle
import subprocess
import sys

import numpy as np
import pytest
from conformance import make
from conformance.cases.parse_example import proto
from conformance.cases.parsing_more import DIVIDED, as_steps, partitioned
from oracle import check_rules

import headrace as tf
from headrace.graph.specs import Layout
from headrace.graph.tracing import trace
from headrace.values.strings import Strings

ROWS = [{"i": [1, 2], "s": b"a", "x": [0.5]}, {}, {"i": [3, 4, 5, 6], "s": [b"b", b"cd"]}, {}]
EXAMPLES = [make.example(row) for row in ROWS]
SEQUENCES = [
    make.sequence_example(ROWS[0], {"pairs": [[1, 2], [3, 4]], "words": [[b"a", b"b"], None]}),
    make.sequence_example({}, {"pairs": []}),
    make.sequence_example(ROWS[2], {"pairs": [[5, 6]], "words": [b"c"]}),
    make.sequence_example({}, {"pairs": [[7, 8]] * 3}),
]
CONTEXT = {
    "x": tf.io.FixedLenFeature([], tf.float32, -1.0),
    "absent": tf.io.FixedLenFeature([2], tf.string, ["no", "ne"]),
    "s": tf.io.VarLenFeature(tf.string),
    "i": tf.io.RaggedFeature(tf.int64),
}
FEATURES = CONTEXT | {"i": tf.io.FixedLenSequenceFeature([2], tf.int64, True, -1)}
LISTS = {
    "pairs": tf.io.FixedLenSequenceFeature([2], tf.int64),
    "words": tf.io.VarLenFeature(tf.string),
    "ragged": tf.io.RaggedFeature(tf.string, "words"),
}


def groupings(records):
    """Elements that are single records, equal batches, and unequal batches."""
    return [records, [records[:2], records[2:]], [records[:1], records[1:]]]


@pytest.mark.parametrize("features", [FEATURES, CONTEXT])
@pytest.mark.parametrize("elements", groupings(EXAMPLES))
def test_examples_have_a_rule(elements, features):
    # Batches that are padded to different widths share no array.
    loops = [] if elements is EXAMPLES else ["RaggedToDense"]
    assert check_rules(lambda x: tf.io.parse_example(x, features), elements, loops=loops)


@pytest.mark.parametrize("elements", groupings(SEQUENCES))
def test_sequence_examples_have_a_rule(elements):
    loops = [] if elements is SEQUENCES else ["RaggedToDense"]
    assert check_rules(
        lambda x: tf.io.parse_sequence_example(x, CONTEXT, LISTS), elements, loops=loops
    )


@pytest.mark.parametrize("elements", groupings([*map(make.example, DIVIDED), b"", b""]))
def test_partitions_have_a_rule(elements):
    assert check_rules(lambda x: tf.io.parse_example(x, partitioned(tf)), elements)


@pytest.mark.parametrize("elements", groupings([as_steps(DIVIDED[n:]) for n in (0, 2, 1, 0)]))
def test_partitions_of_feature_lists_have_a_rule(elements):
    assert check_rules(lambda x: tf.io.parse_sequence_example(x, None, partitioned(tf)), elements)


@pytest.mark.parametrize(
    ("form", "numbers"),
    [
        ("RowLengths", [1]),
        ("RowLengths", [3, -1]),
        ("RowSplits", [1, 2]),
        ("RowSplits", [0, 2, 1, 2]),
        ("RowStarts", [1]),
        ("RowLimits", [3]),
        ("RowLimits", np.int64([])),
        ("ValueRowIds", [1, 0]),
        ("ValueRowIds", [0, 2**62]),
    ],
)
def test_a_partition_must_fit_its_record_even_without_validate(form, numbers):
    partition = getattr(tf.io.RaggedFeature, form)("n")
    features = {"x": tf.io.RaggedFeature(tf.int64, partitions=[partition])}
    with pytest.raises(tf.errors.InvalidArgumentError, match=f"{form} of feature 'x' do not fit"):
        tf.io.parse_example([b"", make.example({"x": [1, 2], "n": numbers})], features)


def test_values_and_partitions_must_agree_on_steps():
    partition = tf.io.RaggedFeature.RowLengths("n")
    features = {"x": tf.io.RaggedFeature(tf.int64, partitions=[partition])}
    records = [make.sequence_example({}, {name: [[1]]}) for name in "xn"]
    with pytest.raises(tf.errors.InvalidArgumentError, match="differ in their steps"):
        tf.io.parse_sequence_example(records, None, features)


def test_a_bad_record_fails_its_chunk():
    records = [*EXAMPLES, make.example({"x": [1]})]
    assert check_rules(lambda x: tf.io.parse_single_example(x, FEATURES), records) is None


def test_a_default_may_differ_between_elements():
    def parse(record, default):
        return tf.io.parse_single_example(
            record, {"x": tf.io.FixedLenFeature([], "float", default)}
        )

    found = check_rules(parse, EXAMPLES, [1.0, 2.0, 3.0, 4.0], loops=["ParseFeatures"])
    assert np.ravel(found).tolist() == [0.5, 2, 3, 4]


def test_names_label_errors():
    features = {"x": tf.io.FixedLenFeature([], tf.float32)}
    assert check_rules(lambda x, n: tf.io.parse_example(x, FEATURES, n), EXAMPLES, list("abcd"))
    with pytest.raises(tf.errors.InvalidArgumentError, match="second: feature 'x' is required"):
        tf.io.parse_example(EXAMPLES[:2], features, ["first", "second"])


def test_a_traced_parser_pickles():
    layout = Layout((tf.TensorSpec([], tf.string),))
    traced = trace(lambda inputs: tf.io.parse_single_example(*inputs, FEATURES)["i"], layout)
    (rows,) = pickle.loads(pickle.dumps(traced.plan)).run([Strings.scalar(EXAMPLES[0])])
    assert rows.tolist() == [[1, 2]]


@pytest.mark.parametrize("dtype", [np.float16, np.int64, np.bool_, np.complex64, np.bytes_])
@pytest.mark.parametrize("shapes", [[(), ()], [(2, 3), (2, 3)], [(1, 2), (0, 2), (3, 2)]])
def test_tensors_round_trip_without_a_loop(dtype, shapes):
    values = [np.arange(1, np.prod(shape) + 1).reshape(shape).astype(dtype) for shape in shapes]
    found = check_rules(lambda x: tf.io.parse_tensor(tf.io.serialize_tensor(x), x.dtype), values)
    assert [each.tolist() for (each,) in found] == [value.tolist() for value in values]


@pytest.mark.parametrize("with_raw", [False, True])
def test_tensors_of_mixed_forms_and_ranks(with_raw):
    records = [proto(3, [2], b""), proto(3, [3], make.field(7, b"\1\2")), proto(3, [0, 2], b"")]
    records.append(proto(3, [], make.field(4, b"\5\0\0\0") if with_raw else b"\x38\5"))
    found = check_rules(lambda x: tf.io.parse_tensor(x, tf.int32), records)
    assert [each.tolist() for (each,) in found] == [[0, 0], [1, 2, 2], [], 5]


def test_messages_load_protobuf_on_first_use_and_pickle():
    example = tf.train.Example.FromString(EXAMPLES[0])
    program = (
        "import pickle, sys, headrace as tf; tf.train, tf.io;"
        "assert 'google.protobuf' not in sys.modules;"
        "assert pickle.load(sys.stdin.buffer).features.feature['i'].int64_list.value == [1, 2]"
    )
    subprocess.run([sys.executable, "-c", program], input=pickle.dumps(example), check=True)
