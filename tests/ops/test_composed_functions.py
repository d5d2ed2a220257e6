"""Functions that are composed of ops run on whole chunks, and give what a loop gives."""

import numpy as np
import pytest
from conformance.make import example
from oracle import check_rules

import headrace as tf

RANDOM = np.random.default_rng(8)
VECTORS = [RANDOM.integers(0, 5, size, np.int32) for size in (4, 7, 2, 4, 9)]
MATRICES = [RANDOM.random((3, 3), np.float32) + np.eye(3, dtype=np.float32) for _ in range(4)]
LINES = [["a b c", "d"], ["", "é 水 f g", "h i"], ["j k l m"]]

OF_VECTORS = {
    "bincount": lambda x: tf.math.bincount(x, tf.cast(x, tf.float32), minlength=2),
    "top_k": lambda x: tuple(tf.math.top_k(x, 2)),
    "confusion_matrix": lambda x: tf.math.confusion_matrix(x, x[::-1], 5),
    "order": lambda x: (tf.math.is_non_decreasing(x), tf.math.invert_permutation(tf.argsort(x))),
    "dynamic_partition": lambda x: tf.dynamic_partition(x, x % 2, 2),
    "dynamic_stitch": lambda x: tf.dynamic_stitch([x, [5]], [x * 2, [1]]),
    "unravel_index": lambda x: tf.unravel_index(x[:2], [2, 3]),
    "scatter_max": lambda x: tf.tensor_scatter_nd_max(tf.ones([5], tf.int32), x[:, None], x),
    "smooth": lambda x: [
        each(tf.cast(x, tf.float32))
        for each in (tf.sinh, tf.math.softplus, tf.math.erf, tf.reduce_logsumexp, tf.nn.log_softmax)
    ],
    "format": lambda x: tf.strings.format("{} of {}", [x[0], x]),
    "segment_join": lambda x: tf.strings.unsorted_segment_join(tf.as_string(x), x % 2, 2, "+"),
    "ragged.range": lambda x: tf.ragged.range(x, 6, 2),
    "ragged.stack": lambda x: tf.ragged.stack([x, x[1:]]),
    "ragged partitions": lambda x: tf.ragged.stack_dynamic_partitions(x, x % 3, 3),
}
OF_ROWS = {
    "boolean_mask": lambda rows: tf.ragged.boolean_mask(rows, rows % 2 == 0),
    "boolean_mask of rows": lambda rows: tf.ragged.boolean_mask(rows, rows.row_lengths() > 2),
    "gather along rows": lambda rows: tf.gather(rows, [0, 0], axis=1),
    "gather by batch": lambda rows: tf.gather(rows, rows // 2, batch_dims=1),
    "variance": lambda rows: tf.math.reduce_variance(tf.cast(rows, tf.float32), 1),
    "merge_dims": lambda rows: tf.ragged.stack([rows, rows], 1).merge_dims(1, 2),
    "tile": lambda rows: tf.tile(rows, [2, 2]),
    "reverse": lambda rows: tf.reverse(rows, [1]),
}
OF_MATRICES = {
    "inverses": lambda x: (tf.linalg.inv(x), tf.linalg.det(x), tf.linalg.solve(x, x)),
    "diagonals": lambda x: (tf.linalg.diag(x), tf.linalg.trace(x), tf.linalg.band_part(x, 0, 1)),
    "cross": lambda x: tf.linalg.cross(x, x[::-1]),
    "reverse_sequence": lambda x: tf.reverse_sequence(x, tf.argmax(x, 1), 1),
    "in_top_k": lambda x: tf.math.in_top_k([0, 2, 1], x, 2),
}
OF_LINES = {
    "ngrams": lambda x: tf.strings.ngrams(tf.strings.split(x), [1, 3], "_", "#", 1, True),
    "ngrams of one": lambda x: tf.strings.ngrams(tf.strings.split(x[0]), 2),
    "offsets": lambda x: tf.strings.unicode_split_with_offsets(tf.strings.substr(x, 0, 4), "UTF-8"),
    "transcode": lambda x: tf.strings.unicode_transcode(x, "latin-1", "UTF-16-BE"),
}


@pytest.mark.parametrize("name", OF_VECTORS)
def test_of_vectors(name):
    assert check_rules(OF_VECTORS[name], VECTORS)


@pytest.mark.parametrize("name", OF_ROWS)
def test_of_ragged_tensors(name):
    assert check_rules(lambda lengths: OF_ROWS[name](tf.ragged.range(lengths + 1)), VECTORS)


@pytest.mark.parametrize("name", OF_MATRICES)
def test_of_matrices(name):
    assert check_rules(OF_MATRICES[name], MATRICES)


@pytest.mark.parametrize("name", OF_LINES)
def test_of_lines(name):
    assert check_rules(OF_LINES[name], LINES)


def test_a_ragged_index_cannot_reach_into_the_next_row():
    with pytest.raises(tf.errors.InvalidArgumentError, match="outside its row"):
        tf.gather(tf.ragged.constant([[1], [2, 3]]), [1], axis=1)


def test_offsets_pass_over_what_is_ignored():
    _, offsets = tf.strings.unicode_decode_with_offsets(b"a\xff\xfeb", "UTF-8", "ignore")
    assert offsets.numpy().tolist() == [0, 3]


def test_sparse_feature():
    def parse(record):
        return tf.io.parse_single_example(record, {"x": tf.io.SparseFeature("i", "v", tf.int64, 9)})

    assert check_rules(parse, [example({"i": ids, "v": ids * 2}) for ids in VECTORS])
    with pytest.raises(tf.errors.InvalidArgumentError, match="'i' and 'v' differ in length"):
        parse(example({"i": [1, 2], "v": [3]}))


def test_matching_files(tmp_path):
    for name in ("a1", "a2", "b1"):
        (tmp_path / name).touch()
    found = check_rules(tf.io.matching_files, [f"{tmp_path}/{start}*" for start in "abac"])
    assert [len(names) for (names,) in found] == [2, 1, 2, 0]
