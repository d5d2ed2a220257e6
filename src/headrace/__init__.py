"""TensorFlow's input stack without TensorFlow: `import headrace as tf`."""

import typing as _typing
from importlib import import_module as _import_module

from headrace import errors, limits
from headrace.standin import install_as_tensorflow
from headrace.values.dtypes import (
    DType,
    as_dtype,
    bfloat16,
    bool,
    complex64,
    complex128,
    double,
    float16,
    float32,
    float64,
    half,
    int8,
    int16,
    int32,
    int64,
    resource,
    string,
    uint8,
    uint16,
    uint32,
    uint64,
    variant,
)
from headrace.values.names import missing_name as _missing_name
from headrace.values.shapes import TensorShape

if _typing.TYPE_CHECKING:
    from headrace import ops
    from headrace.api import *

__version__ = "0.1.0"

newaxis = None


def __getattr__(name: str) -> _typing.Any:
    """The names in `api`, and namespaces such as `data`, `io` and `ops`, load on first use."""
    from importlib.util import find_spec

    if name.startswith("_") or not name.isidentifier():
        raise _missing_name(__name__, name)
    if find_spec(f"{__name__}.{name}"):
        return _import_module(f"{__name__}.{name}")
    api = _import_module("headrace.api")
    if not hasattr(api, name):
        raise _missing_name(__name__, name)
    return globals().setdefault(name, getattr(api, name))


def __dir__() -> list[str]:
    return sorted({*globals(), *dir(_import_module("headrace.api"))})
