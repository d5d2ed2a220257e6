"""How many elements a dataset has, once the values of its symbolic parameters are known."""

from typing import Any

from headrace.data.engine.stage import Stage
from headrace.data.nested.values import DatasetValue
from headrace.graph.tensor import Tensor


def cardinality_of(value: DatasetValue) -> int:
    """The number of elements, INFINITE or UNKNOWN."""
    return _with_values(value.stage, value.bindings()).cardinality()


def _with_values(field: Any, bindings: dict[int, Any]) -> Any:
    """A stage, or one of its attributes, with eager tensors in place of the symbolic ones."""
    match field:
        case Tensor() if id(field) in bindings:
            return Tensor.of(bindings[id(field)])
        case Stage() if field.symbolic:
            return field.changed(**_with_values(vars(field), bindings))
        case dict():
            return {key: _with_values(item, bindings) for key, item in field.items()}
        case list() | tuple():
            return [_with_values(item, bindings) for item in field]
    return field
