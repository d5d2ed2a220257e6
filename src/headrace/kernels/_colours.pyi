from numpy import ndarray

from headrace.kernels._views import Views

def change(name: str, images: Views, out: Views, amounts: ndarray) -> None: ...
