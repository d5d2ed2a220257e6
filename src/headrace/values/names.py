"""What users are told about a name, an argument or a library that headrace lacks."""

import importlib
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn


def missing_name(owner: str, name: str) -> AttributeError:
    """The error for a TensorFlow name that is not here."""
    return AttributeError(
        f"{owner} has no {name!r}: headrace holds only the part of TensorFlow that input "
        "pipelines use. To do this step in NumPy, wrap it in numpy_function."
    )


def missing_names(owner: str) -> Callable[[str], NoReturn]:
    """A module's `__getattr__`, which raises `missing_name`."""

    def refuse(name: str) -> NoReturn:
        raise missing_name(owner, name)

    return refuse


def names_from(module: ModuleType, owner: str) -> Callable[[str], Any]:
    """A module's `__getattr__`, which falls back to the public names of another module."""

    def find(name: str) -> Any:
        if name.startswith("_") or not hasattr(module, name):
            raise missing_name(owner, name)
        return getattr(module, name)

    return find


def offer(module_name: str, *namespaces: str, otherwise: str | None = None) -> None:
    """Make the names that a module has imported its whole public face. Call it last.

    Of the submodules, only `namespaces` are listed. Any other name is looked up in the module
    `otherwise`, or refused. Type checkers do not see that hook, so they report misspelt names.
    """
    members = vars(sys.modules[module_name])
    listed = [
        name
        for name, value in members.items()
        if name in namespaces or not (name.startswith("_") or isinstance(value, ModuleType))
    ]
    members.update(__all__=listed, __dir__=lambda: listed, __getattr__=missing_names(module_name))
    if otherwise is not None:
        members["__getattr__"] = names_from(importlib.import_module(otherwise), module_name)


def unsupported(function: str, argument: str, advice: str = "") -> NotImplementedError:
    """The error for an argument that TensorFlow takes and headrace would have to ignore."""
    return NotImplementedError(
        f"headrace does not support {argument} in {function}. {advice}".strip()
    )


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional library, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"this needs {module}, which comes with the {extra!r} extra: "
            f"pip install 'headrace[{extra}]'"
        ) from error


def either(new: Any, old: Any, new_name: str, old_name: str) -> Any:
    """The value of an argument that also has an older name."""
    if new is not None and old is not None:
        raise ValueError(f"give {new_name} or {old_name}, but not both")
    return old if new is None else new
