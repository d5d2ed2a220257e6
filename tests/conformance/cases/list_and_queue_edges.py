"""The rarer list ops, static shapes of lists, padded and shared queues, and input producers."""

import numpy as np
from conformance import make
from conformance.cases.queues import attempt, drain, new_session, runners
from conformance.cases.tensor_list import (
    ROWS,
    concat,
    dims,
    from_tensor,
    gather,
    get,
    pushed,
    put,
    read_with,
    reserved,
    stack,
)


def each(*calls):
    """What each call gives, or the name of its error."""
    results = []
    for call in calls:
        try:
            results.append(call())
        except Exception as error:
            results.append(type(error).__name__)
    return results


def static(tensor):
    return None if tensor.shape.rank is None else tensor.shape.as_list()


def case_scatter_into_new_and_existing_lists(tf, tmp):
    raw, rows = tf.raw_ops, {"tensor": ROWS, "indices": [4, 0, 2]}
    shape = {"element_shape": dims(tf, [2])}
    return each(
        lambda: stack(tf, raw.TensorListScatter(**rows, **shape)),
        lambda: stack(tf, raw.TensorListScatterV2(**rows, **shape, num_elements=6)),
        lambda: stack(tf, raw.TensorListScatterV2(**rows, **shape, num_elements=-1)),
        lambda: stack(tf, raw.TensorListScatterV2(**rows, **shape, num_elements=4)),
        lambda: stack(tf, raw.TensorListScatterV2(**rows, **shape, num_elements=-2)),
        lambda: stack(tf, raw.TensorListScatter(tensor=ROWS, indices=[0, 1], **shape)),
        lambda: stack(tf, raw.TensorListScatter(tensor=ROWS, indices=[0, -1, 1], **shape)),
        lambda: stack(
            tf, raw.TensorListScatterIntoExistingList(input_handle=reserved(tf, 4), **rows)
        ),
    )


def case_split_and_both_concats(tf, tmp):
    def split(lengths, shape=(-1, 2)):
        shape = dims(tf, shape)
        return tf.raw_ops.TensorListSplit(tensor=ROWS, element_shape=shape, lengths=lengths)

    def plain(handle, **options):
        return tf.raw_ops.TensorListConcat(input_handle=handle, element_dtype=tf.float32, **options)

    return each(
        lambda: plain(split([2, 0, 1])),
        lambda: concat(tf, split([2, 2])),
        lambda: concat(tf, split([4, -1])),
        lambda: concat(tf, split([3], [-1, 3])),
        lambda: plain(put(tf, reserved(tf, 2), 0, ROWS)),
        lambda: plain(reserved(tf, 2, [-1, 2])),
        lambda: plain(pushed(tf, [])),
        lambda: plain(pushed(tf, [ROWS, [[1.0]]])),
    )


def case_concat_lists(tf, tmp):
    def both(first, second):
        joined = tf.raw_ops.TensorListConcatLists(
            input_a=first, input_b=second, element_dtype=tf.float32
        )
        return stack(tf, joined)

    return each(
        lambda: both(pushed(tf, ROWS, [2]), reserved(tf, 1, [2])),
        lambda: both(pushed(tf, ROWS, [2]), reserved(tf, 1, [3])),
    )


def case_changes_to_a_list_from_a_tensor(tf, tmp):
    whole = from_tensor(tf, ROWS)
    short = read_with(tf, tf.raw_ops.TensorListPopBack, whole).output_handle
    regrown = tf.raw_ops.TensorListResize(input_handle=short, size=4)
    return each(
        lambda: [
            stack(tf, each) for each in (put(tf, whole, 1, [0.5, 0.5]), short, regrown, whole)
        ],
        lambda: stack(tf, from_tensor(tf, [b"a\0", b""]), dtype="string"),
        lambda: stack(tf, from_tensor(tf, np.zeros((0, 2), np.float32))),
        lambda: stack(tf, from_tensor(tf, np.zeros((0, 2), np.float32), [2])),
        lambda: stack(tf, whole, [3]),
        lambda: stack(tf, whole, 2),
        lambda: stack(tf, from_tensor(tf, ROWS, [3])),
        lambda: read_with(tf, tf.raw_ops.TensorListPopBack, regrown).tensor,
        lambda: read_with(tf, tf.raw_ops.TensorListPopBack, regrown, [1]).tensor,
    )


def case_static_shapes_of_list_ops(tf, tmp):
    with tf.Graph().as_default():
        items = reserved(tf, 3, [-1, 2])
        longer = tf.identity(tf.raw_ops.TensorListPushBack(input_handle=items, tensor=ROWS))
        return each(
            lambda: static(get(tf, items, 0, [5, -1])),
            lambda: static(gather(tf, longer, [0, 1])),
            lambda: static(stack(tf, longer)),
            lambda: static(stack(tf, from_tensor(tf, ROWS))),
            lambda: static(stack(tf, from_tensor(tf, ROWS, [-1]))),
            lambda: [static(out) for out in concat(tf, items)],
            lambda: static(read_with(tf, tf.raw_ops.TensorListPopBack, items).tensor),
            lambda: static(stack(tf, items, dtype="int32")),
            lambda: static(stack(tf, items, [3])),
            lambda: static(put(tf, items, 0, [1.0])),
            lambda: static(put(tf, items, 0, [[1, 2]])),
            lambda: static(from_tensor(tf, ROWS, [3])),
        )


def case_eager_tensor_array_edges(tf, tmp):
    def array(size=2, **options):
        return tf.TensorArray(tf.float32, size, **options)

    def written_in_place():
        items = array()
        _ = items.write(0, 1.0)
        return [items.read(0), items.write(0, 2.0).read(0)]

    return each(
        written_in_place,
        lambda: array(0).stack(),
        lambda: array(0, element_shape=[3]).stack(),
        lambda: array(element_shape=[1]).stack(),
        lambda: array().read(2),
        lambda: array().write(-1, 1.0),
        lambda: array().write(0, tf.constant(1)),
        lambda: array().write(tf.constant(1, tf.int64), 1).stack(),
        lambda: array().unstack(ROWS),
        lambda: array(5).unstack(ROWS).size(),
        lambda: array(0, dynamic_size=True).unstack(ROWS).write(3, [7, 8]).stack(),
        lambda: array().scatter([0, 2], [1.0, 2.0]),
        lambda: array().split(ROWS, [1, 1, 1]),
        lambda: array().split(ROWS, [1, 1]),
        lambda: array(infer_shape=False).write(0, [1.0]).write(1, [2.0, 3.0]).concat(),
        lambda: array(infer_shape=False).write(0, [1.0]).write(1, [2.0, 3.0]).stack(),
        lambda: array().write(0, ROWS).element_shape.as_list(),
        lambda: tf.TensorArray(tf.float32),
    )


def case_graph_tensor_array_methods(tf, tmp):
    with new_session(tf) as session:
        items = tf.TensorArray(tf.float32, 0, dynamic_size=True).unstack(ROWS).write(4, [7, 8])
        parts = tf.TensorArray(tf.float32, 2, infer_shape=False).split(ROWS, [2, 1])
        placed = tf.TensorArray(tf.int32, 3).scatter([2], [[1, 2]])
        outs = [items.stack(), items.size(), items.gather([4]), items.concat(), parts.read(1)]
        outs += [parts.concat(), placed.stack(), placed.identity().size()]
        empty = tf.TensorArray(tf.float32, 0).stack()
        return [[static(out) for out in outs], session.run(outs), attempt(tf, session, empty)]


def case_graph_tensor_array_mistakes(tf, tmp):
    def array(size=2, **options):
        return tf.TensorArray(tf.float32, size, **options)

    def run(make_array):
        with new_session(tf) as session:
            return session.run(make_array().stack())

    mistakes = [
        lambda: array().write(0, tf.constant(1)),
        lambda: array().unstack(tf.constant([1, 2])),
        lambda: array().scatter([0], tf.constant([1])),
        lambda: array().scatter([3], [1.0]),
        lambda: array(dynamic_size=True).scatter([2], [1.0]),
        lambda: array().scatter([0, 1], [1.0]),
        lambda: array().unstack(ROWS),
        lambda: array().split(ROWS, [1, 1]),
        lambda: array().split(ROWS, [1, 2]),
        lambda: array().write(0, [1.0]).write(1, ROWS),
        lambda: array(-1),
    ]
    return [each(lambda mistake=mistake: run(mistake)) for mistake in mistakes]


def case_mistakes_of_raw_ops_in_a_graph(tf, tmp):
    raw = tf.raw_ops
    with new_session(tf) as session:
        items, queue = reserved(tf, 1, [2]), tf.queue.FIFOQueue(3, tf.string)
        pair, reader = tf.queue.FIFOQueue(3, [tf.int32] * 2), tf.compat.v1.IdentityReader()
        session.run(queue.enqueue([["a", "b"]]))
        builders = [
            lambda: stack(tf, raw.TensorListPushBack(input_handle=items, tensor=[1, 2])),
            lambda: stack(tf, raw.TensorListPushBack(input_handle=items, tensor=[1.0])),
            lambda: pair.enqueue([1]),
            lambda: pair.enqueue_many([1, 2]),
            lambda: pair.dequeue_many(-1),
            lambda: reader.read(queue),
            lambda: reader.read_up_to(queue, [1]),
            lambda: reader.read_up_to(queue, tf.constant(1)),
            lambda: tf.compat.v1.TextLineReader(-1).reset(),
        ]
        return [each(lambda build=build: session.run(build())) for build in builders]


def case_tensor_array_in_a_map(tf, tmp):
    def running_sums(count):
        items, total = tf.TensorArray(tf.int64, 0, dynamic_size=True), tf.constant(0, tf.int64)
        for index in tf.range(count):
            total += index
            items = items.write(tf.cast(index, tf.int32), total)
        return items.stack(), items.read(0) + items.read(0)

    def twice(count):
        return tf.TensorArray(tf.int64, 2).write(0, count).write(1, count * 2).stack()

    counts = tf.data.Dataset.range(1, 4)
    return [list(counts.map(running_sums)), list(counts.map(twice))]


def case_padding_queue_pads_each_batch(tf, tmp):
    with new_session(tf) as session:
        queue = tf.queue.PaddingFIFOQueue(9, [tf.int32, tf.string], [[None, 1], [None]])
        for size in (1, 3, 0, 2):
            session.run(queue.enqueue([np.ones((size, 1), np.int32), tf.fill([size], b"a\0")]))
        batch = queue.dequeue_many(3)
        return [[static(out) for out in batch], session.run(batch), session.run(queue.dequeue())]


def case_queues_with_one_shared_name_are_one(tf, tmp):
    with new_session(tf) as session:
        first, second = (tf.queue.FIFOQueue(3, tf.int32, shared_name="q") for _ in range(2))
        other = tf.queue.FIFOQueue(3, tf.string, shared_name="q")
        session.run(first.enqueue(7))
        return [session.run(second.dequeue()), attempt(tf, session, other.size())]


def case_mistakes_with_queues(tf, tmp):
    with new_session(tf) as session:
        rows = tf.queue.FIFOQueue(3, tf.int32, shapes=[2])
        named = tf.queue.FIFOQueue(3, [tf.int32, tf.int32], names=["a", "b"])
        count = tf.compat.v1.placeholder(tf.int32, [])
        return each(
            lambda: [shape.as_list() for shape in rows.shapes],
            lambda: rows.enqueue([[1, 2, 3]]),
            lambda: rows.enqueue([tf.constant([1.0, 2.0])]),
            lambda: rows.enqueue({"a": 1}),
            lambda: rows.enqueue_many([[1, 2]]),
            lambda: named.enqueue([1, 2]),
            lambda: named.enqueue({"a": 1}),
            lambda: named.enqueue_many({"a": [1], "b": [1, 2]}),
            lambda: session.run(rows.dequeue_many(count), {count: -1}),
            lambda: tf.queue.FIFOQueue(3, tf.int32, shapes=[[None]]),
            lambda: tf.queue.FIFOQueue(3, tf.int32, names=["a", "b"]),
        )


def case_one_run_may_hold_a_dequeue_and_its_enqueue(tf, tmp):
    with new_session(tf) as session:
        queue = tf.queue.FIFOQueue(2, tf.int32, shapes=[()])
        put_all, take = queue.enqueue_many([list(range(7))]), queue.dequeue_many(7)
        return [session.run([take, put_all]), session.run([put_all, take])]


def case_producers_of_ranges_and_slices(tf, tmp):
    with new_session(tf) as session:
        train = tf.compat.v1.train
        numbers = train.range_input_producer(3, 2, shuffle=False).dequeue()
        pairs = train.slice_input_producer([["a", "b"], ROWS[:2]], 1, shuffle=False)
        mixed = train.input_producer(list(range(20)), num_epochs=2, seed=1).dequeue_many(20)
        with runners(tf, session):
            epochs = [epoch.tolist() for epoch in drain(tf, session, mixed)]
            shuffled = [epochs[0] != epochs[1], *[sorted(epoch) for epoch in epochs]]
            return [drain(tf, session, numbers), drain(tf, session, pairs), shuffled]


def case_epochs_without_the_initializer_raise_at_join(tf, tmp):
    with new_session(tf) as session:
        train = tf.compat.v1.train
        take, coordinator = train.string_input_producer(["a"], 1).dequeue(), train.Coordinator()
        threads = train.start_queue_runners(session, coordinator)
        return [attempt(tf, session, take), each(lambda: coordinator.join(threads))]


def case_shuffled_padded_and_joined_batches(tf, tmp):
    with new_session(tf) as session:
        train = tf.compat.v1.train

        def numbers():
            return train.range_input_producer(5, 1, shuffle=False).dequeue()

        mixed = train.shuffle_batch([numbers()], 2, 4, 2, 2, allow_smaller_final_batch=True)
        padded = train.batch([tf.range(numbers())], 2, dynamic_pad=True)
        joined = train.batch_join([{"n": numbers()}, {"n": numbers() + 5}], 10)
        with runners(tf, session):
            return [
                np.sort(np.concatenate(drain(tf, session, mixed))),
                drain(tf, session, padded),
                np.sort(session.run(joined)["n"]),
            ]


def case_batch_of_an_unknown_shape_raises(tf, tmp):
    with tf.Graph().as_default():
        tf.compat.v1.train.batch([tf.compat.v1.placeholder(tf.int32, [None])], 2)


def case_matching_names_feed_a_producer(tf, tmp):
    for name in ("b.txt", "a.txt", "c.bin"):
        make.file(tmp / name, b"")
    with new_session(tf) as session:
        names = tf.convert_to_tensor(tf.compat.v1.train.match_filenames_once("./*.txt"))
        take = tf.compat.v1.train.string_input_producer(names, 1, shuffle=False).dequeue()
        with runners(tf, session):
            return drain(tf, session, take)


def case_record_iterator_and_old_file_functions(tf, tmp):
    v1, name = tf.compat.v1, make.tfrecord(tmp / "a", [b"x\0", b""], "GZIP")
    options = v1.python_io.TFRecordOptions(v1.python_io.TFRecordCompressionType.GZIP)
    return each(
        lambda: list(v1.python_io.tf_record_iterator(name, options)),
        lambda: list(v1.io.tf_record_iterator("absent")),
        lambda: [v1.gfile.Exists(name), v1.gfile.IsDirectory(name), v1.gfile.ListDirectory(".")],
    )


def case_bytes_and_text(tf, tmp):
    compat = tf.compat
    return each(
        lambda: [
            compat.as_bytes("é"),
            compat.as_bytes(bytearray(b"a")),
            compat.as_str(b"\xc3\xa9"),
        ],
        lambda: [compat.as_text("é"), compat.as_str_any(3), compat.as_str_any(b"a")],
        lambda: compat.as_bytes(3),
    )


def case_placeholders_with_and_without_a_default(tf, tmp):
    eager = each(lambda: tf.compat.v1.placeholder(tf.int32))
    with new_session(tf) as session:
        size = tf.compat.v1.placeholder_with_default([1], [None])
        return [eager, static(size), session.run(size), session.run(size + 1, {size: [2, 3]})]
