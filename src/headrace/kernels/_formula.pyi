from collections.abc import Callable, Sequence

import numpy as np

from headrace.kernels._views import Views

class Term:
    name: str
    dtype: np.dtype
    operands: tuple[Term | Views, ...]
    cost: int

def term(name: str, operands: Sequence[Term | Views]) -> Term | None: ...
def viewed(
    formula: Term | Views, change: Callable[[Views], Views]
) -> tuple[Term | Views, np.ndarray]: ...
def evaluate(formula: Term | Views, out: Views) -> None: ...
