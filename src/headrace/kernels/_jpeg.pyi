from numpy import ndarray

from headrace.kernels._views import Views

def bind(path: bytes) -> None: ...
def headers(data: ndarray, starts: ndarray, lengths: ndarray) -> ndarray: ...
def decode(
    data: ndarray,
    starts: ndarray,
    lengths: ndarray,
    corners: ndarray,
    images: Views,
    options: dict[str, float],
) -> int: ...
def encode(images: Views, qualities: ndarray) -> tuple[ndarray, ndarray]: ...
