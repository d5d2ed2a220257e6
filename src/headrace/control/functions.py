"""The `function` decorator."""

from __future__ import annotations

import functools
import inspect
from typing import Any

import numpy as np

from headrace.graph.conversion import to_tensor
from headrace.graph.specs import Layout
from headrace.rewriting import converted
from headrace.values import nest


def function(
    func: Any = None,
    input_signature: Any = None,
    autograph: bool = True,
    jit_compile: bool | None = None,
    reduce_retracing: bool = False,
    experimental_relax_shapes: bool | None = None,
) -> Any:
    """Wrap a function so that arrays go in, and results come out, as tensors.

    The function runs at each call; a Dataset traces it as it does any other. All arguments after
    `input_signature` are only hints.
    """
    if func is None:
        return functools.partial(function, input_signature=input_signature)

    @functools.wraps(func)
    def call(*args: Any, **keywords: Any) -> Any:
        if input_signature is not None:
            bound = inspect.signature(func).bind(*args, **keywords)
            split = len(bound.args) - len(input_signature)  # A method's `self` has no spec.
            args = (*bound.args[:split], *_conforming(tuple(input_signature), bound.args[split:]))
            keywords = bound.kwargs
        args, keywords = nest.map_structure(_array_as_tensor, (args, keywords))
        return nest.map_structure(_result_as_tensor, converted(func)(*args, **keywords))

    return call


def _conforming(signature: Any, arguments: Any) -> Any:
    layout = Layout(signature)
    tensors = layout.flatten(arguments)
    for spec, tensor in zip(layout.components, tensors, strict=True):
        if not spec.is_compatible_with(tensor):
            raise TypeError(f"{tensor!r} does not fit the input_signature {spec}")
        tensor.set_shape(spec.shape)
    return layout.pack(tensors)


def _array_as_tensor(argument: Any) -> Any:
    return to_tensor(argument) if isinstance(argument, np.ndarray | np.generic) else argument


def _result_as_tensor(result: Any) -> Any:
    plain = isinstance(result, int | float | str | bytes | np.ndarray | np.generic)
    return to_tensor(result) if plain else result
