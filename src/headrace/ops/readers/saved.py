"""A reader's progress as the protocol buffer that TensorFlow saves it in."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple


class Progress(NamedTuple):
    """How far a reader has come. It is at work while more units are started than finished."""

    work_started: int = 0
    work_finished: int = 0
    num_records_produced: int = 0
    current_work: bytes = b""


def to_bytes(progress: Progress) -> bytes:
    """The serialized state."""
    return _message_class()(**progress._asdict()).SerializeToString()


def from_bytes(state: bytes) -> Progress:
    """The reverse of `to_bytes`."""
    from google.protobuf.message import DecodeError

    try:
        message = _message_class().FromString(state)
    except DecodeError:
        raise ValueError(f"{state[:50]!r} is not the state of a reader") from None
    return Progress(*(getattr(message, name) for name in Progress._fields))


@cache
def _message_class() -> Any:
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

    file = descriptor_pb2.FileDescriptorProto(name="reader.proto", syntax="proto3")
    message = file.message_type.add(name="ReaderState")
    for number, (name, default) in enumerate(Progress._field_defaults.items(), 1):
        kind = "TYPE_BYTES" if isinstance(default, bytes) else "TYPE_INT64"
        message.field.add(name=name, number=number, type=kind)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("ReaderState"))
