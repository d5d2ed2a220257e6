import pytest

import headrace
import headrace.compat.v1 as tf
from headrace.compat.v1.moved import MOVED


def test_names_fall_back_to_the_present_ones():
    assert tf.Session is headrace.Session is headrace.compat.v2.Session
    assert tf.FixedLenFeature is tf.io.FixedLenFeature is headrace.io.FixedLenFeature
    assert tf.train.Example is headrace.train.Example
    assert tf.compat.v1 is tf
    assert tf.__version__ == headrace.__version__


def test_every_moved_name_exists():
    assert [name for name in MOVED if not hasattr(tf, name)] == []


@pytest.mark.parametrize("owner", [tf, tf.train, tf.io, tf.gfile, tf.queue, tf.compat.v2])
def test_a_missing_name_points_to_numpy_function(owner):
    with pytest.raises(AttributeError, match=r"has no 'GradientTape'.*numpy_function"):
        _ = owner.GradientTape


def test_without_eager_execution_ops_go_into_the_global_graph():
    tf.disable_v2_behavior()
    try:
        fed = tf.placeholder(tf.int32)
        session = tf.InteractiveSession()
        tf.global_variables_initializer().run()
        assert (fed + 1).eval({fed: 1}) == 2
        session.close()
        assert tf.get_default_session() is None
    finally:
        tf.enable_v2_behavior()
        tf.reset_default_graph()
    assert not tf.get_default_graph().get_operations()
