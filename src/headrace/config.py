"""`tf.config`, as far as input code uses it to keep TensorFlow off accelerators."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from headrace.values.names import missing_names, unsupported

__all__ = ["experimental", "list_physical_devices", "set_visible_devices"]
__getattr__ = missing_names(__name__)


def list_physical_devices(device_type: str | None = None) -> list[Any]:
    """The devices that headrace runs on: the CPU, and no accelerator."""
    cpu = SimpleNamespace(name="/physical_device:CPU:0", device_type="CPU")
    return [cpu] if device_type in (None, "CPU") else []


def set_visible_devices(devices: Sequence[Any], device_type: str | None = None) -> None:
    """Accepts the hiding of accelerators, which headrace never touches."""
    if device_type in (None, "CPU") and not devices:
        raise unsupported("set_visible_devices", "hiding the CPU")


experimental = SimpleNamespace(
    list_physical_devices=list_physical_devices, set_visible_devices=set_visible_devices
)
