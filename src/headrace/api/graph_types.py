"""Tensors, graphs and Sessions."""

from headrace.graph.conversion import Input, convert_to_tensor
from headrace.graph.graph import Graph, executing_eagerly
from headrace.graph.node import Node, Operation
from headrace.graph.scope import Scope
from headrace.graph.session import Session
from headrace.graph.signature import Attrs
from headrace.graph.specs import TensorSpec, TypeSpec
from headrace.graph.tensor import Output, Tensor

__all__ = [
    "Attrs",
    "Graph",
    "Input",
    "Node",
    "Operation",
    "Output",
    "Scope",
    "Session",
    "Tensor",
    "TensorSpec",
    "TypeSpec",
    "convert_to_tensor",
    "executing_eagerly",
]
