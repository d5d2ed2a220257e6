"""Ops on sound and other signals: WAV files, frames and spectra."""

from headrace.ops.signal.fourier import FourierTransform, WindowedRFFT
from headrace.ops.signal.frames import Frame, OverlapAndAdd
from headrace.ops.signal.wav import DecodeWav, EncodeWav

__all__ = ["DecodeWav", "EncodeWav", "FourierTransform", "Frame", "OverlapAndAdd", "WindowedRFFT"]
