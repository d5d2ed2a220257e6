"""WAV files as programs really write them read like clean ones, or the message says why not."""

import struct

import numpy as np
import pytest
from conformance.cases.audio_and_signal import wav

import headrace as tf

CLEAN = wav()
EXTENSION = struct.pack("<HHIH14x", 22, 16, 4, 1)


@pytest.mark.parametrize(
    "file",
    [
        wav(between=b"LIST\1\0\0\0a\0"),
        wav(between=b"LIST\1\0\0\0a"),
        CLEAN + b"\0",
        CLEAN + b"TAG" + b"title".ljust(125),
        CLEAN[:40] + b"\xff" * 4 + CLEAN[44:],
        CLEAN[:40] + struct.pack("<I", 2**31) + CLEAN[44:],
        CLEAN[:16] + struct.pack("<IH", 40, 0xFFFE) + CLEAN[22:36] + EXTENSION + CLEAN[36:],
    ],
    ids=[
        "odd chunk",
        "unpadded chunk",
        "stray byte",
        "ID3 tag",
        "piped",
        "piped as 2 GiB",
        "extensible",
    ],
)
def test_reads_like_a_clean_one(file):
    assert np.array_equal(tf.audio.decode_wav(file).audio, tf.audio.decode_wav(CLEAN).audio)


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (wav(bytes(6), bits=24), "24-bit PCM"),
        (CLEAN[:20] + b"\3" + CLEAN[21:34] + b"\x20" + CLEAN[35:], "32-bit floats"),
        (CLEAN[:-2], "has 6 of 8 bytes"),
        (CLEAN[:40] + bytes(4) + CLEAN[44:], "unfinished"),
        (CLEAN + CLEAN[36:], "one data chunk"),
        (b"fLaC" + bytes(60), "looks like FLAC"),
    ],
)
def test_the_error_names_the_record_and_the_cause(tmp_path, file, cause):
    with tf.io.TFRecordWriter(str(tmp_path / "clips")) as writer:
        writer.write(CLEAN)
        writer.write(file)
    with pytest.raises(tf.errors.InvalidArgumentError, match=cause) as raised:
        list(tf.data.TFRecordDataset(tmp_path / "clips").map(tf.audio.decode_wav))
    assert "clips" in str(raised.value) and "record 1" in str(raised.value)
