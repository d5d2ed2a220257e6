"""`nest` on composite tensors and classes, checks of shapes, `SparseFeature` and file patterns."""

import dataclasses

import numpy as np
from conformance import make
from conformance.answers import error_names
from conformance.cases.sparse_and_ragged import NESTED, matrix


@dataclasses.dataclass
class Masked:
    name: str
    value: object

    def __tf_flatten__(self):
        return (self.name,), (self.value,)

    @classmethod
    def __tf_unflatten__(cls, metadata, components):
        return cls(*metadata, *components)


@dataclasses.dataclass
class Plain:
    value: object


def case_expand_composites(tf, tmp):
    structure = {"r": tf.ragged.constant(NESTED), "s": (matrix(tf), 1)}
    flat = tf.nest.flatten(structure, expand_composites=True)
    arrays = [np.asarray(leaf) for leaf in flat]
    same = tf.nest.assert_same_structure
    return [
        flat,
        tf.nest.pack_sequence_as(structure, flat, expand_composites=True),
        tf.nest.pack_sequence_as(structure, arrays, expand_composites=True)["r"].to_list(),
        tf.nest.map_structure(tf.identity, structure, expand_composites=True),
        len(tf.nest.flatten(structure)),
        [each.dtype.name for each in tf.nest.flatten(tf.RaggedTensorSpec([2, None]), True)],
        error_names(
            lambda: same(matrix(tf), 1),
            lambda: same(matrix(tf), 1, expand_composites=True),
            lambda: same(matrix(tf), matrix(tf), expand_composites=True),
        ),
    ]


def case_classes_that_flatten_themselves(tf, tmp):
    dataset = tf.data.Dataset.from_tensor_slices(Masked("ids", [1, 2, 3]))
    doubled = dataset.map(lambda each: Masked(each.name + "!", each.value * 2)).batch(2)
    return [
        [[each.name, each.value] for each in doubled],
        tf.nest.map_structure(str, [Masked("a", (1, 2))])[0].value,
        [tf.nest.is_nested(Plain(1)), len(tf.nest.flatten([Plain([1, 2])]))],
    ]


def case_assert_shapes(tf, tmp):
    x, y, check = tf.ones([2, 3]), tf.ones([3]), tf.debugging.assert_shapes
    specs = [
        [(x, ("N", "M")), (y, ("M",)), (1.0, ())],
        [(x, ("N", "M")), (y, ("N",))],
        [(x, (..., 3)), (y, "*M"), (x, (None, "M")), (x, ".3"), (x, None)],
        [(x, (2,))],
        [(x, (2, tf.constant(4)))],
        [(1.0, (1,)), (1.0, ("*", "K"))],
        [(x, ("N", ...))],
        [(y, (..., "A", "B"))],
    ]
    return error_names(*[lambda spec=spec: check(spec) for spec in specs])


def case_assert_shapes_when_it_runs(tf, tmp):
    def checked(size):
        ids = tf.range(size)
        tf.debugging.assert_shapes([(ids, ("N",)), (tf.ones([2, 5]), ("N", 5))], message="ids")
        return ids

    sizes = tf.data.Dataset.from_tensor_slices([2, 3]).map(checked)
    return list(sizes.take(1)), error_names(lambda: list(sizes))


def case_other_assertions(tf, tmp):
    debugging, x = tf.debugging, tf.ones([2])
    return error_names(
        lambda: debugging.assert_type(x, tf.float32),
        lambda: debugging.assert_type(matrix(tf), tf.int64),
        lambda: debugging.assert_integer(x),
        lambda: debugging.assert_scalar(x),
        lambda: debugging.assert_rank_in(x, [0, 1]),
        lambda: debugging.assert_rank_in(x, [0, 2]),
        lambda: debugging.assert_near(x, x + 1e-7),
        lambda: debugging.assert_near(x, x + 0.1, atol=0.01),
        lambda: debugging.assert_same_float_dtype([x, tf.ones([], tf.float64)]),
        lambda: debugging.assert_proper_iterable("ab"),
        lambda: tf.compat.v1.assert_near(x, x + 1, None, None, ["far"]),
    )


def case_sparse_feature(tf, tmp):
    records = [
        make.example({"row": [3, 0], "column": [1, 2], "value": [0.5, 2.0]}),
        make.example({}),
        make.example({"row": [1], "column": [0], "value": [4.0]}),
    ]
    spec = {
        "vector": tf.io.SparseFeature("row", "value", tf.float32, 4),
        "as is": tf.io.SparseFeature("row", "value", tf.float32, 4, True),
        "matrix": tf.io.SparseFeature(["row", "column"], "value", tf.float32, [4, 3]),
        "row": tf.io.VarLenFeature(tf.int64),
    }
    batch = tf.io.parse_example(records, spec)
    return batch, list(batch), tf.io.parse_single_example(records[0], spec)


def case_matching_files(tf, tmp):
    for name in ("b.png", "a.png", "c.txt"):
        make.file(tmp / name, b"")
    return [tf.io.matching_files(each) for each in ("./*.png", ["./*.txt", "./a*"], "./none*")]
