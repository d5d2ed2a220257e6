"""Example messages and the Coordinator, as in `tf.train`."""

import typing as _typing
from importlib import import_module as _import_module

from headrace.train.coordinator import Coordinator
from headrace.values.names import missing_name as _missing_name

__all__ = [
    "BytesList",
    "Coordinator",
    "Example",
    "Feature",
    "FeatureList",
    "FeatureLists",
    "Features",
    "FloatList",
    "Int64List",
    "SequenceExample",
]

if _typing.TYPE_CHECKING:
    from headrace.train.messages import *
else:

    def __getattr__(name: str) -> _typing.Any:
        """The message classes need protobuf, so they load on first use."""
        if name not in __all__:
            raise _missing_name(__name__, name)
        return globals().setdefault(name, getattr(_import_module("headrace.train.messages"), name))


def __dir__() -> list[str]:
    return __all__
