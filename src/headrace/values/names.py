"""What users are told about a name, an argument or a library that headrace lacks."""

import importlib
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn

from headrace.standin import reported_version

# What pip calls a library, where that is not the name that it is imported by.
_PIP_NAMES = {"PIL": "pillow", "ray": "'ray[data]'"}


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


def offer(module_name: str, *namespaces: str) -> None:
    """Make a module's `__all__`, or else the names that it re-exports, its whole public face.

    Of its submodules, only `namespaces` are listed. Any other name is refused by a hook that type
    checkers do not see, so that they report misspelt names. Call it last.
    """
    members = vars(sys.modules[module_name])
    listed = members.get("__all__") or [
        name
        for name, value in members.items()
        if name in namespaces or not (name.startswith("_") or isinstance(value, ModuleType))
    ]
    members.update(__all__=listed, __dir__=lambda: listed, __getattr__=missing_names(module_name))


def offer_over(base_name: str, module_name: str, *namespaces: str) -> Callable[[str], Any]:
    """`offer`, for a module that has all the names of another too. Gives its `__getattr__`."""
    offer(module_name, *namespaces)
    base, members = importlib.import_module(base_name), vars(sys.modules[module_name])
    members["__dir__"] = lambda: {*members["__all__"], *dir(base)}

    def find(name: str) -> Any:
        if name == "__version__" and hasattr(base, name):
            return reported_version()
        if name.startswith("_") or not hasattr(base, name):
            raise missing_name(module_name, name)
        return getattr(base, name)

    return find


def unsupported(function: str, argument: str, advice: str = "") -> NotImplementedError:
    """The error for an argument that TensorFlow takes and headrace would have to ignore."""
    return NotImplementedError(
        f"headrace does not support {argument} in {function}. {advice}".strip()
    )


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional library, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        library = module.partition(".")[0]
        raise ImportError(
            f"this needs {module}, which comes with the {extra!r} extra, and importing it failed "
            f"({error}). To install it: pip install {_PIP_NAMES.get(library, library)}"
        ) from error


def either(new: Any, old: Any, new_name: str, old_name: str) -> Any:
    """The value of an argument that also has an older name."""
    if new is not None and old is not None:
        raise ValueError(f"give {new_name} or {old_name}, but not both")
    return old if new is None else new
