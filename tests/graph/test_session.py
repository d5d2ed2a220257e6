import threading

import numpy as np
import pytest

import headrace.compat.v1 as tf


@pytest.fixture
def session():
    config = tf.ConfigProto(operation_timeout_in_ms=10_000)
    with tf.Graph().as_default(), tf.Session(config=config) as session:
        yield session


@pytest.mark.parametrize("value", [1.9, 2**40, [1, -(2**31) - 1], np.nan, 2**70])
def test_a_feed_that_would_change_is_refused(session, value):
    fed = tf.placeholder(tf.int32)
    with pytest.raises((tf.errors.InvalidArgumentError, TypeError)):
        session.run(fed, {fed: value})


def test_a_feed_that_fits_is_cast(session):
    fed = tf.placeholder(tf.int32)
    assert session.run(fed, {fed: np.array([2.0, -3.0])}).tolist() == [2, -3]


def test_a_fed_list_keeps_every_digit(session):
    fed = tf.placeholder(tf.uint64)
    assert session.run(fed, {fed: [2**64 - 1, 1]}).tolist() == [2**64 - 1, 1]


@pytest.mark.parametrize("step", [1, -1])
def test_one_run_can_pass_elements_through_a_chain_of_queues(session, step):
    first, second = (tf.FIFOQueue(1, tf.int32, [()]) for _ in range(2))
    start = first.dequeue_many(2)
    with tf.control_dependencies([start]):
        rest = first.dequeue_many(3)
    fetches = [second.dequeue_many(5), second.enqueue_many([tf.concat([start, rest], 0) * 2])]
    fetches.append(first.enqueue_many([[1, 2, 3, 4, 5]]))
    before = threading.active_count()
    for _ in range(10):
        assert session.run(fetches[::step])[::step][0].tolist() == [2, 4, 6, 8, 10]
    assert threading.active_count() <= before


def test_a_read_can_be_fetched_with_the_enqueue_and_close_that_feed_it(session):
    queue = tf.FIFOQueue(1, tf.string)
    with tf.control_dependencies([queue.enqueue("name")]):
        close = queue.close()
    assert session.run([tf.IdentityReader().read(queue).value, close]) == [b"name", None]


def test_an_error_in_one_op_ends_the_wait_of_another(session):
    waiting, failing = tf.FIFOQueue(1, tf.int32), tf.FIFOQueue(1, tf.int32)
    session.run(failing.close())
    with pytest.raises(tf.errors.OutOfRangeError):
        session.run([waiting.dequeue(), failing.dequeue()])


def test_a_run_that_does_not_wait_stays_on_its_thread(session):
    queue = tf.FIFOQueue(1, tf.int32)
    where = tf.numpy_function(lambda: np.uint64(threading.get_ident()), [], tf.uint64)
    assert session.run([queue.enqueue(1), queue.dequeue(), where])[2] == threading.get_ident()


def test_no_two_results_share_memory():
    with tf.Graph().as_default(), tf.Session() as session:
        x = tf.placeholder(tf.int32, [None]) + 1
        fetches = [x[6:], x[:2], x[2:4], x[3:7], tf.identity(x[:0]), x[::-1], x, tf.identity(x)]
        results = session.run(fetches, {x.op.inputs[0]: range(9)})
    for at, result in enumerate(results):
        assert not any(np.shares_memory(result, other) for other in results[:at])
    assert results[3].tolist() == [4, 5, 6, 7]


def test_a_list_of_fetches_may_change_between_runs():
    with tf.Graph().as_default(), tf.Session() as session:
        fetches = [tf.constant(1)]
        assert session.run(fetches) == [1]
        fetches[0] = tf.constant(2)
        assert session.run(fetches) == [2]
        assert session.run({"a": fetches[0]}) == {"a": 2}
