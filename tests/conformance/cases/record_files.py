"""The formats behind the readers (TFRecord, text lines, fixed length) and tf.io.TFRecordWriter."""

import contextlib
import zlib

import numpy as np
from conformance import make

RECORDS = [b"first", b"second one", b"third"]
FRAMED = make.framed(RECORDS)
SECOND = len(make.framed(RECORDS[:1]))  # where the second record starts


@contextlib.contextmanager
def reading(tf, kind, names, **options):
    """A session, the named reader, and a closed queue of the file names."""
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        queue = tf.compat.v1.FIFOQueue(len(names), [tf.string], shapes=[()])
        session.run(queue.enqueue_many([names]))
        session.run(queue.close())
        yield session, getattr(tf.compat.v1, kind)(**options), queue


def until_error(tf, kind, names, **options):
    """Every (key, value), then the name of the error that ended them."""
    results = []
    with reading(tf, kind, names, **options) as (session, reader, queue):
        out = reader.read(queue)
        try:
            while len(results) < 1000:
                results.append(session.run(out))
        except tf.errors.OpError as error:
            results.append(type(error).__name__)
    return results


def records(tf, tmp, data, compression=""):
    options = tf.io.TFRecordOptions(compression_type=compression)
    return until_error(tf, "TFRecordReader", [make.file(tmp / "f", data)], options=options)


def lines(tf, tmp, data, **options):
    return until_error(tf, "TextLineReader", [make.file(tmp / "f", data)], **options)


def fixed(tf, tmp, data, **options):
    return until_error(tf, "FixedLengthRecordReader", [make.file(tmp / "f", data)], **options)


def flipped(data, position):
    out = bytearray(data)
    out[position] ^= 1
    return bytes(out)


def written(tf, tmp, items, options=None):
    with tf.io.TFRecordWriter(str(tmp / "out"), options) as writer:
        for item in items:
            writer.write(item)
    return (tmp / "out").read_bytes()


def case_tfrecord_file_with_no_records(tf, tmp):
    kinds = ("", "GZIP", "ZLIB")
    return [
        [records(tf, tmp, b"", kind), records(tf, tmp, make.compressed(b"", kind), kind)]
        for kind in kinds
    ]


def case_tfrecord_records_of_length_zero(tf, tmp):
    return records(tf, tmp, make.framed([b"", b"\0", b"", b""]))


def case_tfrecord_record_of_a_megabyte(tf, tmp):
    big = make.noise(2, 1 << 20).astype(np.uint8).tobytes()
    return records(tf, tmp, make.framed([big, b"after"]))


def case_tfrecord_compressed_keys_are_uncompressed_offsets(tf, tmp):
    return [records(tf, tmp, make.compressed(FRAMED, kind), kind) for kind in ("GZIP", "ZLIB")]


def case_tfrecord_reader_options_as_a_string(tf, tmp):
    name = make.tfrecord(tmp / "f", RECORDS, "GZIP")
    return until_error(tf, "TFRecordReader", [name], options="GZIP")


def case_tfrecord_gzip_members_may_split_a_record(tf, tmp):
    parts = [FRAMED[:5], FRAMED[5:SECOND], FRAMED[SECOND:]]
    return records(tf, tmp, b"".join(make.compressed(part, "GZIP") for part in parts), "GZIP")


def case_tfrecord_cut_anywhere_after_a_whole_header_is_data_loss(tf, tmp):
    return [records(tf, tmp, FRAMED[: SECOND + kept]) for kept in (12, 15, 22, 25)]


def case_tfrecord_flipped_bit_in_any_field_is_data_loss(tf, tmp):
    fields = {"length": 0, "length_crc": 9, "data": 14, "data_crc": 24}
    return {name: records(tf, tmp, flipped(FRAMED, SECOND + at)) for name, at in fields.items()}


def case_tfrecord_reader_stays_on_a_bad_record_until_reset(tf, tmp):
    names = [make.file(tmp / "a", flipped(FRAMED, 13)), make.tfrecord(tmp / "b", [b"good"])]
    with reading(tf, "TFRecordReader", names) as (session, reader, queue):
        out, failures = reader.read(queue), 0
        for _ in range(3):
            try:
                session.run(out)
            except tf.errors.DataLossError:
                failures += 1
        session.run(reader.reset())
        return [failures, session.run(out)]


def case_tfrecord_bad_record_inside_a_batch_raises(tf, tmp):
    name = make.file(tmp / "f", flipped(FRAMED, -1))
    with reading(tf, "TFRecordReader", [name]) as (session, reader, queue):
        return session.run(reader.read_up_to(queue, 10))


def case_tfrecord_wrong_compression_type_is_data_loss(tf, tmp):
    kinds = ("", "GZIP", "ZLIB")
    return {
        f"{actual or 'plain'} read as {claimed or 'plain'}": records(
            tf, tmp, make.compressed(FRAMED, actual), claimed
        )
        for actual in kinds
        for claimed in kinds
        if actual != claimed
    }


def case_tfrecord_wrong_gzip_checksum_ends_in_data_loss(tf, tmp):
    return records(tf, tmp, flipped(make.compressed(FRAMED, "GZIP"), -6), "GZIP")[-1]


def case_writer_bytes(tf, tmp):
    return [written(tf, tmp, [b"abc", b"", "é"]).hex(), written(tf, tmp, [])]


def case_writer_compressed_content(tf, tmp):
    return [
        zlib.decompress(written(tf, tmp, RECORDS, "GZIP"), wbits=31) == FRAMED,
        zlib.decompress(written(tf, tmp, RECORDS, tf.io.TFRecordOptions("ZLIB"))) == FRAMED,
    ]


def case_writer_compressed_bytes_with_stock_zlib(tf, tmp):
    items = [make.noise(seed, 30_000, 7).astype(np.uint8).tobytes() for seed in range(12)]
    fast = tf.io.TFRecordOptions("ZLIB", compression_level=1)
    return [written(tf, tmp, items, options) for options in ("GZIP", "ZLIB", fast)]


def case_writer_flush_makes_records_visible(tf, tmp):
    with tf.io.TFRecordWriter(str(tmp / "out")) as writer:
        writer.write(b"early")
        writer.flush()
        return until_error(tf, "TFRecordReader", [str(tmp / "out")])


def case_writer_write_after_close_raises(tf, tmp):
    writer = tf.io.TFRecordWriter(str(tmp / "out"))
    writer.close()
    writer.close()
    writer.write(b"late")


def case_writer_into_a_missing_folder_raises(tf, tmp):
    tf.io.TFRecordWriter(str(tmp / "absent" / "out"))


def case_writer_lower_case_compression_raises(tf, tmp):
    tf.io.TFRecordWriter(str(tmp / "out"), "gzip")


def case_text_crlf_and_lf_mixed(tf, tmp):
    return lines(tf, tmp, b"a\r\nb\n\r\nc\r\n")


def case_text_lone_cr_stays_inside_the_line(tf, tmp):
    return lines(tf, tmp, b"a\rb\n\rc\nd\r\r\n")


def case_text_last_line_without_newline(tf, tmp):
    return [lines(tf, tmp, data) for data in (b"a\nb", b"a\nb\r")]


def case_text_empty_lines_are_records(tf, tmp):
    return [lines(tf, tmp, data) for data in (b"", b"\n", b"\n\na\n\n")]


def case_text_nul_and_other_bytes_are_kept(tf, tmp):
    return lines(tf, tmp, b" \xef\xbb\xbf a\t\n\0\nb\0\n\xff\x0b\x0c\x1a\x85\xe2\x80\xa8c\n")


def case_text_long_lines(tf, tmp):
    return lines(tf, tmp, b"x" * (256 * 1024 - 1) + b"\r\n" + b"y" * 700_000 + b"\nz")


def case_text_header_is_skipped_in_every_file_but_numbered(tf, tmp):
    contents = {"a": b"h\n\n1\n2\n", "short": b"h\n", "empty": b"", "b": b"h\r\nh\r\n3"}
    names = [make.file(tmp / name, data) for name, data in contents.items()]
    return until_error(tf, "TextLineReader", names, skip_header_lines=2)


def case_fixed_header_and_footer_in_every_file(tf, tmp):
    contents = {"a": b"HHaaabbbFFFF", "bare": b"HHFFFF", "b": b"HHcccFFFF"}
    names = [make.file(tmp / name, data) for name, data in contents.items()]
    sizes = {"record_bytes": 3, "header_bytes": 2, "footer_bytes": 4}
    return until_error(tf, "FixedLengthRecordReader", names, **sizes)


def case_fixed_short_hop_overlaps_records(tf, tmp):
    return fixed(tf, tmp, b"01234567F", record_bytes=4, hop_bytes=2, footer_bytes=1)


def case_fixed_long_hop_leaves_gaps(tf, tmp):
    return [
        fixed(tf, tmp, data, record_bytes=2, hop_bytes=5, header_bytes=1)
        for data in (b"Haa...bb", b"Haa...bb...")
    ]


def case_fixed_sizes_apply_to_the_uncompressed_bytes(tf, tmp):
    sizes = {"record_bytes": 2, "header_bytes": 3, "footer_bytes": 1}
    return [
        fixed(tf, tmp, make.compressed(b"HHHaabbF", kind), encoding=kind, **sizes)
        for kind in ("GZIP", "ZLIB")
    ]


def case_fixed_plain_file_read_as_gzip_is_data_loss(tf, tmp):
    return fixed(tf, tmp, b"aabbccdd", record_bytes=2, encoding="GZIP")
