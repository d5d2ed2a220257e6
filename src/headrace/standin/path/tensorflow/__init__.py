"""headrace, standing in for TensorFlow. Only the version differs from `import headrace`."""

import sys as _sys
from typing import Any as _Any

import headrace as _headrace
from headrace import standin as _standin
from headrace.standin.submodules import Submodules as _Submodules

__stands_in__ = True
__version__ = _standin.TENSORFLOW_VERSION

_sys.meta_path.insert(0, _Submodules())


def __getattr__(name: str) -> _Any:
    if name == "__all__":  # Listing the names loads every op, so it waits for `import *`.
        return __dir__()
    return globals().setdefault(name, getattr(_headrace, name))


def __dir__() -> list[str]:
    return dir(_headrace)
