"""The tf.compat.v1 readers: keys, batches, counters and state. File formats: record_files.py."""

import contextlib

from conformance import make


@contextlib.contextmanager
def queued(tf, names, close=True):
    """A session in a new graph, and a queue in it that holds the names."""
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        queue = tf.compat.v1.FIFOQueue(32, [tf.string], shapes=[()])
        session.run(queue.enqueue_many([tf.constant(names, tf.string)]))
        if close:
            session.run(queue.close())
        yield session, queue


def drain(tf, session, fetches):
    results = []
    with contextlib.suppress(tf.errors.OutOfRangeError):
        while len(results) < 1000:
            results.append(session.run(fetches))
    return results


def read_all(tf, kind, names, batch=None, **options):
    """Every (key, value), or every (keys, values) of read_up_to, from the named reader."""
    with queued(tf, names) as (session, queue):
        reader = getattr(tf.compat.v1, kind)(**options)
        out = reader.read(queue) if batch is None else reader.read_up_to(queue, batch)
        return drain(tf, session, out)


def attempt(tf, session, fetches, **options):
    try:
        return session.run(fetches, **options)
    except tf.errors.OpError as error:
        return type(error).__name__


def texts(tmp, *counts):
    """Files a.txt, b.txt and so on, with these numbers of lines."""
    return [
        make.file(tmp / f"{name}.txt", "".join(f"{name}{i}\n" for i in range(count)).encode())
        for name, count in zip("abcdefgh", counts, strict=False)
    ]


def counters(session, reader):
    return session.run([reader.num_records_produced(), reader.num_work_units_completed()])


def case_tfrecord_key_is_name_and_byte_offset(tf, tmp):
    names = [make.tfrecord(tmp / "a.rec", [b"one", b"three"]), make.tfrecord(tmp / "b.rec", [b"x"])]
    return read_all(tf, "TFRecordReader", names)


def case_text_key_is_name_and_line_from_one(tf, tmp):
    return read_all(tf, "TextLineReader", texts(tmp, 2, 1))


def case_fixed_length_key_is_name_and_index_from_zero(tf, tmp):
    names = [make.file(tmp / "a.bin", b"aa\0bb\0"), make.file(tmp / "b.bin", b"\n\r\n")]
    return read_all(tf, "FixedLengthRecordReader", names, record_bytes=3)


def case_whole_file_key_is_the_name(tf, tmp):
    names = [make.file(tmp / "a", b"two\r\nlines\0"), make.file(tmp / "b", b"")]
    return read_all(tf, "WholeFileReader", names)


def case_identity_gives_the_work_item_twice(tf, tmp):
    return read_all(tf, "IdentityReader", [b"no such file", b"", b"\xff\0"])


def case_key_keeps_the_name_as_it_was_spelled(tf, tmp):
    (tmp / "sub").mkdir()
    make.file(tmp / "sub" / "é:1.txt", b"line\n")
    return read_all(tf, "TextLineReader", ["./sub/../sub//é:1.txt"])


def case_results_have_named_fields(tf, tmp):
    with queued(tf, texts(tmp, 3)) as (session, queue):
        reader = tf.compat.v1.TextLineReader()
        one, many = session.run(reader.read(queue)), session.run(reader.read_up_to(queue, 5))
        return [one.key, one.value, many.keys, many.values]


def case_up_to_stops_short_at_the_end_of_each_file(tf, tmp):
    return read_all(tf, "TextLineReader", texts(tmp, 5, 1, 2), batch=3)


def case_up_to_gives_no_empty_batch_after_an_exact_fit(tf, tmp):
    names = [make.tfrecord(tmp / name, [b"1", b"2", b"3", b"4"]) for name in "ab"]
    return read_all(tf, "TFRecordReader", names, batch=2)


def case_up_to_passes_over_empty_files(tf, tmp):
    return read_all(tf, "TextLineReader", texts(tmp, 0, 2, 0, 0, 1, 0), batch=10)


def case_up_to_gives_one_whole_file_at_a_time(tf, tmp):
    return read_all(tf, "WholeFileReader", texts(tmp, 1, 0, 2), batch=10)


def case_up_to_gives_one_identity_item_at_a_time(tf, tmp):
    return read_all(tf, "IdentityReader", ["x", "y"], batch=2)


def case_up_to_zero_takes_nothing_from_the_queue(tf, tmp):
    with queued(tf, texts(tmp, 1)) as (session, queue):
        out = session.run(tf.compat.v1.TextLineReader().read_up_to(queue, 0))
        return [out, session.run(queue.size())]


def case_up_to_with_a_fed_count(tf, tmp):
    with queued(tf, texts(tmp, 6)) as (session, queue):
        count = tf.compat.v1.placeholder(tf.int64, [])
        _, values = tf.compat.v1.TextLineReader().read_up_to(queue, count)
        return [session.run(values, {count: value}) for value in (1, 3, 100)]


def case_up_to_does_not_wait_to_fill_a_batch(tf, tmp):
    with queued(tf, texts(tmp, 2), close=False) as (session, queue):
        return session.run(tf.compat.v1.TextLineReader().read_up_to(queue, 50))


def case_up_to_many_records(tf, tmp):
    records = [bytes([size]) * size for size in make.noise(5, 2500, 40).tolist()]
    return read_all(tf, "TFRecordReader", [make.tfrecord(tmp / "a.rec", records)], batch=1024)


def case_up_to_feeds_decode_raw(tf, tmp):
    with queued(tf, [make.file(tmp / "a.bin", bytes(range(20)))]) as (session, queue):
        _, values = tf.compat.v1.FixedLengthRecordReader(4).read_up_to(queue, 3)
        return drain(tf, session, tf.io.decode_raw(values, tf.uint16))


def case_up_to_on_a_closed_empty_queue_raises(tf, tmp):
    with queued(tf, []) as (session, queue):
        return session.run(tf.compat.v1.TFRecordReader().read_up_to(queue, 4))


def case_read_on_an_open_empty_queue_times_out_and_recovers(tf, tmp):
    with queued(tf, [], close=False) as (session, queue):
        out = tf.compat.v1.TextLineReader().read(queue)
        first = attempt(tf, session, out, options=tf.compat.v1.RunOptions(timeout_in_ms=50))
        session.run(queue.enqueue(texts(tmp, 1)))
        return [first, session.run(out)]


def case_raw_op_takes_the_two_handles(tf, tmp):
    with queued(tf, texts(tmp, 3)) as (session, queue):
        out = tf.raw_ops.ReaderReadUpToV2(
            reader_handle=tf.raw_ops.TextLineReaderV2(skip_header_lines=1),
            queue_handle=queue.queue_ref,
            num_records=5,
        )
        return session.run(out)


def case_two_readers_take_different_files_from_one_queue(tf, tmp):
    with queued(tf, texts(tmp, 2, 1, 1)) as (session, queue):
        left, right = (tf.compat.v1.TextLineReader().read(queue).value for _ in range(2))
        return [session.run(out) for out in (left, right, right, left)]


def case_counters_after_each_read(tf, tmp):
    with queued(tf, texts(tmp, 2, 0, 1)) as (session, queue):
        reader = tf.compat.v1.TextLineReader()
        value = reader.read(queue).value
        return [[attempt(tf, session, value), counters(session, reader)] for _ in range(4)]


def case_counters_after_full_and_short_batches(tf, tmp):
    with queued(tf, texts(tmp, 2, 1)) as (session, queue):
        reader = tf.compat.v1.TextLineReader()
        values = reader.read_up_to(queue, 2).values
        return [[session.run(values), counters(session, reader)] for _ in range(2)]


def case_whole_file_completes_its_work_unit_at_once(tf, tmp):
    with queued(tf, texts(tmp, 1, 1)) as (session, queue):
        reader = tf.compat.v1.WholeFileReader()
        before = counters(session, reader)
        session.run(reader.read(queue))
        return [before, counters(session, reader)]


def case_reset_leaves_the_file_and_clears_the_counters(tf, tmp):
    with queued(tf, texts(tmp, 3, 1)) as (session, queue):
        reader = tf.compat.v1.TextLineReader()
        out = reader.read(queue)
        steps = [session.run(out), session.run(reader.reset()), counters(session, reader)]
        return [steps, drain(tf, session, out)]


def case_which_readers_support_serialize(tf, tmp):
    v1 = tf.compat.v1
    with tf.Graph().as_default():
        readers = [v1.IdentityReader(), v1.WholeFileReader(), v1.TextLineReader()]
        readers += [v1.TFRecordReader(), v1.FixedLengthRecordReader(1)]
        return [reader.supports_serialize for reader in readers]


def case_serialized_state_bytes(tf, tmp):
    with queued(tf, ["first", "second"]) as (session, queue):
        reader = tf.compat.v1.IdentityReader()
        states = [session.run(reader.serialize_state())]
        for _ in range(2):
            session.run(reader.read(queue))
            states.append(session.run(reader.serialize_state()))
        return states


def case_restore_state_sets_the_counters_not_the_queue(tf, tmp):
    with queued(tf, texts(tmp, 1, 1, 1)) as (session, queue):
        reader = tf.compat.v1.WholeFileReader()
        key = reader.read(queue).key
        session.run(key)
        state = session.run(reader.serialize_state())
        session.run(key)
        session.run(reader.restore_state(state))
        return [counters(session, reader), session.run(key), counters(session, reader)]


def case_restore_state_from_junk_raises(tf, tmp):
    with queued(tf, []) as (session, _):
        return session.run(tf.compat.v1.IdentityReader().restore_state(b"junk"))


def case_serialize_state_of_a_tfrecord_reader_raises(tf, tmp):
    with queued(tf, []) as (session, _):
        return session.run(tf.compat.v1.TFRecordReader().serialize_state())


def case_missing_file_fails_one_read_then_the_next_file_follows(tf, tmp):
    with queued(tf, ["absent.txt", *texts(tmp, 1)]) as (session, queue):
        out = tf.compat.v1.TextLineReader().read(queue)
        return [attempt(tf, session, out) for _ in range(3)]


def case_missing_whole_file_raises(tf, tmp):
    return read_all(tf, "WholeFileReader", ["absent"])


def case_folder_instead_of_a_file_raises(tf, tmp):
    (tmp / "folder").mkdir()
    return read_all(tf, "TFRecordReader", ["folder"])


def case_queue_of_integers_raises(tf, tmp):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        queue = tf.compat.v1.FIFOQueue(1, tf.int32)
        session.run(queue.enqueue(1))
        return session.run(tf.compat.v1.IdentityReader().read(queue))


def case_reader_outside_a_graph_raises(tf, tmp):
    tf.compat.v1.TextLineReader()
