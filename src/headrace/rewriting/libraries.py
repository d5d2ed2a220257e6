"""Tells users' code from that of libraries which never branch on a user's tensor."""

from __future__ import annotations

import os
import sys

_PACKAGES = ("headrace", "numpy", "absl", "jax", "matplotlib", "pandas", "PIL", "scipy", "torch")
_PREFIXES = tuple(f"{name}." for name in (*_PACKAGES, "tensorflow_datasets.core"))
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep


def is_library(module_name: object) -> bool:
    """Whether reading the module's source, or searching its objects, would only take time."""
    name = str(module_name)
    if name.partition(".")[0] in sys.stdlib_module_names:
        # A user's module may have taken the name, as `code` or `types` often do.
        path = getattr(sys.modules.get(name), "__file__", None)
        return path is None or path.startswith(_STANDARD_LIBRARY)
    return f"{name}.".startswith(_PREFIXES)
