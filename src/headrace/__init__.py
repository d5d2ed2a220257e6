"""TensorFlow's input stack without TensorFlow: `import headrace as tf`."""

import typing as _typing
from importlib import import_module as _import_module

from headrace import errors as errors, limits as limits
from headrace.standin import install_as_tensorflow as install_as_tensorflow
from headrace.values.dtypes import (
    DType as DType,
    as_dtype as as_dtype,
    bfloat16 as bfloat16,
    bool as bool,
    complex64 as complex64,
    complex128 as complex128,
    double as double,
    float16 as float16,
    float32 as float32,
    float64 as float64,
    half as half,
    int8 as int8,
    int16 as int16,
    int32 as int32,
    int64 as int64,
    resource as resource,
    string as string,
    uint8 as uint8,
    uint16 as uint16,
    uint32 as uint32,
    uint64 as uint64,
    variant as variant,
)
from headrace.values.names import missing_name as _missing_name
from headrace.values.shapes import TensorShape as TensorShape

__version__ = "0.2.0"

newaxis = None

# The layers under the namespaces, and the adapters, which need another library to load.
_UNLISTED = {
    "arrays",
    "control",
    "feeding",
    "graph",
    "records",
    "values",
    "kernels",
    "rewriting",
    "standin",
    "cli",
    "tools",
    "arrow",
    "jax",
    "ray",
    "torch",
}

if _typing.TYPE_CHECKING:
    from headrace import (
        audio as audio,
        autograph as autograph,
        bitwise as bitwise,
        compat as compat,
        config as config,
        data as data,
        debugging as debugging,
        distribute as distribute,
        dtypes as dtypes,
        experimental as experimental,
        image as image,
        io as io,
        linalg as linalg,
        lookup as lookup,
        math as math,
        nest as nest,
        nn as nn,
        ops as ops,
        queue as queue,
        ragged as ragged,
        random as random,
        raw_ops as raw_ops,
        signal as signal,
        sparse as sparse,
        strings as strings,
        train as train,
        types as types,
        typing as typing,
        version as version,
    )
    from headrace._top_level import *
else:  # A type checker that saw this would let every misspelt name pass.

    def __getattr__(name: str) -> _typing.Any:
        """Functions, and namespaces such as `data`, `io` and `ops`, load on first use."""
        from importlib.util import find_spec

        if name.startswith("_") or not name.isidentifier():
            raise _missing_name(__name__, name)
        if find_spec(f"{__name__}.{name}"):
            return _import_module(f"{__name__}.{name}")
        top_level = _import_module("headrace._top_level")
        if name not in top_level.__all__:
            raise _missing_name(__name__, name)
        return globals().setdefault(name, getattr(top_level, name))


def __dir__() -> list[str]:
    from pkgutil import iter_modules

    modules = {module.name for module in iter_modules(__path__)}
    names = {*globals(), *modules, *_import_module("headrace._top_level").__all__}
    return sorted(name for name in names - _UNLISTED if not name.startswith("_"))
