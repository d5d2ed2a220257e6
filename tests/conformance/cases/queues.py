"""Queues, queue runners and the tf.compat.v1.train input functions."""

import contextlib
import threading
import time
from concurrent.futures import Future

from conformance import make


@contextlib.contextmanager
def new_session(tf):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        yield session


@contextlib.contextmanager
def runners(tf, session):
    session.run(tf.compat.v1.local_variables_initializer())
    coordinator = tf.compat.v1.train.Coordinator()
    threads = tf.compat.v1.train.start_queue_runners(sess=session, coord=coordinator)
    try:
        yield coordinator
    finally:
        coordinator.request_stop()
        coordinator.join(threads)


def filled(tf, session, values, capacity=10, close=False):
    queue = tf.queue.FIFOQueue(capacity, tf.int32, shapes=[()])
    session.run(queue.enqueue_many([tf.constant(values, tf.int32)]))
    if close:
        session.run(queue.close())
    return queue


def in_background(function, *args):
    """A Future of the call, made on a thread that cannot keep the process alive."""
    future = Future()

    def call():
        try:
            future.set_result(function(*args))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return future


def attempt(tf, session, fetches, **options):
    try:
        return session.run(fetches, **options)
    except tf.errors.OpError as error:
        return type(error).__name__


def drain(tf, session, fetches):
    results = []
    with contextlib.suppress(tf.errors.OutOfRangeError):
        while len(results) < 1000:
            results.append(session.run(fetches))
    return results


def briefly(tf):
    return tf.compat.v1.RunOptions(timeout_in_ms=50)


def wait_for_size(session, size, wanted):
    while session.run(size) < wanted:
        time.sleep(0.005)


def line_reader(tf, tmp, epochs=1):
    """A reader and a producer of two files that hold five lines in all."""
    names = [make.file(tmp / "a", b"1\n22\n333\n"), make.file(tmp / "b", b"4444\n55555\n")]
    queue = tf.compat.v1.train.string_input_producer(names, num_epochs=epochs, shuffle=False)
    return tf.compat.v1.TextLineReader(), queue


def case_first_in_first_out(tf, tmp):
    with new_session(tf) as session:
        queue = filled(tf, session, [1, 2])
        steps = [queue.enqueue(3), queue.size(), *[queue.dequeue()] * 3, queue.size()]
        return [session.run(step) for step in steps]


def case_several_components(tf, tmp):
    with new_session(tf) as session:
        queue = tf.queue.FIFOQueue(5, [tf.string, tf.float32], shapes=[[], [2]])
        session.run(queue.enqueue(("a", [1, 2])))
        session.run(queue.enqueue_many((["b", "c"], [[3, 4], [5, 6]])))
        return [session.run(queue.dequeue()), session.run(queue.dequeue_many(2))]


def case_named_components_come_as_a_dict(tf, tmp):
    with new_session(tf) as session:
        queue = tf.queue.FIFOQueue(5, [tf.int64, tf.string], [[], []], names=["id", "word"])
        session.run(queue.enqueue_many({"word": ["a", "b"], "id": [1, 2]}))
        return [session.run(queue.dequeue()), session.run(queue.dequeue_up_to(1))]


def case_without_shapes_elements_may_differ(tf, tmp):
    with new_session(tf) as session:
        queue, item = tf.queue.FIFOQueue(5, tf.int32), tf.compat.v1.placeholder(tf.int32)
        for value in (1, [2, 3], [[4]]):
            session.run(queue.enqueue([item]), {item: value})
        return [session.run(queue.dequeue()) for _ in range(3)]


def case_dequeue_many_without_shapes_raises(tf, tmp):
    with new_session(tf) as session:
        queue = tf.queue.FIFOQueue(5, tf.int32)
        session.run(queue.enqueue(1))
        return session.run(queue.dequeue_many(1))


def case_enqueue_of_the_wrong_fed_shape_raises(tf, tmp):
    with new_session(tf) as session:
        item = tf.compat.v1.placeholder(tf.int32)
        queue = tf.queue.FIFOQueue(5, tf.int32, shapes=[[2]])
        return session.run(queue.enqueue([item]), {item: [1, 2, 3]})


def case_enqueue_many_of_unequal_fed_counts_raises(tf, tmp):
    with new_session(tf) as session:
        left, right = (tf.compat.v1.placeholder(tf.int32, [None]) for _ in range(2))
        queue = tf.queue.FIFOQueue(5, [tf.int32, tf.int32])
        return session.run(queue.enqueue_many([left, right]), {left: [1, 2], right: [3]})


def case_dequeue_of_zero_works_even_when_closed(tf, tmp):
    with new_session(tf) as session:
        queue = tf.queue.FIFOQueue(5, tf.float64, shapes=[[2, 3]])
        session.run(queue.close())
        return [session.run(queue.dequeue_many(0)), session.run(queue.dequeue_up_to(0))]


def case_closed_queue_drains_then_is_out_of_range(tf, tmp):
    with new_session(tf) as session:
        queue = filled(tf, session, [1, 2])
        steps = [queue.is_closed(), queue.close(), queue.is_closed(), *[queue.dequeue()] * 4]
        return [attempt(tf, session, step) for step in steps]


def case_closed_queue_keeps_what_dequeue_many_could_not_fill(tf, tmp):
    with new_session(tf) as session:
        queue = filled(tf, session, [1, 2, 3, 4, 5], close=True)
        steps = [*[queue.dequeue_many(3)] * 2, queue.size(), *[queue.dequeue_up_to(3)] * 2]
        return [attempt(tf, session, step) for step in steps]


def case_enqueue_after_close_raises(tf, tmp):
    with new_session(tf) as session:
        return session.run(filled(tf, session, [], close=True).enqueue(1))


def case_second_close_fails_unless_it_cancels(tf, tmp):
    with new_session(tf) as session:
        queue = filled(tf, session, [1], close=True)
        steps = [queue.close(), queue.close(cancel_pending_enqueues=True), queue.dequeue()]
        return [attempt(tf, session, step) for step in steps]


def case_dequeue_up_to_waits_on_an_open_queue_and_raises_on_timeout(tf, tmp):
    with new_session(tf) as session:
        return session.run(filled(tf, session, [1]).dequeue_up_to(2), options=briefly(tf))


def case_enqueue_that_timed_out_adds_nothing(tf, tmp):
    with new_session(tf) as session:
        queue = filled(tf, session, [1], capacity=1)
        first = attempt(tf, session, queue.enqueue(2), options=briefly(tf))
        return [first, session.run(queue.dequeue()), session.run(queue.size())]


def case_batches_may_be_larger_than_the_capacity(tf, tmp):
    with new_session(tf) as session:
        queue = filled(tf, session, [], capacity=2)
        put, take = queue.enqueue_many([list(range(9))]), queue.dequeue_many(9)
        putting = in_background(session.run, put)
        return [session.run(take), putting.result()]


def case_close_ends_a_waiting_dequeue_up_to(tf, tmp):
    with new_session(tf) as session:
        queue = filled(tf, session, [1, 2])
        take, close = queue.dequeue_up_to(5), queue.close()
        taking = in_background(session.run, take)
        time.sleep(0.05)
        session.run(close)
        return taking.result()


def case_plain_close_lets_a_waiting_enqueue_finish(tf, tmp):
    with new_session(tf) as session:
        queue = filled(tf, session, [], capacity=2)
        put, close = queue.enqueue_many([[1, 2, 3, 4]]), queue.close()
        size, take = queue.size(), queue.dequeue()
        putting = in_background(session.run, put)
        wait_for_size(session, size, 2)
        closing = in_background(session.run, close)
        time.sleep(0.05)
        return [drain(tf, session, take), putting.result(), closing.result()]


def case_cancelling_close_fails_a_waiting_enqueue(tf, tmp):
    with new_session(tf) as session:
        queue = filled(tf, session, [], capacity=2)
        put, close = queue.enqueue_many([[1, 2, 3, 4]]), queue.close(cancel_pending_enqueues=True)
        size, take = queue.size(), queue.dequeue()
        putting = in_background(attempt, tf, session, put)
        wait_for_size(session, size, 2)
        session.run(close)
        return [putting.result(), drain(tf, session, take)]


def case_each_session_has_its_own_contents(tf, tmp):
    with new_session(tf) as first, tf.compat.v1.Session() as second:
        size = filled(tf, first, [1, 2, 3]).size()
        return [first.run(size), second.run(size)]


def case_fifo_queue_works_eagerly(tf, tmp):
    queue = tf.queue.FIFOQueue(5, tf.int32, shapes=[()])
    queue.enqueue_many([[1, 2, 3]])
    queue.close()
    return [queue.dequeue(), queue.size(), queue.dequeue_up_to(5)]


def case_shuffle_queue_gives_each_element_once_and_whole(tf, tmp):
    with new_session(tf) as session:
        queue = tf.queue.RandomShuffleQueue(20, 5, [tf.int32, tf.string], shapes=[[], []])
        session.run(queue.enqueue_many([list(range(10)), list("abcdefghij")]))
        session.run(queue.close())
        batches = drain(tf, session, queue.dequeue_up_to(4))
        pairs = [pair for ids, words in batches for pair in zip(ids.tolist(), words, strict=True)]
        return [[len(ids) for ids, _ in batches], sorted(pairs)]


def case_shuffle_queue_holds_back_its_minimum_until_closed(tf, tmp):
    with new_session(tf) as session:
        queue = tf.queue.RandomShuffleQueue(10, 2, tf.int32, shapes=[()])
        session.run(queue.enqueue_many([[7, 7, 7]]))
        take = queue.dequeue()
        while_open = [session.run(take), attempt(tf, session, take, options=briefly(tf))]
        session.run(queue.close())
        return [while_open, drain(tf, session, take)]


def case_shuffle_queue_minimum_as_large_as_capacity_raises(tf, tmp):
    with new_session(tf) as session:
        return session.run(tf.queue.RandomShuffleQueue(3, 3, tf.int32).size())


def case_string_input_producer_for_two_epochs(tf, tmp):
    with new_session(tf) as session:
        queue = tf.compat.v1.train.string_input_producer(["a", "b", "c"], 2, False, capacity=2)
        take = queue.dequeue()
        with runners(tf, session):
            return drain(tf, session, take)


def case_string_input_producer_without_epochs_repeats_until_stopped(tf, tmp):
    with new_session(tf) as session:
        take = tf.compat.v1.train.string_input_producer(["a", "b"], shuffle=False).dequeue_many(7)
        with runners(tf, session) as coordinator:
            return [session.run(take), coordinator.should_stop()]


def case_string_input_producer_of_no_names_raises(tf, tmp):
    with tf.Graph().as_default():
        tf.compat.v1.train.string_input_producer([])


def case_batch_of_single_reads_crosses_files_and_epochs(tf, tmp):
    with new_session(tf) as session:
        reader, queue = line_reader(tf, tmp, epochs=2)
        key, value = reader.read(queue)
        batch = tf.compat.v1.train.batch([key, tf.strings.length(value)], batch_size=5)
        with runners(tf, session):
            return [batch[0].shape.as_list(), drain(tf, session, batch)]


def case_batch_of_read_up_to_with_a_smaller_final_batch(tf, tmp):
    with new_session(tf) as session:
        reader, queue = line_reader(tf, tmp)
        tensors = {"line": reader.read_up_to(queue, 8).values}
        batch = tf.compat.v1.train.batch(
            tensors, 2, enqueue_many=True, allow_smaller_final_batch=True
        )
        with runners(tf, session):
            return [batch["line"].shape.as_list(), drain(tf, session, batch)]


def case_batch_of_one_tensor_is_a_tensor_and_only_full_by_default(tf, tmp):
    with new_session(tf) as session:
        reader, queue = line_reader(tf, tmp)
        batch = tf.compat.v1.train.batch([reader.read(queue).value], 2)
        with runners(tf, session):
            return drain(tf, session, batch)


def case_error_in_a_runner_ends_the_queue_and_comes_out_of_join(tf, tmp):
    with new_session(tf) as session:
        queue = tf.compat.v1.train.string_input_producer(["absent"], shuffle=False)
        batch = tf.compat.v1.train.batch([tf.compat.v1.TextLineReader().read(queue).value], 1)
        seen = []
        try:
            with runners(tf, session):
                seen.append(attempt(tf, session, batch))
        except tf.errors.OpError as error:
            seen.append(type(error).__name__)
        return seen


def case_own_queue_runner_closes_its_queue_at_the_end_of_input(tf, tmp):
    with new_session(tf) as session:
        source, target = filled(tf, session, [1, 2, 3], close=True), filled(tf, session, [], 1)
        runner = tf.compat.v1.train.QueueRunner(target, [target.enqueue(source.dequeue())])
        tf.compat.v1.train.add_queue_runner(runner)
        take = target.dequeue()
        with runners(tf, session):
            return drain(tf, session, take)


def case_coordinator_join_raises_the_first_error_reported(tf, tmp):
    coordinator = tf.train.Coordinator()
    for error in (KeyError("first"), ValueError("second")):
        with coordinator.stop_on_exception():
            raise error
    coordinator.join([])
