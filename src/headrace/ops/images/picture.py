"""What the readers of image formats have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np


class Wishes(NamedTuple):
    """How to decode. Each format reads the fields that concern it."""

    channels: int = 0
    """0 stands for the file's own number."""
    wide: bool = False
    """Whether more than 8 bits of each sample are of use."""
    ratio: int = 1
    fast_dct: bool = True
    fancy_upscaling: bool = True
    accept_truncated: bool = False
    acceptable_fraction: float = 1


class Picture(ABC):
    """An image file of which only the header has been read. Damage is a ValueError."""

    name: ClassVar[str]
    magic: ClassVar[bytes]
    magic_at: ClassVar[int] = 0

    shape: tuple[int, ...]
    """Height, width and channels. A format with frames has their number in front."""
    dtype: np.dtype = np.dtype(np.uint8)

    @abstractmethod
    def __init__(self, data: memoryview, wishes: Wishes) -> None: ...

    @abstractmethod
    def decode(self, out: np.ndarray) -> None:
        """Fill a contiguous array of the picture's shape and dtype."""

    def channels_among(self, wanted: int, allowed: tuple[int, ...]) -> int:
        """The wanted number of channels, if the format can give it."""
        if wanted not in allowed:
            raise ValueError(f"channels must be 0 or one of {allowed}, not {wanted}")
        return wanted


def unfit_pillow(name: str, library: str, missing: str) -> ImportError:
    """The error for a Pillow that was built without a library that its wheels have."""
    return ImportError(
        f"{name} files need a Pillow that links to {library}, and this one lacks {missing}. "
        "Its wheels do: pip install --force-reinstall --only-binary :all: pillow"
    )
