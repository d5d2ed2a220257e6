"""What users are told about a name, an argument or a library that headrace lacks."""

import importlib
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
