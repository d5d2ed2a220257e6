"""The protobuf classes of `tf.train.Example` and its relatives, and of TensorProto.

They live in a descriptor pool of their own, so TensorFlow can be imported in the same process.
Importing this module loads protobuf.
"""

from __future__ import annotations

from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from headrace.records.examples.tensor_protos import VALUE_FIELDS

_Field = descriptor_pb2.FieldDescriptorProto
_PACKAGE = "tensorflow"


def _field(number: int, name: str, kind: str, **options: Any) -> Any:
    """`kind` is a scalar type in lower case, or the name of a message or an enum."""
    options.setdefault("label", _Field.LABEL_OPTIONAL)
    if kind.islower():
        return _Field(number=number, name=name, type=f"TYPE_{kind.upper()}", **options)
    return _Field(number=number, name=name, type_name=f".{_PACKAGE}.{kind}", **options)


def _repeated(number: int, name: str, kind: str) -> Any:
    return _field(number, name, kind, label=_Field.LABEL_REPEATED)


def _message(name: str, *fields: Any, **options: Any) -> Any:
    return descriptor_pb2.DescriptorProto(name=name, field=fields, **options)


def _map_by_name(name: str, field: str, kind: str) -> Any:
    key, value = _field(1, "key", "string"), _field(2, "value", kind)
    entry = _message(f"{kind}Entry", key, value, options={"map_entry": True})
    return _message(name, _repeated(1, field, f"{name}.{entry.name}"), nested_type=[entry])


def _data_types() -> Any:
    spellings = {"float16": "half", "float32": "float", "float64": "double"}
    values: list[dict[str, Any]] = [{"name": "DT_INVALID", "number": 0}]
    for dtype in VALUE_FIELDS:
        name = spellings.get(dtype.name, dtype.name).upper()
        values.append({"name": f"DT_{name}", "number": dtype.as_datatype_enum})
    return descriptor_pb2.EnumDescriptorProto(name="DataType", value=values)


_MESSAGES = [
    _message("BytesList", _repeated(1, "value", "bytes")),
    _message("FloatList", _repeated(1, "value", "float")),
    _message("Int64List", _repeated(1, "value", "int64")),
    _message(
        "Feature",
        _field(1, "bytes_list", "BytesList", oneof_index=0),
        _field(2, "float_list", "FloatList", oneof_index=0),
        _field(3, "int64_list", "Int64List", oneof_index=0),
        oneof_decl=[{"name": "kind"}],
    ),
    _map_by_name("Features", "feature", "Feature"),
    _message("FeatureList", _repeated(1, "feature", "Feature")),
    _map_by_name("FeatureLists", "feature_list", "FeatureList"),
    _message("Example", _field(1, "features", "Features")),
    _message(
        "SequenceExample",
        _field(1, "context", "Features"),
        _field(2, "feature_lists", "FeatureLists"),
    ),
    _message(
        "TensorShapeProto",
        _repeated(2, "dim", "TensorShapeProto.Dim"),
        _field(3, "unknown_rank", "bool"),
        nested_type=[_message("Dim", _field(1, "size", "int64"), _field(2, "name", "string"))],
    ),
    _message(
        "TensorProto",
        _field(1, "dtype", "DataType"),
        _field(2, "tensor_shape", "TensorShapeProto"),
        _field(3, "version_number", "int32"),
        _field(4, "tensor_content", "bytes"),
        _repeated(5, "float_val", "float"),
        _repeated(6, "double_val", "double"),
        _repeated(7, "int_val", "int32"),
        _repeated(8, "string_val", "bytes"),
        _repeated(9, "scomplex_val", "float"),
        _repeated(10, "int64_val", "int64"),
        _repeated(11, "bool_val", "bool"),
        _repeated(12, "dcomplex_val", "double"),
        _repeated(13, "half_val", "int32"),
        _repeated(16, "uint32_val", "uint32"),
        _repeated(17, "uint64_val", "uint64"),
    ),
]

_FILE = descriptor_pb2.FileDescriptorProto(
    name="headrace/messages.proto",
    package=_PACKAGE,
    syntax="proto3",
    message_type=_MESSAGES,
    enum_type=[_data_types()],
)
_POOL = descriptor_pool.DescriptorPool()
_POOL.Add(_FILE)


def describes(message_type: str) -> bool:
    """Whether a full name is that of one of these types, or of a type within one."""
    return any(f"{message_type}.".startswith(f"{_PACKAGE}.{each.name}.") for each in _MESSAGES)


def descriptor_set() -> bytes:
    """These types, as a serialized FileDescriptorSet."""
    return descriptor_pb2.FileDescriptorSet(file=[_FILE]).SerializeToString()


def _class(name: str) -> Any:
    made = message_factory.GetMessageClass(_POOL.FindMessageTypeByName(f"{_PACKAGE}.{name}"))
    made.__module__ = __name__  # where pickle looks for it
    return made


BytesList = _class("BytesList")
FloatList = _class("FloatList")
Int64List = _class("Int64List")
Feature = _class("Feature")
Features = _class("Features")
FeatureList = _class("FeatureList")
FeatureLists = _class("FeatureLists")
Example = _class("Example")
SequenceExample = _class("SequenceExample")
TensorShapeProto = _class("TensorShapeProto")
TensorProto = _class("TensorProto")
