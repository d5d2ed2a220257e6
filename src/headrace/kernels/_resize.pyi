from numpy import ndarray

from headrace.kernels._views import Views

FILTERS: dict[str, int]

def resize(
    images: Views,
    out: Views,
    method: str,
    align_corners: bool = False,
    half_pixel_centers: bool = False,
    antialias: bool = False,
    byte_scale: float = 1,
) -> None: ...
def crop(images: Views, out: Views, boxes: ndarray, method: str, outside: float) -> None: ...
