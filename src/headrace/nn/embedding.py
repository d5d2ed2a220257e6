"""Looking up rows by their ids."""

from __future__ import annotations

from typing import Any

from headrace import arrays
from headrace.graph.tensor import Tensor
from headrace.typing import TensorLike
from headrace.values.names import unsupported


def embedding_lookup(
    params: Any, ids: TensorLike, max_norm: TensorLike | None = None, name: str | None = None
) -> Tensor:
    """The rows of `params` at `ids`. A list of tables stands for their rows, end to end."""
    if max_norm is not None:
        raise unsupported("embedding_lookup", "max_norm", "Scale the rows afterwards.")
    table = arrays.concat(params, 0) if isinstance(params, list | tuple) else params
    return arrays.gather(table, ids, name=name)
