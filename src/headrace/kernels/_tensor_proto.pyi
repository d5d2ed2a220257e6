from numpy import ndarray

class Malformed(Exception): ...

def read_headers(
    data: ndarray, starts: ndarray, lengths: ndarray
) -> tuple[ndarray, ndarray, ndarray, ndarray, ndarray]: ...
def read_lists(
    data: ndarray, starts: ndarray, lengths: ndarray, number: int, wire_type: int
) -> tuple[ndarray, ndarray, ndarray]: ...
def write(
    dtype: int,
    shapes: ndarray,
    number: int,
    splits: ndarray,
    data: ndarray,
    starts: ndarray,
    lengths: ndarray,
) -> tuple[ndarray, ndarray]: ...
