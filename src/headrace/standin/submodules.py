"""`import tensorflow.errors` as another name for `headrace.errors`, and never a second copy."""

from __future__ import annotations

import importlib
import sys
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any


class Submodules(MetaPathFinder, Loader):
    """The finder and the loader, in the sense of `importlib`, of all that is under `tensorflow`."""

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """The spec of a module that headrace has under this name."""
        if not fullname.startswith("tensorflow."):
            return None
        parent, _, name = fullname.rpartition(".")
        module = _module_in(importlib.import_module(parent), name)
        return None if module is None else ModuleSpec(fullname, self, loader_state=module)

    def exec_module(self, blank: Any) -> None:
        """Put headrace's module in the place of the blank one, whose names Python has set."""
        module = sys.modules[blank.__name__] = blank.__spec__.loader_state
        # In TensorFlow each namespace is a package, as `import tensorflow.compat.v2.io` needs.
        vars(module).setdefault("__path__", [])


def _module_in(parent: ModuleType, name: str) -> ModuleType | None:
    found = getattr(parent, name, None)
    if isinstance(found, ModuleType) and found.__name__.startswith("headrace."):
        return found
    own_name = f"{parent.__name__}.{name}"
    # Left to Python's own finder, this file would be run again under the other name.
    if own_name.startswith("headrace.") and find_spec(own_name):
        return importlib.import_module(own_name)
    return None
