from numpy import ndarray

from headrace.kernels._views import Views

def sample(
    states: ndarray,
    sides: ndarray,
    objects: ndarray,
    splits: ndarray,
    shares: ndarray,
    aspects: dict[str, float],
    areas: dict[str, float],
    attempts: int,
) -> ndarray: ...
def suppress(
    boxes: ndarray, scores: ndarray, splits: ndarray, most: ndarray, settings: ndarray
) -> tuple[ndarray, ndarray]: ...
def outline(images: Views, boxes: ndarray, splits: ndarray, colours: ndarray) -> None: ...
