from numpy import ndarray

def pick(images: ndarray, rows: ndarray, columns: ndarray, out: ndarray) -> None: ...
def bilinear(
    images: ndarray,
    rows: ndarray,
    row_shares: ndarray,
    columns: ndarray,
    column_shares: ndarray,
    out: ndarray,
) -> None: ...
def weigh(source: ndarray, indices: ndarray, weights: ndarray, out: ndarray) -> None: ...
