import numpy as np

from headrace.kernels._views import Views

def adjust(images: Views, out: Views, factors: np.ndarray) -> None: ...
