"""tf.io.decode_compressed."""

import gzip
import io
import struct
import zlib

import numpy as np
from conformance import make

TEXT = b"water over the wheel, " * 40
ZSTD_TEXT = bytes.fromhex(
    "28b52ffd647002ed0000b07761746572206f7665722074686520776865656c2c200100ae66359b62f1264e"
)


def flipped(data, position):
    out = bytearray(data)
    out[position] ^= 1
    return bytes(out)


def zstd_stored(data):
    """A Zstandard frame that states its size and holds the data in one uncompressed block."""
    block = (len(data) << 3 | 1).to_bytes(3, "little")
    return b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(data)) + block + data


def run_fed(tf, compression, value):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        packed = tf.compat.v1.placeholder(tf.string)
        return session.run(tf.io.decode_compressed(packed, compression), {packed: value})


def case_gzip_scalar(tf, tmp):
    return tf.io.decode_compressed(make.compressed(TEXT, "GZIP"), "GZIP")


def case_zlib_vector_of_different_lengths(tf, tmp):
    packed = [zlib.compress(item) for item in (b"a", b"", b"\0\xff\0", b"longer than the rest")]
    return tf.io.decode_compressed(packed, compression_type="ZLIB")


def case_matrix_keeps_its_shape(tf, tmp):
    packed = [[make.compressed(b"%d.%d" % (r, c), "GZIP") for c in range(3)] for r in range(2)]
    return tf.io.decode_compressed(packed, "GZIP")


def case_default_type_copies_even_compressed_input(tf, tmp):
    packed = make.compressed(TEXT, "GZIP")
    return [
        tf.io.decode_compressed([b"plain", b""]),
        tf.io.decode_compressed(packed).numpy() == packed,
        tf.io.decode_compressed(packed, None).numpy() == packed,
    ]


def case_other_spellings_of_the_op(tf, tmp):
    packed = zlib.compress(b"same")
    return [
        tf.raw_ops.DecodeCompressed(bytes=packed, compression_type="ZLIB"),
        tf.compat.v1.decode_compressed(bytes=packed, compression_type="ZLIB"),
        tf.compat.v1.io.decode_compressed(packed, b"ZLIB"),
    ]


def case_tensor_with_no_elements(tf, tmp):
    return tf.io.decode_compressed(tf.constant(np.empty((2, 0), object), tf.string), "GZIP")


def case_empty_string_gives_empty_string(tf, tmp):
    return [tf.io.decode_compressed(b"", kind) for kind in ("GZIP", "ZLIB")]


def case_output_of_several_megabytes(tf, tmp):
    data = make.noise(1, 3_000_000, 16).astype(np.uint8).tobytes()
    return tf.io.decode_compressed(zlib.compress(data, 1), "ZLIB")


def case_zlib_every_level_and_a_small_window(tf, tmp):
    small = zlib.compressobj(wbits=9)
    packed = [zlib.compress(TEXT, level) for level in range(10)]
    packed.append(small.compress(TEXT) + small.flush())
    return [item == TEXT for item in tf.io.decode_compressed(packed, "ZLIB").numpy()]


def case_gzip_header_with_a_file_name(tf, tmp):
    buffer = io.BytesIO()
    with gzip.GzipFile("wheel.txt", "wb", fileobj=buffer, mtime=12345) as out:
        out.write(b"named")
    return tf.io.decode_compressed(buffer.getvalue(), "GZIP")


def case_gzip_members_are_joined(tf, tmp):
    members = [make.compressed(part, "GZIP") for part in (b"one ", b"two ", b"three")]
    return tf.io.decode_compressed(b"".join(members), "GZIP")


def case_fed_in_a_graph(tf, tmp):
    packed = [make.compressed(item, "GZIP") for item in (b"x\0", b"yy")]
    return [run_fed(tf, "GZIP", packed), run_fed(tf, "GZIP", packed[0])]


def case_then_decode_raw_and_reshape(tf, tmp):
    rows = np.arange(12, dtype="<f4").reshape(2, 6) / 3
    plain = tf.io.decode_compressed([zlib.compress(row.tobytes()) for row in rows], "ZLIB")
    return tf.reshape(tf.io.decode_raw(plain, tf.float32), [-1, 2, 3])


def case_zlib_data_as_gzip_raises(tf, tmp):
    return tf.io.decode_compressed(zlib.compress(TEXT), "GZIP")


def case_gzip_data_as_zlib_raises(tf, tmp):
    return tf.io.decode_compressed(make.compressed(TEXT, "GZIP"), "ZLIB")


def case_one_plain_element_in_a_fed_batch_raises(tf, tmp):
    return run_fed(tf, "ZLIB", [zlib.compress(b"fine"), b"not compressed"])


def case_gzip_wrong_checksum_raises(tf, tmp):
    return tf.io.decode_compressed(flipped(make.compressed(TEXT, "GZIP"), -6), "GZIP")


def case_zlib_wrong_checksum_raises(tf, tmp):
    return tf.io.decode_compressed(flipped(zlib.compress(TEXT), -1), "ZLIB")


def case_gzip_followed_by_other_bytes_raises(tf, tmp):
    return tf.io.decode_compressed(make.compressed(TEXT, "GZIP") + b"leftover", "GZIP")


def case_lower_case_type_raises(tf, tmp):
    return tf.io.decode_compressed(make.compressed(TEXT, "GZIP"), "gzip")


def case_type_spelled_none_raises_when_run(tf, tmp):
    return run_fed(tf, "NONE", b"plain")


def case_zstd_frames(tf, tmp):
    return tf.io.decode_compressed([ZSTD_TEXT, zstd_stored(b"kept"), zstd_stored(b"")], "ZSTD")


def case_zstd_truncated_raises(tf, tmp):
    return tf.io.decode_compressed(ZSTD_TEXT[:-7], "ZSTD")
