"""Feeds JAX: `for batch in JaxDataset(dataset, sharding)`."""

from headrace.values.names import import_extra

import_extra("jax", "jax")

from headrace.feeding.elements import Ragged, Sparse  # noqa: E402
from headrace.jax.dataset import JaxDataset, JaxIterator  # noqa: E402

__all__ = ["JaxDataset", "JaxIterator", "Ragged", "Sparse"]
