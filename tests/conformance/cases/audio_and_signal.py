"""WAV files, frames and spectra. Results of transforms are rounded, since last bits differ."""

import struct

import numpy as np
from conformance import make
from conformance.answers import error_names

SOUND = (make.noise(3, 96, 2000).reshape(2, 48) / 1000 - 1).astype(np.float32)


def wav(samples=b"\1\0\2\0\3\0\xff\xff", channels=1, bits=16, before=b"", between=b""):
    block = channels * bits // 8
    described = struct.pack("<4sIHHIIHH", b"fmt ", 16, 1, channels, 8000, 8000 * block, block, bits)
    body = before + described + between + b"data" + struct.pack("<I", len(samples)) + samples
    return b"RIFF" + struct.pack("<I", 4 + len(body)) + b"WAVE" + body


def rounded(*results):
    def plain(tensor):
        parts = np.stack([np.real(tensor), np.imag(tensor)]).astype(float)
        return [tensor.dtype.name, str(tensor.shape), np.rint(parts * 100 + 0.013).astype(int)]

    return {f"{at:02}": plain(result) for at, result in enumerate(results)}


def case_decode_wav(tf, tmp):
    decode, tags = tf.audio.decode_wav, b"LIST\2\0\0\0ab"
    return [
        decode(wav()),
        decode(wav(channels=2), 3).audio,
        decode(wav(channels=2), 1, 3).audio,
        decode(wav(), desired_samples=2).audio,
        decode(wav(b"")).audio,
        decode(wav(before=b"JUNK\2\0\0\0ab", between=tags) + tags).audio,
    ]


def case_encode_wav(tf, tmp):
    edges = np.array([[0.5, -0.5], [1.5, 2.5], [32767.4, 1e9], [-32768, -1e9]], np.float32) / 32768
    return [tf.audio.encode_wav(each, 22050) for each in (edges, SOUND.T[:9], edges[:0])]


def case_wav_mistakes(tf, tmp):
    files = [b"", b"fLaC" * 9, wav()[:30], wav()[:-2], wav(bits=8), wav(b"abc"), wav(channels=0)]
    return error_names(
        *[lambda file=file: tf.audio.decode_wav(file) for file in [*files, [wav()]]],
        lambda: tf.audio.decode_wav(wav(), desired_samples=-2),
        lambda: tf.audio.encode_wav(SOUND[0], 8000),
        lambda: tf.audio.encode_wav(SOUND, 0),
    )


def case_frames(tf, tmp):
    grid = np.arange(14).reshape(2, 7)
    return [
        tf.signal.frame(grid, 3, 2),
        tf.signal.frame(grid, 4, 3, True, -1),
        tf.signal.frame(grid, 2, 5, True),
        tf.signal.frame(grid, 9, 1),
        tf.signal.frame(grid.T, 3, 3, True, axis=0),
        tf.signal.frame(grid[:, :0], 3, 3, True),
        tf.signal.frame(["a", "b", "c"], 2, 1),
        *[tf.signal.overlap_and_add(grid[None], step) for step in (1, 3, 7)],
    ]


def case_static_shapes(tf, tmp):
    def features(sound):
        spectra = tf.signal.stft(sound, 400, 160)
        return (
            tf.signal.frame(sound, 400, 160, pad_end=True),
            spectra,
            tf.signal.mfccs_from_log_mel_spectrograms(tf.abs(spectra)),
            tf.signal.irfft(spectra),
            tf.signal.hann_window(400),
            tf.signal.linear_to_mel_weight_matrix(40, 257),
        )

    sounds = tf.data.Dataset.from_tensors(np.zeros(1000, np.float32))
    return [
        [str(spec.shape) for spec in each.map(features).element_spec]
        for each in (sounds, sounds.unbatch().batch(500))
    ]


def case_windows(tf, tmp):
    signal = tf.signal
    return rounded(
        *[signal.hann_window(size, periodic) for size in (1, 6, 7) for periodic in (True, False)],
        signal.hamming_window(8, dtype=tf.float64),
        signal.vorbis_window(8),
        signal.kaiser_window(9),
        signal.kaiser_window(6, 3.0),
        signal.kaiser_bessel_derived_window(8),
    )


def case_fourier_transforms(tf, tmp):
    signal, cube = tf.signal, SOUND.reshape(4, 4, 6)
    waves = tf.complex(cube, cube[::-1])
    return rounded(
        *[
            getattr(signal, name + rank)(waves)
            for name in ("fft", "ifft", "irfft")
            for rank in ("", "2d", "3d")
        ],
        *[getattr(signal, f"rfft{rank}")(cube) for rank in ("", "2d", "3d")],
        *[signal.rfft(SOUND, [size]) for size in (7, 16, 32, 64, 128)],
        signal.rfft(SOUND.astype(np.float64)),
        signal.rfft2d(cube, [3, 8]),
        signal.irfft(waves, [7]),
        signal.irfft(waves, [20]),
        signal.fftshift(cube[:3, :3]),
        signal.ifftshift(cube[:3, :3], [0, -2]),
        tf.math.angle(waves),
        tf.math.conj(waves),
        tf.math.real(waves) - tf.math.imag(waves),
    )


def case_cosine_transforms(tf, tmp):
    short = SOUND[:, :9]
    settings = [(1, None, None), (1, 4, None)]
    settings += [(kind, *rest) for kind in (2, 3, 4) for rest in ((None, None), (12, "ortho"))]
    functions = tf.signal.dct, tf.signal.idct
    return rounded(
        *[each(short, kind, n, norm=norm) for each in functions for kind, n, norm in settings]
    )


def case_short_time_transforms(tf, tmp):
    signal = tf.signal
    spectra = signal.stft(SOUND, 12, 4)
    return rounded(
        spectra,
        signal.stft(SOUND[0], 20, 16, 24, signal.hamming_window, pad_end=True),
        signal.stft(SOUND[0], 20, 16, 16, None),
        signal.stft(SOUND[0], 64, 16),
        signal.inverse_stft(spectra, 12, 4),
        signal.inverse_stft(spectra, 12, 4, window_fn=signal.inverse_stft_window_fn(4)),
        signal.mdct(SOUND, 16),
        signal.mdct(SOUND, 20, None, True, "ortho"),
        signal.inverse_mdct(signal.mdct(SOUND, 16)),
    )


def case_mel_scale(tf, tmp):
    return rounded(
        tf.signal.linear_to_mel_weight_matrix(),
        tf.signal.linear_to_mel_weight_matrix(4, 9, tf.constant(16000), 0.0, 8000, tf.float64),
        tf.signal.mfccs_from_log_mel_spectrograms(SOUND[:, :13]),
        tf.signal.mfccs_from_log_mel_spectrograms(SOUND[0, :5]),
    )


def case_signal_mistakes(tf, tmp):
    signal = tf.signal
    return error_names(
        lambda: signal.frame(1.0, 2, 1),
        lambda: signal.stft(SOUND, 0, 1),
        lambda: signal.rfft(tf.constant([1j])),
        lambda: signal.hann_window(4, dtype=tf.int32),
        lambda: signal.dct(SOUND, 5),
        lambda: signal.dct(SOUND, 1, norm="ortho"),
        lambda: signal.dct(SOUND, axis=0),
        lambda: signal.mdct(SOUND, 6),
        lambda: signal.linear_to_mel_weight_matrix(0),
        lambda: signal.linear_to_mel_weight_matrix(upper_edge_hertz=4001.0),
        lambda: signal.overlap_and_add(SOUND[0], 2),
    )
