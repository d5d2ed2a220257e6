"""Placeholders, collections and initializers: how TensorFlow 1 code sets up a graph."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import Any

from headrace import control, ops
from headrace.graph.graph import defaults, executing_eagerly, get_default_graph
from headrace.graph.session import Session
from headrace.graph.tensor import Tensor
from headrace.typing import DTypeLike, ShapeLike, TensorLike
from headrace.values.shapes import as_shape

__all__ = [
    "GraphKeys",
    "InteractiveSession",
    "add_to_collection",
    "get_collection",
    "get_default_session",
    "global_variables_initializer",
    "local_variables_initializer",
    "name_scope",
    "placeholder",
    "placeholder_with_default",
    "tables_initializer",
]


class GraphKeys:
    """The names of a graph's collections."""

    GLOBAL_VARIABLES = "variables"
    LOCAL_INIT_OP = "local_init_op"
    LOCAL_VARIABLES = "local_variables"
    QUEUE_RUNNERS = "queue_runners"
    TABLE_INITIALIZERS = "table_initializer"


def require_graph(what: str) -> None:
    """Raise where ops run at once."""
    if executing_eagerly():
        raise RuntimeError(
            f"{what} needs a graph: use `with Graph().as_default()`, disable_eager_execution(), "
            "or a Dataset"
        )


def placeholder(dtype: DTypeLike, shape: ShapeLike = None, name: str | None = None) -> Tensor:
    """A tensor whose value each run must be fed."""
    require_graph("a placeholder")
    return ops.Placeholder.apply(dtype, shape=shape, name=name)


def placeholder_with_default(
    input: TensorLike, shape: ShapeLike, name: str | None = None
) -> Tensor:
    """A tensor that is `input` unless a run feeds it."""
    return ops.PlaceholderWithDefault.apply(input, as_shape(shape), name=name)


def name_scope(
    name: str | None, default_name: str | None = None, values: Any = None
) -> AbstractContextManager[str]:
    """A context in which names start with `name/`, or else `default_name/`. `values` is a hint."""
    return control.name_scope(name or default_name or "")


def add_to_collection(name: str, value: Any) -> None:
    """Keep a value with the default graph."""
    get_default_graph().add_to_collection(name, value)


def get_collection(key: str) -> list[Any]:
    """The values that the default graph keeps under this name."""
    return get_default_graph().get_collection(key)


def local_variables_initializer() -> Any:
    """An operation that starts the epoch counts of the input producers made so far."""
    return control.group(get_collection(GraphKeys.LOCAL_INIT_OP), name="init")


def global_variables_initializer() -> Any:
    """An operation that has nothing to do, since headrace has no variables."""
    return control.no_op("init")


def tables_initializer(name: str = "init_all_tables") -> Any:
    """An operation that has nothing to do, since a table is filled when it is made."""
    return control.no_op(name)


def get_default_session() -> Session | None:
    """The innermost Session that this thread has entered."""
    return defaults.sessions[-1] if defaults.sessions else None


class InteractiveSession(Session):
    """A Session that is the default one from now until it is closed."""

    def __init__(self, target: Any = "", graph: Any = None, config: Any = None) -> None:
        super().__init__(target, graph, config)
        defaults.sessions.append(self)

    def close(self) -> None:
        if self in defaults.sessions:
            defaults.sessions.remove(self)
        super().close()
