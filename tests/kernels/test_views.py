"""No table of views reaches outside its arrays, and no kernel takes one that does not fit."""

import numpy as np
import pytest

from headrace.kernels import _contrast, _formula, _resize, _views


def table(*rows):
    return np.array(rows, np.int64)


def views(*shape, dtype=np.float32):
    return _views.of_stacked(np.zeros((1, *shape), dtype))


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: views(4).boxes(table([2]), table([3])),
        lambda: views(4).boxes(table([-1]), table([1])),
        lambda: views(4).boxes(table([4]), table([1])),
        lambda: views(4).boxes(table([1]), table([3]), table([-1])),
        lambda: views(4).boxes(table([0]), table([5]), table([2**62])),
        lambda: views(4).boxes(table([0], [0]), table([1], [1])),
        lambda: views(4, 2).with_axes([0]),
        lambda: views(4, 2).with_axes([0, 0, 1]),
        lambda: views(4, 2).with_axes([0, 1, 2]),
        lambda: views(4).broadcast_to(table([5])),
        lambda: views(1).broadcast_to(table([2**40, 2**40])),
        lambda: views(4).reshaped(table([-2, -2])),
        lambda: views(4, 2).with_axes([1, 0]).reshaped(table([8])),
        lambda: views(4).take(table(1)),
        lambda: views(4).parts(2),
        lambda: _views.of_rows(np.zeros(3), table(0, 4)),
        lambda: _views.of_flat(np.zeros(3), table([2, 2])),
        lambda: _views.of_stacked(np.zeros((2, 2), object)),
        lambda: _formula.evaluate(views(4), views(5)),
        lambda: _formula.evaluate(views(4), views(4, dtype=np.uint8)),
        lambda: _formula.evaluate(views(4), views(1).broadcast_to(table([4]))),
        lambda: _resize.resize(views(2, 2, 3), views(4, 4, 1), "area"),
        lambda: _resize.resize(views(0, 2, 3), views(4, 4, 3), "area"),
        lambda: _resize.resize(views(2, 2, 3), views(4, 4, 3, dtype=np.uint8), "area"),
        lambda: _resize.resize(views(2, 2, 3).with_axes([1, 0, 2]), views(4, 4, 3), "area"),
        lambda: _contrast.adjust(views(2, 2, 3), views(2, 1, 3), np.ones(1, np.float32)),
    ],
)
def test_mistakes_are_refused(mistake):
    with pytest.raises((ValueError, IndexError)):
        mistake()


def test_views_of_what_is_read_only_are_read_only():
    fixed = np.zeros(3)
    fixed.flags.writeable = False
    assert not any(each.flags.writeable for each in _views.of_list([fixed, np.ones(2)]).tolist())


def test_views_keep_their_arrays_alive():
    arrays = [np.arange(6.0).reshape(2, 3), np.arange(4.0).reshape(1, 4)]
    turned = _views.of_list(arrays).with_axes([1, 0])
    arrays.clear()
    assert [each.tolist() for each in turned.tolist()] == [
        [[0, 3], [1, 4], [2, 5]],
        [[0], [1], [2], [3]],
    ]


def test_only_neighbours_in_one_array_lie_end_to_end():
    whole = np.arange(12)
    parts = [whole[1:3], whole[3:4], whole[4:8]]
    assert _views.of_list(parts).end_to_end().tolist() == list(range(1, 8))
    for apart in (parts[::-1], [whole[:2], whole[3:]], [whole[::2]], [whole[:2], parts[2].copy()]):
        assert _views.of_list(apart).end_to_end() is None
