from numpy import ndarray

def numbered(
    prefix: bytes, numbers: ndarray, out: ndarray, starts: ndarray, lengths: ndarray
) -> None: ...
