"""tf.io.decode_raw and its tf.compat.v1 and tf.raw_ops spellings."""

import struct

import numpy as np
from conformance import make

INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "int64"]
FLOATS = ["float16", "float32", "float64"]
BYTES = bytes([1, 2, 3, 4, 0xFC, 0xFD, 0xFE, 0xFF, 0, 0, 0, 0x80, 0x80, 0, 0, 0])
REALS = [0.1, -2.5, 65504.0, -0.0, float("inf"), 6e-8]


def stored(values, name, order):
    return np.array(values, np.dtype(name).newbyteorder(order)).tobytes()


def run_fed(tf, build, value):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        raw = tf.compat.v1.placeholder(tf.string)
        return session.run(build(raw), {raw: value})


def case_integers_little_endian(tf, tmp):
    return {name: tf.io.decode_raw(BYTES, getattr(tf, name)) for name in INTEGERS}


def case_integers_big_endian(tf, tmp):
    return {
        name: tf.io.decode_raw(BYTES, getattr(tf, name), little_endian=False) for name in INTEGERS
    }


def case_floats_little_endian(tf, tmp):
    return {name: tf.io.decode_raw(stored(REALS, name, "<"), getattr(tf, name)) for name in FLOATS}


def case_floats_big_endian(tf, tmp):
    return {
        name: tf.io.decode_raw(stored(REALS, name, ">"), getattr(tf, name), False)
        for name in FLOATS
    }


def case_complex_little_endian(tf, tmp):
    return {
        name: tf.io.decode_raw(stored([1 + 2j, -0.1j], name, "<"), getattr(tf, name))
        for name in ("complex64", "complex128")
    }


def case_complex_big_endian_swaps_each_part_alone(tf, tmp):
    return {
        name: tf.io.decode_raw(stored([1 + 2j, -0.1j], name, ">"), getattr(tf, name), False)
        for name in ("complex64", "complex128")
    }


def case_bfloat16_in_both_byte_orders(tf, tmp):
    little = tf.io.decode_raw(b"\x80\x3f\x49\xc0", tf.bfloat16)
    big = tf.io.decode_raw(b"\x3f\x80\xc0\x49", tf.bfloat16, little_endian=False)
    return [little.dtype.name, tf.cast(little, tf.float32), tf.cast(big, tf.float32)]


def case_bool_from_zeros_and_ones(tf, tmp):
    return tf.io.decode_raw([b"\0\1\1", b"\1\0\0"], tf.bool)


def case_nan_bits_are_kept(tf, tmp):
    bits = [0x7F800001, 0xFFC12345, 0x7FFFFFFF]
    little = tf.io.decode_raw(struct.pack("<3I", *bits), tf.float32)
    big = tf.io.decode_raw(struct.pack(">3I", *bits), tf.float32, little_endian=False)
    return [little.numpy().view(np.uint32), big.numpy().view(np.uint32)]


def case_adds_one_axis_at_every_rank(tf, tmp):
    inputs = [b"ab", [b"ab"], [[b"ab", b"cd"]], [[[b"abcd"], [b"efgh"]]]]
    return [tf.io.decode_raw(value, tf.int16) for value in inputs]


def case_trailing_nul_bytes_are_kept(tf, tmp):
    rows = [b"a\0\0", b"\0\0\0"]
    return [tf.io.decode_raw(value, tf.uint8) for value in (rows, np.array(rows, object))]


def case_str_is_encoded_as_utf8(tf, tmp):
    return tf.io.decode_raw(["é", "ab"], tf.uint8)


def case_empty_strings_give_an_axis_of_zero(tf, tmp):
    return [tf.io.decode_raw(value, tf.float64) for value in (b"", [b"", b""])]


def case_no_strings_give_an_axis_of_zero(tf, tmp):
    return [
        tf.io.decode_raw([], tf.int32),
        tf.io.decode_raw(tf.constant(np.empty((3, 0), object), tf.string), tf.uint8),
    ]


def case_out_type_as_numpy_type_or_name(tf, tmp):
    return [tf.io.decode_raw(b"abcd", kind) for kind in (np.int16, np.dtype("int32"), "uint8")]


def case_large_fed_batch(tf, tmp):
    rows = [make.noise(seed, 4096).astype(np.uint8).tobytes() for seed in range(64)]
    return run_fed(tf, lambda raw: tf.io.decode_raw(raw, tf.int32, little_endian=False), rows)


def case_unequal_lengths_raise(tf, tmp):
    return tf.io.decode_raw([b"abcd", b"ab"], tf.uint8)


def case_fed_empty_string_beside_a_full_one_raises(tf, tmp):
    return run_fed(tf, lambda raw: tf.io.decode_raw(raw, tf.uint8), [b"", b"ab"])


def case_length_not_a_multiple_of_the_item_raises(tf, tmp):
    return tf.io.decode_raw(b"abcdef", tf.float32)


def case_fixed_length_pads_and_cuts(tf, tmp):
    return tf.io.decode_raw([b"", b"ab", b"abcd", b"abcdefg"], tf.uint8, fixed_length=4)


def case_fixed_length_counts_bytes_for_every_type(tf, tmp):
    return {
        name: tf.io.decode_raw([BYTES[:3], BYTES], getattr(tf, name), fixed_length=8)
        for name in [*INTEGERS, "float32", "float64"]
    }


def case_fixed_length_big_endian_pads_before_swapping(tf, tmp):
    rows = [b"\1", b"\1\2\3", b"\1\2\3\4\5", BYTES]
    return {
        name: tf.io.decode_raw(rows, getattr(tf, name), little_endian=False, fixed_length=8)
        for name in ("uint16", "int32", "int64")
    }


def case_fixed_length_on_scalar_matrix_and_no_strings(tf, tmp):
    inputs = [b"a", [[b"a", b"bcd"], [b"", b"efghi"]], tf.constant([], tf.string)]
    return [tf.io.decode_raw(value, tf.int16, fixed_length=4) for value in inputs]


def case_fixed_length_from_a_placeholder(tf, tmp):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        length = tf.compat.v1.placeholder(tf.int32, [])
        out = tf.io.decode_raw([b"abc", b"d"], tf.uint16, fixed_length=length)
        return [session.run(out, {length: value}) for value in (2, 6)]


def case_fixed_length_not_a_multiple_of_the_item_raises(tf, tmp):
    return tf.io.decode_raw(b"abcdefgh", tf.int32, fixed_length=6)


def case_fixed_length_of_zero_raises(tf, tmp):
    return tf.io.decode_raw(b"ab", tf.uint8, fixed_length=0)


def case_v1_takes_input_bytes_or_the_old_name(tf, tmp):
    return [
        tf.compat.v1.decode_raw(b"\1\2", tf.int16),
        tf.compat.v1.decode_raw(input_bytes=b"\1\2", out_type=tf.uint8),
        tf.compat.v1.decode_raw(bytes=b"\1\2", out_type=tf.int16, little_endian=False),
        tf.compat.v1.io.decode_raw(bytes=[b"\1\2"], out_type=tf.int8),
    ]


def case_v1_with_both_names_raises(tf, tmp):
    return tf.compat.v1.decode_raw(input_bytes=b"a", bytes=b"b", out_type=tf.uint8)


def case_v1_without_out_type_raises(tf, tmp):
    return tf.compat.v1.decode_raw(b"a")


def case_raw_ops(tf, tmp):
    return [
        tf.raw_ops.DecodeRaw(bytes=[b"\1\2"], out_type=tf.uint16, little_endian=False),
        tf.raw_ops.DecodePaddedRaw(input_bytes=[b"\1"], fixed_length=4, out_type=tf.uint16),
    ]
