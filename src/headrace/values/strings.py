"""String tensors as columns: one byte buffer, and where in it each string lies."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from headrace.kernels import _gather

_ZERO = np.zeros(1, np.uint8)


class Strings:
    """An array of byte strings. `starts` and `lengths` are int64 and have the array's shape.

    Strings may lie anywhere in `data`, in any order, and overlap. Nobody writes to the bytes that
    a Strings points to, so slicing and reordering copy none.
    """

    __slots__ = ("data", "lengths", "starts")

    def __init__(self, data: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> None:
        self.data = data
        self.starts = starts
        self.lengths = lengths

    @classmethod
    def end_to_end(cls, data: np.ndarray, lengths: np.ndarray) -> Strings:
        """Strings that follow one another in `data`."""
        flat = lengths.reshape(-1)
        return cls(data, (flat.cumsum() - flat).reshape(lengths.shape), lengths)

    @classmethod
    def from_bytes(cls, items: Sequence[bytes], shape: Sequence[int] = (-1,)) -> Strings:
        """A copy of the items, in flat order."""
        lengths = np.fromiter(map(len, items), np.int64, len(items)).reshape(shape)
        return cls.end_to_end(np.frombuffer(b"".join(items), np.uint8), lengths)

    @classmethod
    def scalar(cls, item: bytes) -> Strings:
        """One string, of shape ()."""
        return cls(np.frombuffer(item, np.uint8), np.array(0), np.array(len(item)))

    @classmethod
    def empty(cls, shape: Sequence[int]) -> Strings:
        """An array of `b""`."""
        zeros = np.zeros(shape, np.int64)
        return cls(_ZERO[:0], zeros, zeros)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.starts.shape

    @property
    def ndim(self) -> int:
        return self.starts.ndim

    @property
    def size(self) -> int:
        return self.starts.size

    @property
    def nbytes(self) -> int:
        """The memory that a compact copy would take."""
        return int(self.lengths.sum()) + 16 * self.starts.size

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, key: Any) -> Strings:
        return Strings(self.data, np.asarray(self.starts[key]), np.asarray(self.lengths[key]))

    def reshape(self, shape: Sequence[int] | int) -> Strings:
        return Strings(self.data, self.starts.reshape(shape), self.lengths.reshape(shape))

    def moved(self, move: Callable[[np.ndarray], Any]) -> Strings:
        """The strings, rearranged as `move` rearranges an array. Its zeros become `b""`."""
        return Strings(self.data, np.asarray(move(self.starts)), np.asarray(move(self.lengths)))

    def spans(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The buffer, starts and lengths as kernels take them: flat and contiguous."""
        return self.data, self.starts.ravel(), self.lengths.ravel()

    def joined(self) -> np.ndarray:
        """A new buffer with all the bytes, end to end."""
        out = np.empty(int(self.lengths.sum()), np.uint8)
        _gather.gather(*self.spans(), out)
        return out

    def padded(self, width: int, filler: np.ndarray = _ZERO) -> np.ndarray:
        """A new uint8 array with a last axis of `width`: each string, cut or filled up."""
        out = np.empty(self.size * width, np.uint8)
        _gather.gather_padded(*self.spans(), out, width, filler)
        return out.reshape((*self.shape, width))

    def copy(self) -> Strings:
        """The same strings in a buffer of their own, which lets go of the present one."""
        return Strings.end_to_end(self.joined(), self.lengths.copy())

    def to_bytes(self) -> list[bytes]:
        """The strings in flat order."""
        return _gather.to_bytes(*self.spans())

    def item(self) -> bytes:
        """The only string."""
        (only,) = self.to_bytes()
        return only

    def to_numpy(self) -> np.ndarray:
        """An object array of bytes. NumPy's own string dtype would drop trailing NULs."""
        return np.fromiter(self.to_bytes(), object, self.size).reshape(self.shape)

    def __reduce__(self) -> tuple[Any, ...]:
        return Strings.end_to_end, (self.joined(), self.lengths)

    def __repr__(self) -> str:
        return f"Strings({self.to_numpy().tolist()!r})"


def concatenated(parts: Sequence[Strings]) -> Strings:
    """The arrays, joined along their first axis. No byte is copied if they share `data`."""
    lengths = np.concatenate([part.lengths for part in parts])
    if all(part.data is parts[0].data for part in parts):
        return Strings(parts[0].data, np.concatenate([part.starts for part in parts]), lengths)
    data, at = np.empty(int(lengths.sum()), np.uint8), 0
    for part in parts:
        at += _gather.gather_to_start(*part.spans(), data[at:])
    return Strings.end_to_end(data, lengths)


def in_one_buffer(parts: Sequence[Strings]) -> Sequence[Strings]:
    """The same arrays, copied if need be so that they share `data`."""
    if all(part.data is parts[0].data for part in parts):
        return parts
    whole, moved, at = concatenated([part.reshape(-1) for part in parts]), [], 0
    for part in parts:
        moved.append(whole[at : at + part.size].reshape(part.shape))
        at += part.size
    return moved
