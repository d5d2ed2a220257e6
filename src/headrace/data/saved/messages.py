"""The two protobuf files of a saved dataset: its metadata, and the spec of its elements."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Mapping
from functools import cache
from typing import Any

from headrace.graph.specs import TensorSpec
from headrace.ragged.spec import RaggedTensorSpec
from headrace.records.examples.tensor_protos import VALUE_FIELDS
from headrace.sparse.tensor import SparseTensorSpec
from headrace.values.dtypes import DType
from headrace.values.shapes import TensorShape

# The fields in use, with TensorFlow's numbers. A star marks a repeated one.
_FIELDS = {
    "Metadata": "2 string run_id, 3 int64 microseconds, 4 int64 version, 5 int32* dtypes, "
    "6 int64 count, 1000 bool finalized",
    "Value": "1 Values none, 12 sint64 integer, 31 Shape shape, 32 int32 dtype, 33 Dense dense, "
    "34 Composite composite, 52 Values tuple, 53 Dict dict, 54 NamedTuple named",
    "Values": "1 Value* values",
    "Pair": "1 string key, 2 Value value",
    "Dict": "1 Pair* pairs",
    "NamedTuple": "1 string name, 2 Pair* pairs",
    "Dense": "1 string name, 2 Shape shape, 3 int32 dtype",
    "Composite": "1 int32 kind, 2 Value state, 3 string name, 4 int32 components",
    "Shape": "2 Size* sizes, 3 bool unknown_rank",
    "Size": "1 int64 size",
}
_SPARSE, _RAGGED, _REGISTERED = 1, 3, 12
_NONE = "tf.NoneTensorSpec"
_DTYPES = {dtype.as_datatype_enum: dtype for dtype in VALUE_FIELDS}


@cache
def _classes() -> dict[str, Any]:
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

    file = descriptor_pb2.FileDescriptorProto(name="saved.proto")
    for name, fields in _FIELDS.items():
        message = file.message_type.add(name=name)
        for number, kind, field in map(str.split, fields.split(",")):
            label = "LABEL_REPEATED" if "*" in kind else "LABEL_OPTIONAL"
            kind = kind.rstrip("*")
            typed = {"type": f"TYPE_{kind.upper()}"} if kind.islower() else {"type_name": kind}
            message.field.add(name=field, number=int(number), label=label, **typed)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return {
        name: message_factory.GetMessageClass(pool.FindMessageTypeByName(name)) for name in _FIELDS
    }


def _parsed(name: str, data: bytes) -> Any:
    from google.protobuf.message import DecodeError

    try:
        return _classes()[name].FromString(data)
    except DecodeError:
        raise ValueError("it is cut short or damaged") from None


def write_metadata(**fields: Any) -> bytes:
    """A SnapshotMetadataRecord."""
    return _classes()["Metadata"](**fields).SerializeToString()


def read_metadata(data: bytes) -> Any:
    """The fields of a SnapshotMetadataRecord. Raises ValueError if it is none."""
    return _parsed("Metadata", data)


def write_spec(structure: Any) -> bytes:
    """An `element_spec` as a StructuredValue."""
    return _classes()["Value"](**_fields_of(structure)).SerializeToString()


def read_spec(data: bytes) -> Any:
    """The `element_spec` in a StructuredValue. Raises ValueError if it holds none."""
    try:
        return _from(_parsed("Value", data))
    except (KeyError, TypeError) as error:
        raise ValueError(f"it holds an unknown dtype or spec ({error})") from None


def _fields_of(part: Any) -> dict[str, Any]:
    def composite(kind: int, name: str, *state: Any) -> dict[str, Any]:
        count = len(part.component_specs) if part else 0
        fields = {"kind": kind, "state": _fields_of(state), "name": name, "components": count}
        return {"composite": fields}

    def pairs(items: Mapping[str, Any]) -> list[dict[str, Any]]:
        return [{"key": key, "value": _fields_of(child)} for key, child in items.items()]

    match part:
        case None:
            return composite(_REGISTERED, _NONE)
        case int():
            return {"integer": part}
        case DType():
            return {"dtype": part.as_datatype_enum}
        case TensorShape() if part.rank is None:
            return {"shape": {"unknown_rank": True}}
        case TensorShape():
            return {"shape": {"sizes": [{"size": -1 if n is None else n} for n in part.as_list()]}}
        case TensorSpec():
            return {"dense": _fields_of(part.shape) | _fields_of(part.dtype)}
        case SparseTensorSpec():
            return composite(_SPARSE, "SparseTensorSpec", part.shape, part.dtype)
        case RaggedTensorSpec():
            state = part.shape, part.dtype, part.ragged_rank, part.row_splits_dtype
            return composite(_RAGGED, "RaggedTensorSpec", *state)
        case tuple() if hasattr(part, "_asdict"):
            return {"named": {"name": type(part).__name__, "pairs": pairs(part._asdict())}}
        case tuple():
            return {"tuple": {"values": list(map(_fields_of, part))}}
        case Mapping() if all(isinstance(key, str) for key in part):
            return {"dict": {"pairs": pairs(part)}}
    raise TypeError(
        f"a saved dataset holds tuples, named tuples and dicts with text keys, and not {part!r}"
    )


def _from(value: Any) -> Any:
    if len(fields := value.ListFields()) != 1:
        raise ValueError("it holds no spec of dense, ragged or sparse tensors")
    ((field, part),) = fields
    match field.name:
        case "none":
            return None
        case "integer":
            return part
        case "dtype":
            return _DTYPES[part]
        case "shape":
            return _shape(part)
        case "dense":
            return TensorSpec(_shape(part.shape), _DTYPES[part.dtype], part.name or None)
        case "tuple":
            return tuple(map(_from, part.values))
        case "composite" if part.name == _NONE:
            return None
        case "composite" if part.kind in (_SPARSE, _RAGGED):
            kind = SparseTensorSpec if part.kind == _SPARSE else RaggedTensorSpec
            return kind(*_from(part.state))
        case "composite":
            raise ValueError(f"its elements hold a {part.name}, which headrace does not have")
    children = {pair.key: _from(pair.value) for pair in part.pairs}
    if field.name == "dict":
        return children
    return _named_tuple(part.name, tuple(children))(**children)


def _shape(shape: Any) -> TensorShape:
    sizes = [None if each.size < 0 else each.size for each in shape.sizes]
    return TensorShape(None if shape.unknown_rank else sizes)


@cache
def _named_tuple(name: str, fields: tuple[str, ...]) -> Any:
    make: Any = namedtuple
    made = make(name, fields)
    made.__reduce__ = lambda self: (_remade, (name, fields, tuple(self)))  # No module holds it.
    return made


def _remade(name: str, fields: tuple[str, ...], values: tuple[Any, ...]) -> Any:
    return _named_tuple(name, fields)(*values)
