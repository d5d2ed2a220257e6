"""Devices and threads, as in `tf.config`."""

from headrace.config import experimental as experimental, threading as threading
from headrace.config.devices import (
    PhysicalDevice as PhysicalDevice,
    get_visible_devices as get_visible_devices,
    list_physical_devices as list_physical_devices,
    set_visible_devices as set_visible_devices,
)
from headrace.values.names import offer as _offer

_offer(__name__, "experimental", "threading")
