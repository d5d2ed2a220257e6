"""Op classes by name, so that tensors and tracing can use ops that are defined above them."""

from typing import Any

OPS: dict[str, Any] = {}


def find_op(name: str) -> Any:
    """The op class of this name."""
    return OPS[name]
