from numpy import ndarray

from headrace.kernels._views import Views

def convolve(
    images: Views, filters: Views, out: Views, windows: ndarray, margins: ndarray, fused: bool
) -> None: ...
def patches(images: Views, out: Views, windows: ndarray, margins: ndarray) -> None: ...
