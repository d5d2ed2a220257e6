import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import headrace.compat.v1 as tf

BRIEFLY = tf.RunOptions(timeout_in_ms=20)


@pytest.fixture
def session():
    with tf.Graph().as_default(), tf.Session() as session:
        yield session


def numbers(capacity=10):
    return tf.FIFOQueue(capacity, tf.int32, shapes=[()])


@pytest.mark.parametrize("method", ["dequeue_many", "dequeue_up_to"])
def test_a_dequeue_that_times_out_leaves_the_elements(session, method):
    queue = numbers()
    session.run(queue.enqueue_many([[1, 2]]))
    with pytest.raises(tf.errors.DeadlineExceededError, match="none was removed"):
        session.run(getattr(queue, method)(3), options=BRIEFLY)
    assert session.run(queue.dequeue_many(2)).tolist() == [1, 2]


def test_an_enqueue_that_times_out_says_how_many_went_in(session):
    queue = numbers(2)
    with pytest.raises(tf.errors.DeadlineExceededError, match="2 of 5 elements enqueued"):
        session.run(queue.enqueue_many([[1, 2, 3, 4, 5]]), options=BRIEFLY)
    assert session.run(queue.size()) == 2


def test_an_op_can_have_a_timeout_of_its_own():
    with pytest.raises(tf.errors.DeadlineExceededError):
        tf.raw_ops.QueueDequeueV2(
            handle=numbers().queue_ref, component_types=[tf.int32], timeout_ms=5
        )


def test_surplus_values_are_refused(session):
    queue = tf.FIFOQueue(5, tf.int32)
    with pytest.raises(ValueError, match="one value for each component"):
        queue.enqueue([1, 2])
    with pytest.raises(ValueError, match="components"):
        tf.raw_ops.QueueEnqueueV2(handle=queue.queue_ref, components=[1, 2])


def test_elements_do_not_share_memory_with_fetched_arrays(session):
    queue, fed = tf.FIFOQueue(5, tf.int32), tf.placeholder(tf.int32)
    doubled = fed * 2
    fetched, _ = session.run([doubled, queue.enqueue([doubled])], {fed: [1, 2]})
    fetched[:] = 0
    assert session.run(queue.dequeue()).tolist() == [2, 4]


def test_shared_name_is_refused_without_a_session():
    with pytest.raises(NotImplementedError, match="shared_name"):
        tf.FIFOQueue(1, tf.int32, shared_name="q")


def test_a_seed_repeats_a_shuffle():
    def order(seed):
        queue = tf.RandomShuffleQueue(50, 0, tf.int32, [()], seed=seed)
        queue.enqueue_many([list(range(50))])
        return queue.dequeue_many(50).numpy().tolist()

    assert order(0) == order(0) != order(1)


def test_many_threads_move_each_element_once(session):
    queue, fed = numbers(3), tf.placeholder(tf.int32, [None])
    put, take, close = queue.enqueue_many([fed]), queue.dequeue_up_to(4), queue.close()

    def consume():
        batches = [np.zeros(0, np.int32)]
        try:
            while True:
                batches.append(session.run(take))
        except tf.errors.OutOfRangeError:
            return np.concatenate(batches)

    with ThreadPoolExecutor(6) as pool:
        consumers = [pool.submit(consume) for _ in range(3)]
        list(pool.map(lambda part: session.run(put, {fed: part}), np.arange(350).reshape(50, 7)))
        session.run(close)
        assert sorted(np.concatenate([each.result() for each in consumers])) == list(range(350))


def test_closing_the_session_cancels_a_waiting_run(session):
    take = numbers().dequeue()
    threading.Timer(0.05, session.close).start()
    with pytest.raises(tf.errors.CancelledError):
        session.run(take)


@pytest.mark.parametrize("waiting", [1, 2])
def test_ctrl_c_ends_a_wait_and_loses_nothing(session, waiting):
    queues = [numbers() for _ in range(waiting)]
    session.run([queue.enqueue(1) for queue in queues])
    takes = [queue.dequeue_many(2) for queue in queues]
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        session.run(takes)
    assert session.run([queue.dequeue() for queue in queues]) == [1] * waiting


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child_raises_where_it_could_hang(session):
    queue = numbers()
    take = queue.dequeue()
    session.run(queue.enqueue(1))
    child = os.fork()
    if child == 0:
        try:
            session.run(take)
        except tf.errors.FailedPreconditionError:
            session.close()
            os._exit(7)
        finally:
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
    assert session.run(take) == 1


@pytest.mark.parametrize("coordinator", [None, tf.train.Coordinator()])
def test_runners_end_with_their_session(session, coordinator):
    take = tf.train.batch([tf.train.string_input_producer(["a"]).dequeue()], 2)
    threads = tf.train.start_queue_runners(session, coordinator)
    assert session.run(take).tolist() == [b"a", b"a"]
    session.close()
    deadline = time.monotonic() + 10
    for thread in threads:
        thread.join(deadline - time.monotonic())
    assert not any(thread.is_alive() for thread in threads)


def test_a_producer_of_no_names_at_run_time_raises_at_join(session):
    names = tf.placeholder_with_default(tf.constant([], tf.string), [None])
    tf.train.string_input_producer(names)
    coordinator = tf.train.Coordinator()
    with pytest.raises(tf.errors.InvalidArgumentError, match="no elements"):
        coordinator.join(tf.train.start_queue_runners(session, coordinator))


def test_a_coordinator_reports_threads_that_do_not_stop():
    coordinator, free = tf.train.Coordinator(), threading.Event()
    thread = threading.Thread(target=free.wait, name="stubborn")
    thread.start()
    coordinator.request_stop()
    with pytest.raises(RuntimeError, match="stubborn"):
        coordinator.join([thread], stop_grace_period_secs=0.01)
    free.set()
    thread.join()
