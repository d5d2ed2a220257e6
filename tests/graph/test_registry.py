import numpy as np
import pytest
from oracle import check_rules

import headrace as tf
from headrace.graph.batching import Elementwise, PerItem
from headrace.graph.signature import In, Out


def inverting_op(name):
    class Inverting(PerItem, abstract=True):
        x = In()
        y = Out()

        def infer(self, x):
            return x.dtype, x.shape

        def compute(self, x):
            return 255 - x

    return type(name, (Inverting,), {"__doc__": "255 - x.", "__module__": __name__})


def test_a_users_op_leaves_the_built_in_one_of_its_name_alone():
    own = inverting_op("Neg")
    assert int(own.apply(5)) == 250
    assert int(-tf.constant(5)) == int(tf.negative(5)) == int(tf.raw_ops.Neg(x=5)) == -5
    both = tf.data.Dataset.range(2).map(lambda n: (own.apply(n), -n))
    assert list(both.as_numpy_iterator()) == [(255, 0), (254, -1)]


def test_raw_ops_has_the_latest_of_a_users_classes():
    inverting_op("Inverted")
    earlier = tf.raw_ops.Inverted
    inverting_op("Inverted")
    assert tf.raw_ops.Inverted is not earlier
    assert int(tf.raw_ops.Inverted(x=5)) == 250


@pytest.mark.parametrize("name", ["Neg", "Abs"])
def test_an_own_op_is_not_fused_as_the_built_in_one_of_its_name(name):
    members = {"x": In(), "y": Out(), "compute": lambda self, x: x + 1}
    members["infer"] = lambda self, x: (x.dtype, x.shape)
    own = type(name, (Elementwise,), {**members, "__module__": __name__})
    images = [np.zeros((40 + side, 90 - side), "f4") for side in range(3)]
    assert all((result == 1).all() for (result,) in check_rules(own.apply, images))
