from numpy import ndarray

def hashes(
    data: ndarray, starts: ndarray, lengths: ndarray, first_key: int, second_key: int, out: ndarray
) -> None: ...
