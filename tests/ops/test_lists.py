import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import headrace as hr
from headrace import ops

EAGER = hr.Scope()


def stacked(items):
    return ops.TensorListStack(EAGER, items, -1, hr.int32).tensor.numpy().tolist()


@pytest.mark.parametrize(
    "change",
    [
        lambda items: ops.TensorListPushBack(EAGER, items, 1),
        lambda items: ops.TensorListSetItem(EAGER, items, 77, 1),
        lambda items: ops.TensorListPopBack(EAGER, items, -1, hr.int32),
        lambda items: hr.TensorArray(hr.int32, flow=items.as_output()).write(5, 1),
    ],
)
def test_one_change_does_not_copy_a_long_list(change):
    items = ops.TensorListSplit(EAGER, np.arange(20_000, dtype=np.int32), -1, [1] * 20_000)
    change(items)
    tracemalloc.start()
    try:
        change(items)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 20_000


def test_reserving_takes_no_memory_for_unset_elements():
    items = ops.TensorListSetItem(EAGER, ops.TensorListReserve(EAGER, [], 2**31 - 1, 3), 2**30, 7)
    picked = ops.TensorListGather(EAGER, items, [2**30, 5], -1, hr.int32)
    assert picked.values.numpy().tolist() == [7, 0]


def test_threads_extend_one_list_without_seeing_each_other():
    common = ops.TensorListFromTensor(EAGER, [1, 2], [])

    def extend(number):
        items = common
        for _ in range(100):
            items = ops.TensorListPushBack(EAGER, items, number)
        return stacked(items)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(extend, range(4))) == [[1, 2, *[n] * 100] for n in range(4)]


def test_threads_lose_no_write_to_an_eager_tensor_array():
    array = hr.TensorArray(hr.int32, 400)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(array.write, range(400), range(400)))
    assert array.stack().numpy().tolist() == list(range(400))


def test_stacking_a_split_tensor_copies_nothing():
    rows = hr.constant(np.ones((3, 2), np.int32))
    again = ops.TensorListStack(EAGER, ops.TensorListFromTensor(EAGER, rows, [2]), [2], hr.int32)
    assert np.shares_memory(np.asarray(again.tensor), np.asarray(rows))


def test_a_stacked_result_is_the_users_own():
    scope = hr.Scope.new_root_scope()
    out = ops.TensorListStack(scope, ops.TensorListFromTensor(scope, [1, 2], []), [], hr.int32)
    with hr.Session(scope) as session:
        session.run(out)[0] = 9
        assert session.run(out).tolist() == [1, 2]


def test_eager_stack_after_a_read_still_has_the_element():
    array = hr.TensorArray(hr.int32, 2).write(0, 5).write(1, 6)
    assert array.read(0).numpy() == 5
    assert array.stack().numpy().tolist() == [5, 6]
