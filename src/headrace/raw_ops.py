"""Every op by TensorFlow's name for it, called with keywords: `raw_ops.StringLength(input=x)`."""

from collections.abc import Callable
from typing import Any

import headrace.api  # noqa: F401 (it loads the op classes)
from headrace.graph.registry import OPS
from headrace.values.names import missing_name


def __getattr__(op_name: str) -> Callable[..., Any]:
    if op_name not in OPS:
        raise missing_name(__name__, op_name)

    def call(**keywords: Any) -> Any:
        return OPS[op_name].apply(**keywords)

    call.__name__, call.__doc__ = op_name, OPS[op_name].__doc__
    return call


def __dir__() -> list[str]:
    return sorted(OPS)
