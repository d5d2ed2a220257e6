"""The API of TensorFlow 1: `import headrace.compat.v1 as tf`.

A name that is not defined here is the one of `headrace`, or of a namespace that it has moved to.
"""

from functools import reduce as _reduce
from importlib import import_module as _import_module
from importlib.util import find_spec as _find_spec
from pkgutil import iter_modules as _iter_modules
from typing import Any as _Any

import headrace as _headrace
from headrace.compat.v1.arrays import *
from headrace.compat.v1.behaviour import *
from headrace.compat.v1.debugging import *
from headrace.compat.v1.decoding import *
from headrace.compat.v1.graphs import *
from headrace.compat.v1.loops import *
from headrace.compat.v1.math import *
from headrace.compat.v1.moved import MOVED as _MOVED
from headrace.compat.v1.parsing import *
from headrace.compat.v1.readers import *
from headrace.compat.v1.sparse_tensors import *
from headrace.graph.graph import (
    get_default_graph,
    reset_default_graph,
)
from headrace.graph.session import ConfigProto, RunOptions
from headrace.queue import *
from headrace.standin import reported_version as _reported_version
from headrace.values.names import missing_name as _missing_name

# Modules that only hold the names above, and are no namespaces of TensorFlow's.
_UNLISTED = {
    "arrays",
    "behaviour",
    "decoding",
    "graphs",
    "loops",
    "moved",
    "parsing",
    "readers",
    "sparse_tensors",
}


def __dir__() -> list[str]:
    modules = (module.name for module in _iter_modules(__path__))
    names = {*globals(), *modules, *_MOVED, *dir(_headrace)} - _UNLISTED
    return [name for name in names if not name.startswith("_")]


def __getattr__(name: str) -> _Any:
    if name == "__version__":
        return _reported_version()
    if name.isidentifier() and not name.startswith("_"):
        if _find_spec(f"{__name__}.{name}"):
            return _import_module(f"{__name__}.{name}")
        try:
            return _reduce(getattr, _MOVED.get(name, name).split("."), _headrace)
        except AttributeError:
            pass
    raise _missing_name(__name__, name)
