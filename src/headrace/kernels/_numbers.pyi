from numpy import ndarray

def parse(
    data: ndarray, starts: ndarray, lengths: ndarray, out: ndarray, skip_empty: bool
) -> int: ...
