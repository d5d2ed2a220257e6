from numpy import ndarray

def collect(
    data: ndarray,
    starts: ndarray,
    lengths: ndarray,
    number: int,
    wire_type: int,
    counts: ndarray,
    values: ndarray,
    value_lengths: ndarray,
) -> int: ...
