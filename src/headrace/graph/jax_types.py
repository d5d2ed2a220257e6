"""Makes `jax.device_put` and `jax.jit` take a class as they take NumPy arrays.

JAX looks up the exact types of its arguments in tables, and asks an object nothing. So the class
is entered there once JAX is imported, whether that was before or comes later.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType
from typing import Any

import numpy as np


def offer_to_jax(kind: type) -> None:
    """Have JAX convert instances by their `__array__`. This does not import JAX."""
    if "jax" in sys.modules:
        _register(kind)
    else:
        sys.meta_path.insert(0, _AfterImport("jax", partial(_register, kind)))


def _register(kind: type) -> None:
    # The tables are JAX's own. Where a release has moved them, JAX must still load.
    with suppress(KeyError, AttributeError):
        types = sys.modules["jax._src.core"].pytype_aval_mappings
        values = sys.modules["jax.interpreters.xla"].canonicalize_dtype_handlers
        type_of, canonical = types[np.ndarray], values[np.ndarray]
        values[kind] = lambda value: canonical(np.asarray(value))
        types[kind] = lambda value: type_of(np.asarray(value))


class _AfterImport:
    """A finder that lets the others find a module, and calls a function once that has run."""

    def __init__(self, name: str, then: Callable[[], None]) -> None:
        self._name, self._then, self._asking = name, then, False

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name != self._name or self._asking:
            return None
        self._asking = True
        try:
            spec: Any = find_spec(name)
        finally:
            self._asking = False
        if spec and hasattr(spec.loader, "exec_module"):
            spec.loader = _Then(spec.loader, self._then)
        return spec


class _Then:
    """Stands in for a loader until it has run its module."""

    def __init__(self, loader: Any, then: Callable[[], None]) -> None:
        self._loader, self._then = loader, then

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = vars(module)["__spec__"].loader = self._loader
        self._loader.exec_module(module)
        self._then()
