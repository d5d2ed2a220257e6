from numpy import ndarray

def split(
    data: ndarray,
    delimiter: int,
    quotes: bool,
    keep_blank: bool,
    is_last: bool,
    starts: ndarray,
    lengths: ndarray,
) -> tuple[int, int]: ...
