import gc
import sys

import numpy as np
import pytest

import headrace as hr


@pytest.mark.parametrize("name", ["bool", "uint8", "int64", "float16", "float32", "complex128"])
@pytest.mark.parametrize("key", [np.s_[...], np.s_[:, ::-2], np.s_[1, 1], np.s_[:0]])
def test_a_memoryview_shows_the_tensors_values(name, key):
    expected = np.arange(6).reshape(2, 3).astype(name)
    view = memoryview(hr.constant(expected)[key])
    gc.collect()
    assert (view.shape, view.tobytes()) == (expected[key].shape, expected[key].tobytes())
    assert np.asarray(view).dtype == name


def test_the_view_is_no_copy_and_cannot_be_written():
    tensor = hr.range(5)
    view = memoryview(tensor)
    assert np.shares_memory(view, np.asarray(tensor))
    with pytest.raises(TypeError, match="read-only"):
        view[0] = 1


def test_a_released_view_holds_nothing():
    tensor = hr.range(5)
    counts = sys.getrefcount(tensor), sys.getrefcount(tensor.known)
    memoryview(tensor).release()
    assert (sys.getrefcount(tensor), sys.getrefcount(tensor.known)) == counts


def test_other_tensors_have_no_buffer_but_still_become_arrays():
    for tensor in (hr.constant([b"a"]), hr.constant([1.0], hr.bfloat16)):
        with pytest.raises(TypeError, match="has a buffer"):
            memoryview(tensor)
        assert np.asarray(tensor).tolist() == tensor.numpy().tolist()
    with hr.Graph().as_default(), pytest.raises(TypeError, match="has a buffer"):
        memoryview(hr.constant(1))
