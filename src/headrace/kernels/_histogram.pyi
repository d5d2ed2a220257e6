from numpy import ndarray

from headrace.kernels._views import Views

def count(arrays: Views, ranges: ndarray, out: ndarray) -> None: ...
