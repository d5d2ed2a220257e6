from numpy import ndarray

from headrace.kernels._views import Views

EDGES: dict[str, int]

def project(
    images: Views, out: Views, transforms: ndarray, fillers: ndarray, bilinear: bool, fill_mode: str
) -> None: ...
