"""The functions in `raw_ops`, which are made from the op classes."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from inspect import Parameter, Signature
from typing import Any

from headrace.graph.op import Op
from headrace.graph.registry import all_ops
from headrace.graph.signature import REQUIRED
from headrace.values.names import missing_name

_MODULE = "headrace.raw_ops"


def raw_names() -> list[str]:
    """The name of every op."""
    return sorted(all_ops())


def raw_function(op_name: str) -> Callable[..., Any]:
    """The function of keywords that applies the op of this name."""
    if (op := all_ops().get(op_name)) is None:
        raise missing_name(_MODULE, op_name)
    return _function(op, op_name)


@cache  # Pickle looks a function up by its name, and must find the same object.
def _function(op: type[Op], op_name: str) -> Callable[..., Any]:
    def call(**keywords: Any) -> Any:
        return op.apply(**keywords)

    defaults = dict.fromkeys(op.signature.inputs, REQUIRED)
    defaults |= {name: attr.default for name, attr in op.signature.attrs.items()} | {"name": None}
    parameters = [
        Parameter(
            name,
            Parameter.KEYWORD_ONLY,
            default=Parameter.empty if default is REQUIRED else default,
        )
        for name, default in defaults.items()
    ]
    call.__module__, call.__doc__ = _MODULE, op.__doc__
    call.__name__ = call.__qualname__ = op_name
    vars(call)["__signature__"] = Signature(parameters)
    return call
