from numpy import ndarray

def gather(data: ndarray, starts: ndarray, lengths: ndarray, out: ndarray) -> None: ...
def gather_padded(
    data: ndarray,
    starts: ndarray,
    lengths: ndarray,
    out: ndarray,
    width: int,
    filler: ndarray,
    final: bool = False,
) -> None: ...
def pad_batches(
    data: ndarray, starts: ndarray, lengths: ndarray, outs: list[ndarray], filler: ndarray
) -> None: ...
def copy_final(rows: ndarray, out: ndarray) -> bool: ...
def to_bytes(data: ndarray, starts: ndarray, lengths: ndarray) -> list[bytes]: ...
