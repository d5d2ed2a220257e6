from numpy import ndarray

def equal(
    left: ndarray,
    left_starts: ndarray,
    left_lengths: ndarray,
    right: ndarray,
    right_starts: ndarray,
    right_lengths: ndarray,
    out: ndarray,
) -> None: ...
