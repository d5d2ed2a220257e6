"""An error costs one element, is never taken for the end, and `ignore_errors` has limits."""

import numpy as np
import pytest
from resuming import failing

import headrace as tf
from headrace.data import Dataset

pytestmark = pytest.mark.filterwarnings("ignore::headrace.errors.DataLossWarning")


def outcomes(iterator):
    """Each element, or the class of the error in its place."""
    found = []
    while True:
        try:
            found.append(iterator.get_next().tolist())
        except tf.errors.OutOfRangeError:
            return found
        except tf.errors.OpError as error:
            found.append(type(error))


@pytest.mark.parametrize("error", [StopIteration(), tf.errors.OutOfRangeError("no more")])
def test_a_callback_cannot_end_the_data(error):
    def callback(number):
        if number == 1:
            raise error
        return number

    dataset = Dataset.range(3).map(lambda n: tf.numpy_function(callback, [n], tf.int64))
    assert outcomes(dataset.as_numpy_iterator()) == [0, tf.errors.InvalidArgumentError, 2]


def test_stop_iteration_still_ends_a_sessions_loop():
    with tf.Graph().as_default(), tf.Session() as session, pytest.raises(tf.errors.OutOfRangeError):
        session.run(tf.numpy_function(lambda: np.int64(next(iter(()))), [], tf.int64))


def test_errors_within_the_limits_are_skipped():
    assert len(list(failing(30).ignore_errors(max_errors=4, max_share=4 / 30))) == 26


def test_each_error_past_the_count_is_raised():
    found = outcomes(failing(30).ignore_errors(max_errors=2).as_numpy_iterator())
    assert [at for at, item in enumerate(found) if item is tf.errors.DataLossError] == [15, 22]
    with pytest.raises(
        tf.errors.DataLossError, match=r"3 of 18 .* max_errors=2 .* The last: .*zero"
    ):
        list(failing(30).ignore_errors(max_errors=2))


def test_a_share_of_a_short_pass_is_judged_at_its_end():
    found = outcomes(failing(30).ignore_errors(max_share=0.1).as_numpy_iterator())
    assert found[25:] == [29, tf.errors.DataLossError]


def test_a_share_stops_an_endless_pass():
    with pytest.raises(tf.errors.DataLossError, match=r"101 of 704 elements .* max_share=0\.1"):
        list(failing(10**12).ignore_errors(max_share=0.1))


def test_the_rest_of_a_failed_batch_counts():
    with pytest.raises(tf.errors.DataLossError, match="max_errors=1"):
        list(failing(7).batch(7).ignore_errors(max_errors=1))


@pytest.mark.parametrize("taken", [0, 5, 14])
def test_the_count_goes_on_after_a_resume(taken):
    dataset = failing(30).ignore_errors(max_errors=2)
    first, second = dataset.as_numpy_iterator(), dataset.as_numpy_iterator()
    for _ in range(taken):
        next(first)
    second.load_state_dict(first.state_dict())
    assert outcomes(second) == outcomes(first)


@pytest.mark.parametrize("limit", [{"max_errors": -1}, {"max_share": 5}])
def test_a_limit_that_makes_no_sense_is_refused(limit):
    with pytest.raises(ValueError, match=next(iter(limit))):
        failing().ignore_errors(**limit)


def test_a_generator_goes_on_after_a_bad_element():
    rows = [[1, 2], [3], "x", [4, 5]]
    dataset = Dataset.from_generator(lambda: rows, output_signature=tf.TensorSpec([2], tf.int32))
    bad = tf.errors.InvalidArgumentError
    assert outcomes(dataset.as_numpy_iterator()) == [[1, 2], bad, bad, [4, 5]]


def test_an_iterator_that_raises_is_asked_again_but_not_for_ever():
    def made(generator):
        return outcomes(Dataset.from_generator(generator, tf.int32).as_numpy_iterator())

    class Indexed:
        def __getitem__(self, index):
            return int("1x3"[index])

    bad = tf.errors.InvalidArgumentError
    assert made(lambda: map(int, "1x34")) == [1, bad, 3, 4]
    assert made(lambda: iter(lambda: int("x"), None)) == [bad] * 100
    assert made(Indexed) == [1, bad]


def test_a_generator_that_raises_says_that_the_rest_is_lost():
    dataset = Dataset.from_generator(lambda: (int(digit) for digit in "1x3"), tf.int32)
    with pytest.warns(tf.errors.DataLossWarning, match="any later elements are lost"):
        assert len(list(dataset.ignore_errors())) == 1


def test_a_share_is_refused_as_a_count():
    with pytest.raises(ValueError, match="a count"):
        Dataset.range(3).ignore_errors(max_errors=0.01)
