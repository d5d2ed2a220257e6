from typing import Any

from numpy import ndarray

def encode(
    columns: tuple[tuple[bytes, int, Any, ndarray | None, ndarray | None], ...], rows: int
) -> tuple[ndarray, ndarray]: ...
