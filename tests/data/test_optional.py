"""`Optional`, which TFDS hands to a callback when it decodes audio files."""

import pytest

import headrace as tf
from headrace.data import Dataset
from headrace.experimental import Optional

TEXT = tf.TensorSpec([], tf.string)


def test_it_has_a_value_or_none():
    present, absent = Optional.from_value({"a": 3}), Optional.empty(TEXT)
    assert present.has_value() and present.get_value()["a"] == 3
    assert not absent.has_value() and absent.element_spec == TEXT
    with pytest.raises(tf.errors.InvalidArgumentError):
        absent.get_value()


@pytest.mark.parametrize("name", ["wav", None])
def test_it_reaches_a_callback(name):
    def value_of(optional):
        return optional.get_value() if optional.has_value() else "none"

    def named(_):
        optional = Optional.from_value(name) if name else Optional.empty(TEXT)
        return tf.py_function(value_of, [optional], tf.string)

    assert list(Dataset.range(2).map(named).as_numpy_iterator()) == [(name or "none").encode()] * 2


def test_it_can_be_an_element():
    optionals = Dataset.range(3).map(Optional.from_value).batch(2).unbatch()
    values = optionals.map(lambda optional: (optional.has_value(), optional.get_value()))
    assert list(values.as_numpy_iterator()) == [(True, 0), (True, 1), (True, 2)]
