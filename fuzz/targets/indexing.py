"""Slices and gathers whose bounds and indices come from records, on arrays of mixed shapes."""

from collections.abc import Iterator
from random import Random
from typing import Any

import numpy as np

from headrace.kernels import _formula, _slicing, _take, _views

_EXTREMES = [-(2**63), 2**63 - 1, -(2**31), 2**31, 2**62]


def _number(rng: Random) -> int:
    return rng.choice(_EXTREMES) if rng.random() < 0.05 else rng.randint(-5, 6)


def generate(rng: Random) -> dict[str, Any]:
    count, rank = rng.randint(1, 3), rng.randint(1, 3)
    return {
        "shapes": [[rng.randint(0, 7) for _ in range(rank)] for _ in range(count)],
        "dtype": rng.choice(["u1", "i2", "f4", "i8"]),
        "bounds": [[[_number(rng) for _ in range(rank)] for _ in range(count)] for _ in range(3)],
        "single": [rng.random() < 0.2 for _ in range(rank)],
        "picks": [[abs(_number(rng)) - 1 for _ in range(rng.randint(0, 2))] for _ in range(count)],
        "axis": rng.randrange(rank),
    }


def run(shapes: list, dtype: str, bounds: list, single: list, picks: list, axis: int) -> Iterator:
    arrays = [np.arange(np.prod(shape)).astype(dtype).reshape(shape) for shape in shapes]
    yield from _sliced(arrays, np.array(bounds, np.int64), single)
    yield from _taken(arrays, [np.array(each, np.int64) for each in picks], axis)


def _filled(shapes: np.ndarray, dtype: np.dtype) -> _views.Views:
    return _views.of_flat(np.zeros(_views.total_size(shapes), dtype), shapes)


def _sliced(arrays: list, bounds: np.ndarray, single: list) -> Iterator:
    views = _views.of_list(arrays)
    places = np.array([[axis] * 3 + [is_index] for axis, is_index in enumerate(single)], np.int64)
    try:
        boxes = views.boxes(*_slicing.windows(views.shapes, places, *bounds))
    except ValueError:
        outside = (bounds[0] < -views.shapes) | (bounds[0] >= views.shapes)
        assert (outside & single).any() or not bounds[2].all()
        return
    _formula.evaluate(boxes, out := _filled(boxes.shapes, boxes.dtype))
    for array, rows, found in zip(arrays, bounds.transpose(1, 2, 0), out.tolist(), strict=True):
        pairs = zip(rows.tolist(), single, strict=True)
        expected = array[tuple(row[0] if is_index else slice(*row) for row, is_index in pairs)]
        assert found.tobytes() == expected.tobytes()
        yield found


def _taken(arrays: list, picks: list, axis: int) -> Iterator:
    flat = np.concatenate([array.ravel() for array in arrays])
    views = _views.of_flat(flat, np.array([array.shape for array in arrays]))
    shapes = views.shapes.copy()
    shapes[:, axis] = list(map(len, picks))
    sizes = views.shapes[:, axis]
    fits = all(((each >= 0) & (each < size)).all() for each, size in zip(picks, sizes, strict=True))
    try:
        _take.take(views, _views.of_list(picks), axis, out := _filled(shapes, views.dtype))
    except IndexError:
        assert not fits
        return
    assert fits
    for array, indices, found in zip(arrays, picks, out.tolist(), strict=True):
        assert np.array_equal(found, array.take(indices, axis))
        yield found
