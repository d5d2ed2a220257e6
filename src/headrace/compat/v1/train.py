"""Queue runners and input functions, as in `tf.compat.v1.train`."""

from __future__ import annotations

from typing import Any

from headrace import api, train
from headrace.composites.queues import runners as queue_runner
from headrace.composites.queues.batches import batch, batch_join, shuffle_batch, shuffle_batch_join
from headrace.composites.queues.producers import (
    input_producer,
    limit_epochs,
    range_input_producer,
    slice_input_producer,
    string_input_producer,
)
from headrace.composites.queues.runners import QueueRunner, add_queue_runner, start_queue_runners
from headrace.graph.tensor import Tensor
from headrace.io import gfile
from headrace.values import dtypes
from headrace.values.names import names_from, unsupported

__all__ = [
    "QueueRunner",
    "add_queue_runner",
    "batch",
    "batch_join",
    "input_producer",
    "limit_epochs",
    "match_filenames_once",
    "queue_runner",
    "range_input_producer",
    "shuffle_batch",
    "shuffle_batch_join",
    "slice_input_producer",
    "start_queue_runners",
    "string_input_producer",
]
__getattr__ = names_from(train, __name__)


def match_filenames_once(pattern: Any, name: str | None = None) -> Tensor:
    """The names that match one pattern or several. They are looked up now, and not in a run."""
    patterns = api.get_static_value(pattern)
    if patterns is None:
        raise unsupported("match_filenames_once", "a pattern that is known only in a run")
    return api.constant(gfile.glob(patterns), dtypes.string, name=name or "matching_filenames")
