"""TensorFlow's input stack without TensorFlow: `import headrace as tf`."""

from importlib import import_module as _import_module
from importlib.util import find_spec as _find_spec
from types import ModuleType as _ModuleType

from headrace import errors, limits, ops
from headrace.api import *
from headrace.graph.conversion import Input, convert_to_tensor
from headrace.graph.graph import Graph, executing_eagerly
from headrace.graph.node import Node, Operation
from headrace.graph.scope import Scope
from headrace.graph.session import Session
from headrace.graph.signature import Attrs
from headrace.graph.specs import TensorSpec, TypeSpec
from headrace.graph.tensor import Output, Tensor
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

__version__ = "0.1.0"

newaxis = None


def __getattr__(name: str) -> _ModuleType:
    """Namespaces such as `data`, `io` and `image` load on first use."""
    if name.startswith("_") or not name.isidentifier() or not _find_spec(f"{__name__}.{name}"):
        raise _missing_name(__name__, name)
    return _import_module(f"{__name__}.{name}")
