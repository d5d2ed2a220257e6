"""Example messages and the Coordinator, as in `tf.train`."""

from importlib import import_module as _import_module
from typing import Any as _Any

from headrace.composites.queues.coordinator import Coordinator
from headrace.values.names import missing_name as _missing_name

_MESSAGES = (
    "BytesList",
    "Example",
    "Feature",
    "FeatureList",
    "FeatureLists",
    "Features",
    "FloatList",
    "Int64List",
    "SequenceExample",
)


def __dir__() -> list[str]:
    return ["Coordinator", *_MESSAGES]


def __getattr__(name: str) -> _Any:
    """The message classes need protobuf, so they load on first use."""
    if name not in _MESSAGES:
        raise _missing_name(__name__, name)
    globals()[name] = getattr(_import_module("headrace.train.messages"), name)
    return globals()[name]
