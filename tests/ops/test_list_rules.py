import numpy as np
import pytest
from oracle import check_rules

import headrace as tf
from headrace import ops
from headrace.rewriting import converted
from headrace.values.list_tables import Table

VECTORS = [np.arange(size, dtype=np.int32) * 3 + size for size in (3, 1, 4, 2, 5)]
GRIDS = [np.stack([vector, -vector], 1) for vector in VECTORS]
WORDS = [np.array([b"w%d" % n for n in vector], object) for vector in VECTORS]
SOME_EMPTY = [vector[1:] for vector in VECTORS]
INDICES = [2, 0, 3, 0, 1]


def listed(tensor):
    return ops.TensorListFromTensor.apply(tensor, shape_of(tensor))


def shape_of(tensor):
    return np.int32(tensor.shape[1:].as_list())


def stacked(items, like):
    return ops.TensorListStack.apply(items, -1, like.dtype)


def grown(items, at, item):
    return ops.TensorListSetItem.apply(items, at, item, resize_if_index_out_of_bounds=True)


def popped_and_grown(x, at):
    rest, last = ops.TensorListPopBack.apply(listed(x), -1, x.dtype)
    return stacked(grown(rest, at + 3, last), x), stacked(rest, x)


def old_versions(x, at):
    first = listed(x)
    second = ops.TensorListSetItem.apply(first, at, x[-1])
    third = ops.TensorListPushBack.apply(second, x[0])
    other = ops.TensorListPushBack.apply(second, x[at])
    return [stacked(items, x) for items in (third, first, other, second)]


def written_in_a_branch(x, at):
    before = ops.TensorListPushBack.apply(listed(x), x[0])
    after = tf.cond(at > 0, lambda: grown(before, at, x[-1]), lambda: before)
    either = tf.cond(at > 1, lambda: listed(x[::-1]), lambda: after)
    return [stacked(ops.TensorListPushBack.apply(each, x[at]), x) for each in (either, before)]


def scattered(x, at):
    indices = tf.range(len(x)) * 2 % 3 + at
    made = [
        ops.TensorListScatter.apply(x, indices, shape_of(x)),
        ops.TensorListScatterV2.apply(x, indices, shape_of(x), 9),
        ops.TensorListScatterIntoExistingList.apply(listed(x), x, indices),
    ]
    return [stacked(items, x) for items in made]


def split_and_joined(x, at):
    lengths = tf.cast([at, 0, len(x) - at], tf.int64)
    items = ops.TensorListSplit.apply(x, np.int32([-1, *shape_of(x)]), lengths)
    items = ops.TensorListPushBack.apply(items, x[:at])
    joined = ops.TensorListConcatV2.apply(items, -1, np.int64([]), x.dtype)
    return *ops.TensorListConcat.apply(items, x.dtype), *joined


USES = [
    lambda x, at: stacked(listed(x), x),
    lambda x, at: ops.TensorListGetItem.apply(listed(x), at, -1, x.dtype),
    lambda x, at: ops.TensorListGather.apply(listed(x), tf.range(at)[::-1], -1, x.dtype),
    lambda x, at: ops.TensorListLength.apply(listed(x)),
    lambda x, at: ops.TensorListElementShape.apply(listed(x), tf.int64),
    lambda x, at: stacked(ops.TensorListResize.apply(listed(x), at * 2), x),
    lambda x, at: stacked(grown(ops.TensorListReserve.apply(shape_of(x), at, x.dtype), 1, x[0]), x),
    lambda x, at: stacked(ops.TensorListConcatLists.apply(listed(x), listed(x[:at]), x.dtype), x),
    lambda x, at: stacked(tf.zeros_like(grown(listed(x), 7, x[at])), x),
    popped_and_grown,
    old_versions,
    written_in_a_branch,
    scattered,
    split_and_joined,
]


@pytest.mark.parametrize("values", [VECTORS, GRIDS, WORDS], ids=["vectors", "grids", "words"])
@pytest.mark.parametrize("use", USES)
def test_each_list_op_has_a_rule(use, values):
    assert check_rules(lambda *inputs: converted(use)(*inputs), values, INDICES)


def test_lists_are_added():
    results = check_rules(lambda x: stacked(tf.add_n([listed(x), listed(x * 2)]), x), SOME_EMPTY)
    assert [each[0].tolist() for each in results] == [(x * 3).tolist() for x in SOME_EMPTY]


@pytest.mark.parametrize(
    "use",
    [
        lambda x, at: ops.TensorListGetItem.apply(listed(x), at + 1, -1, x.dtype),
        lambda x, at: stacked(ops.TensorListSetItem.apply(listed(x), at - 1, 7), x),
        lambda x, at: stacked(ops.TensorListResize.apply(listed(x), at - 1), x),
        lambda x, at: ops.TensorListStack.apply(listed(x), -1, x.dtype, num_elements=3),
        lambda x, at: ops.TensorListPopBack.apply(listed(x[1:]), -1, x.dtype).tensor,
        lambda x, at: stacked(grown(ops.TensorListReserve.apply([3], 1, x.dtype), 0, x), x),
        lambda x, at: stacked(ops.TensorListReserve.apply(-1, at, x.dtype), x),
        lambda x, at: stacked(tf.add_n([listed(x), listed(x[:at])]), x),
        lambda x, at: stacked(
            ops.TensorListPushBack.apply(ops.EmptyTensorList.apply(-1, at, x.dtype), x), x
        ),
    ],
)
def test_a_chunk_fails_if_one_of_its_lists_does(use):
    assert check_rules(use, VECTORS, INDICES) is None


def test_appending_in_a_loop_never_copies_the_lists(monkeypatch):
    def evens(count):
        kept = tf.TensorArray(tf.int64, size=0, dynamic_size=True)
        for at in tf.range(count):
            if (at + count) % 2 == 0:
                kept = kept.write(kept.size(), at)
        return kept.stack()

    copies = []
    copy = Table.as_it_was
    monkeypatch.setattr(Table, "as_it_was", lambda *given: copies.append(1) or copy(*given))
    dataset = tf.data.Dataset.range(200, 208).map(evens)
    assert [x.numpy().tolist() for x in dataset] == [[*range(n % 2, n, 2)] for n in range(200, 208)]
    assert dataset.explain().endswith("runs on whole chunks")
    assert len(copies) <= 2
