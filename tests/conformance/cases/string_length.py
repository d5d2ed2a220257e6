"""tf.strings.length."""

import numpy as np
from conformance import make

WORDS = ["weir", "écluse", "水車", "🌊", ""]


def chars(tf, value):
    return tf.strings.length(value, unit="UTF8_CHAR")


def case_counts_bytes_by_default(tf, tmp):
    return [tf.strings.length(WORDS), tf.strings.length(WORDS, unit="BYTE")]


def case_counts_characters_of_one_to_four_bytes(tf, tmp):
    return chars(tf, WORDS)


def case_counts_code_points_not_graphemes(tf, tmp):
    return chars(tf, ["e\u0301", "\U0001f469\u200d\U0001f527", "\ufeffa", "\r\n"])


def case_keeps_the_shape(tf, tmp):
    return [tf.strings.length(value) for value in (b"abc", [[b"a", b""]], [[[b"ab"], [b"cde"]]])]


def case_no_elements(tf, tmp):
    empty = tf.constant(np.empty((0, 3), object), tf.string)
    return [tf.strings.length([]), tf.strings.length(empty), chars(tf, empty)]


def case_nul_bytes_count(tf, tmp):
    values = [b"\0", b"a\0b", b"a\0\0"]
    return [tf.strings.length(values), chars(tf, values)]


def case_stray_continuation_bytes_count_as_nothing(tf, tmp):
    return chars(tf, [b"\x80", b"\x80\xbfa", b"a\x80b", b"\xc3\xa9\xa9"])


def case_other_invalid_utf8_counts_each_lead_byte(tf, tmp):
    return chars(tf, [b"\xff\xfe", b"\xe2\x82", b"\xe2a", b"\xc0\x80", b"\xed\xa0\x80"])


def case_long_random_bytes(tf, tmp):
    values = [make.noise(seed, 70_000 * seed).astype(np.uint8).tobytes() for seed in (1, 2)]
    return [tf.strings.length(values), chars(tf, values)]


def case_numpy_arrays_of_str_bytes_and_objects(tf, tmp):
    arrays = [np.array(["é", "abc"]), np.array([b"a", b"bcd"]), np.array(["é", b"\0"], object)]
    return [tf.strings.length(array) for array in arrays]


def case_unit_is_second_in_v2_and_third_in_v1(tf, tmp):
    return [
        tf.strings.length("é", "UTF8_CHAR"),
        tf.compat.v1.strings.length("é", "a_name"),
        tf.compat.v1.strings.length("é", None, "UTF8_CHAR"),
        tf.raw_ops.StringLength(input="é", unit="UTF8_CHAR"),
    ]


def case_fed_in_a_graph(tf, tmp):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        text = tf.compat.v1.placeholder(tf.string)
        both = [tf.strings.length(text), chars(tf, text)]
        return [session.run(both, {text: value}) for value in (WORDS, "é", [[b"a\0"]])]


def case_unknown_unit_raises(tf, tmp):
    return tf.strings.length("a", unit="CHAR")


def case_integer_tensor_raises(tf, tmp):
    return tf.strings.length(tf.constant([1, 2]))
