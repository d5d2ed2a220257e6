"""Devices, as far as input code names them to keep TensorFlow off accelerators."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from headrace.values.names import unsupported


class PhysicalDevice(NamedTuple):
    """A device's name and kind."""

    name: str
    device_type: str


def list_physical_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    """The devices that headrace runs on: the CPU, and no accelerator."""
    return [PhysicalDevice("/physical_device:CPU:0", "CPU")] if device_type in (None, "CPU") else []


def get_visible_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    """The same as `list_physical_devices`, since the CPU cannot be hidden."""
    return list_physical_devices(device_type)


def set_visible_devices(
    devices: PhysicalDevice | Sequence[PhysicalDevice], device_type: str | None = None
) -> None:
    """Accepts the hiding of accelerators, which headrace never touches."""
    if device_type in (None, "CPU") and not devices:
        raise unsupported("set_visible_devices", "hiding the CPU")
