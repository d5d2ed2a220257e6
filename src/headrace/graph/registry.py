"""Op classes by name, so that tensors and tracing can use ops that are defined above them."""

from functools import cache
from importlib import import_module
from typing import Any

_BUILT_IN: dict[str, Any] = {}
_USERS: dict[str, Any] = {}


def is_built_in(op_class: Any) -> bool:
    """Whether the class is headrace's own, so that its name says what it does."""
    return op_class.__module__.startswith("headrace.")


def register(op_class: Any) -> None:
    """Enter an op class. A user's own is kept apart, and so never takes a built-in one's place."""
    table = _BUILT_IN if is_built_in(op_class) else _USERS
    table[op_class.__name__] = table[op_class.op_type] = op_class


@cache
def _load_ops() -> None:
    """Op classes register when they are defined, and `import headrace` does not load them."""
    import_module("headrace.ops")


def find_op(name: str) -> Any:
    """The built-in op class of this name."""
    _load_ops()
    return _BUILT_IN[name]


def all_ops() -> dict[str, Any]:
    """Every op class by name. Where a user's has a built-in one's name, the built-in one."""
    _load_ops()
    return _USERS | _BUILT_IN
