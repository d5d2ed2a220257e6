import numpy as np

def windows(
    shapes: np.ndarray, places: np.ndarray, begin: np.ndarray, end: np.ndarray, strides: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...
