import sys

import numpy as np
import pytest
from oracle import check_rules

import headrace as tf


def below_five(x):
    tf.debugging.assert_less(x, 5, "too large")
    return x


def test_assertion_checks_a_chunk_without_a_loop():
    assert check_rules(below_five, [[1, 2], [4], [0, 0, 3]])
    assert check_rules(below_five, [[1, 2], [5], [0, 0, 3]]) is None


def test_assertion_shows_its_message_and_values():
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"too large.*x < y.*\[4 7\] y: 5"):
        below_five(tf.constant([4, 7]))


def test_version_1_assertion_shows_its_data():
    with pytest.raises(tf.errors.InvalidArgumentError, match="label was 7"):
        tf.compat.v1.assert_equal(7, 1, ["label was", 7])


def test_certain_failure_raises_while_the_graph_is_built():
    with tf.Graph().as_default(), pytest.raises(tf.errors.InvalidArgumentError, match="too large"):
        below_five(tf.constant(6))


def test_rank_is_checked_at_run_time_where_it_is_not_static():
    def vector(x):
        tf.debugging.assert_rank(x, 1)
        return x

    assert check_rules(vector, [[1], [[1]]]) is None


def test_check_numerics():
    def checked(x):
        return tf.debugging.check_numerics(x, "weights")

    assert check_rules(checked, [[1.0], [2.0, 3.0]])
    with pytest.raises(tf.errors.InvalidArgumentError, match="weights : Tensor had Inf and NaN"):
        checked([np.nan, np.inf])


def test_print_runs_for_each_call_of_a_traced_function(capsys):
    @tf.function
    def show(x):
        tf.print("got", x, output_stream=sys.stdout)
        tf.print(tf.constant(b"done"))

    show(tf.constant([1, 2]))
    show(tf.constant([3, 4]))
    assert capsys.readouterr() == ("got [1 2]\ngot [3 4]\n", "done\ndone\n")
