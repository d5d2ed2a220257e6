import numpy as np
import pytest
from oracle import check_rules

import headrace as tf

RANDOM = np.random.default_rng(4)
EVEN = [RANDOM.standard_normal(90, np.float32) for _ in range(3)]
UNEVEN = [RANDOM.standard_normal(size, np.float32) for size in (90, 7, 0, 24, 133)]


def mfccs(sound):
    weights = tf.signal.linear_to_mel_weight_matrix(6, 17)
    bands = tf.tensordot(tf.abs(tf.signal.stft(sound, 24, 10)), weights, 1)
    return tf.signal.mfccs_from_log_mel_spectrograms(tf.math.log(bands + 1e-6))


FUNCTIONS = {
    "frame": lambda sound: tf.signal.frame(sound, 8, 3),
    "frame to the end": lambda sound: tf.signal.frame(sound, 8, 11, True, 0.5),
    "frame of pairs": lambda sound: tf.signal.frame(
        tf.stack([sound, -sound], 1), 8, 3, True, axis=0
    ),
    "frame of strings": lambda sound: tf.signal.frame(tf.as_string(sound), 8, 3, True, "-"),
    "stft": lambda sound: tf.signal.stft(sound, 24, 10, pad_end=True),
    "stft of another size": lambda sound: tf.signal.stft(sound, 24, 10, 30),
    "irfft": lambda sound: tf.signal.irfft(tf.signal.stft(sound, 24, 10, window_fn=None)),
    "rfft of a whole sound": lambda sound: tf.signal.rfft(sound, [64]),
    "rfft of another size": lambda sound: tf.signal.rfft(sound, [50]),
    "irfft of a whole spectrum": lambda sound: tf.signal.irfft(tf.complex(sound, sound), [51]),
    "overlap": lambda sound: tf.signal.overlap_and_add(tf.signal.frame(sound, 8, 3), 3),
    "overlap with gaps": lambda sound: tf.signal.overlap_and_add(tf.signal.frame(sound, 8, 3), 11),
    "inverse_stft": lambda sound: tf.signal.inverse_stft(tf.signal.stft(sound, 16, 4), 16, 4),
    "dct": lambda sound: tf.signal.dct(tf.signal.frame(sound, 8, 3), norm="ortho"),
    "mdct": lambda sound: tf.signal.mdct(sound, 16),
    "mfccs": mfccs,
    "wav": lambda sound: tuple(tf.audio.decode_wav(tf.audio.encode_wav(sound[:, None], 8000), 2)),
}


@pytest.mark.parametrize("sounds", [EVEN, UNEVEN], ids=["even", "uneven"])
@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
def test_rules(function, sounds):
    assert check_rules(function, sounds)


def test_inverse_stft_gives_the_signal_back():
    def there_and_back(sound):
        window_fn = tf.signal.inverse_stft_window_fn(4)
        return tf.signal.inverse_stft(tf.signal.stft(sound, 16, 4), 16, 4, window_fn=window_fn)

    for sound, (again,) in zip(EVEN, check_rules(there_and_back, EVEN), strict=True):
        np.testing.assert_allclose(again[12:76], sound[12:76], atol=1e-5)


@pytest.mark.parametrize("size", [1 << power for power in range(3, 15)])
def test_rfft_is_as_precise_as_float32_allows(size):
    frames = RANDOM.standard_normal((11, size - 3), np.float32)
    exact = np.fft.rfft(frames.astype(float), size)
    assert abs(tf.signal.rfft(frames, [size]).numpy() - exact).max() < 3e-7 * abs(exact).max()


@pytest.mark.parametrize("kind", ["fft", "ifft", "rfft", "irfft"])
def test_transforms_over_any_axes(kind):
    cube = RANDOM.standard_normal((3, 4, 5)) * (1 if kind == "rfft" else 1 + 2j)
    ours = getattr(tf.signal, f"{kind}nd")(tf.constant(cube), [4, 6], [0, 2], "ortho")
    assert np.array_equal(ours, getattr(np.fft, f"{kind}n")(cube, [4, 6], [0, 2], "ortho"))
