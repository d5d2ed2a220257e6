"""Corners of the readers, the core ops' arguments and the Session."""

import warnings

from conformance import make
from conformance.answers import error_names
from conformance.cases.graph import new_session
from conformance.cases.readers import read_all


def case_text_reader_takes_any_bytes_as_they_are(tf, tmp):
    texts = b"a\rb\rc", b"a\rb\r", b"\xff\xfea\0\n\0"
    with warnings.catch_warnings(action="ignore"):
        return [read_all(tf, "TextLineReader", [make.file(tmp / "f", text)]) for text in texts]


def case_a_last_cr_alone_is_no_line(tf, tmp):
    names = [make.file(tmp / "a", b"\r"), make.file(tmp / "b", b"b\n\r")]
    return [read_all(tf, "TextLineReader", names), list(tf.data.TextLineDataset(names))]


def case_attributes_of_the_wrong_python_type(tf, tmp):
    return error_names(
        lambda: tf.io.decode_raw(b"ab", "no such type"),
        lambda: tf.io.decode_raw(b"ab", None),
        lambda: tf.io.decode_raw(b"ab", tf.int16, little_endian="no"),
        lambda: tf.io.decode_compressed(b"", 3),
        lambda: tf.strings.length("a", unit=1),
    )


def case_fixed_length_that_does_not_divide_fails_when_built(tf, tmp):
    with tf.Graph().as_default():
        return error_names(lambda: tf.io.decode_raw(b"ab", tf.int16, fixed_length=3))


def case_fetches_and_feeds_that_do_not_fit(tf, tmp):
    with new_session(tf) as session:
        x = tf.compat.v1.placeholder(tf.int32, name="x")
        return error_names(
            lambda: session.run("y:0"),
            lambda: session.run("x:1"),
            lambda: session.run(x, {"y:0": 1}),
            lambda: session.run(x, {x: 2**40}),
            lambda: session.run(b"x:0", {x: 1}),
        )


def case_options_can_be_set_afterwards(tf, tmp):
    config, options = tf.compat.v1.ConfigProto(device_count={"GPU": 0}), tf.compat.v1.RunOptions()
    config.gpu_options.allow_growth = True
    config.operation_timeout_in_ms = options.timeout_in_ms = 20
    with new_session(tf) as plain, tf.compat.v1.Session(config=config) as timed:
        waiting = tf.queue.FIFOQueue(1, tf.int32).dequeue()
        return error_names(lambda: timed.run(waiting), lambda: plain.run(waiting, options=options))


def case_walking_a_graph(tf, tmp):
    with new_session(tf) as session, tf.name_scope("outer") as scope:
        text = tf.compat.v1.placeholder(tf.string)
        size = tf.strings.length(text, name=scope)
        return [
            [node.name for node in text.consumers()],
            [output.name for output in size.op.values()],
            [session.graph.get_name_scope(), session.graph.finalized],
            session.make_callable(size, [text])(b"abc"),
        ]


def case_names_of_producers(tf, tmp):
    produce = tf.compat.v1.train.string_input_producer
    with tf.Graph().as_default():
        return [
            produce(["a"]).name,
            produce(["a"], name="n").name,
            error_names(lambda: produce("a")),
        ]
