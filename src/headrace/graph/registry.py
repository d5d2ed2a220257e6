"""Op classes by name, so that tensors and tracing can use ops that are defined above them."""

from functools import cache
from importlib import import_module
from typing import Any

OPS: dict[str, Any] = {}


@cache
def _load_ops() -> None:
    """Op classes enter themselves in OPS, and `import headrace` does not load them."""
    import_module("headrace.ops")


def find_op(name: str) -> Any:
    """The op class of this name."""
    _load_ops()
    return OPS[name]
