from numpy import ndarray

def split(
    data: ndarray,
    starts: ndarray,
    lengths: ndarray,
    delimiters: bytes,
    tail: bytes,
    merge_runs: bool,
    max_splits: int,
) -> tuple[ndarray, ndarray, ndarray]: ...
def strip(data: ndarray, starts: ndarray, lengths: ndarray, unwanted: bytes) -> None: ...
