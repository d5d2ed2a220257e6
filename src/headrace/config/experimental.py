"""The same functions under `tf.config.experimental`."""

from headrace.config.devices import (
    get_visible_devices as get_visible_devices,
    list_physical_devices as list_physical_devices,
    set_visible_devices as set_visible_devices,
)
from headrace.values.names import offer as _offer

_offer(__name__)
