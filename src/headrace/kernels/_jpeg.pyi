from collections.abc import Sequence

from numpy import ndarray

def bind(path: bytes) -> None: ...
def headers(data: ndarray, starts: ndarray, lengths: ndarray) -> ndarray: ...
def decode(
    data: ndarray,
    starts: ndarray,
    lengths: ndarray,
    corners: ndarray,
    images: Sequence[ndarray],
    options: dict[str, float],
) -> None: ...
def encode(images: Sequence[ndarray], qualities: ndarray) -> tuple[ndarray, ndarray]: ...
