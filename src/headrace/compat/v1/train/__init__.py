"""Queue runners and input functions, as in `tf.compat.v1.train`."""

from headrace.compat.v1.train import queue_runner as queue_runner
from headrace.compat.v1.train.batches import (
    batch as batch,
    batch_join as batch_join,
    shuffle_batch as shuffle_batch,
    shuffle_batch_join as shuffle_batch_join,
)
from headrace.compat.v1.train.filenames import match_filenames_once as match_filenames_once
from headrace.compat.v1.train.producers import (
    input_producer as input_producer,
    limit_epochs as limit_epochs,
    range_input_producer as range_input_producer,
    slice_input_producer as slice_input_producer,
    string_input_producer as string_input_producer,
)
from headrace.compat.v1.train.queue_runner import (
    QueueRunner as QueueRunner,
    add_queue_runner as add_queue_runner,
    start_queue_runners as start_queue_runners,
)
from headrace.values.names import offer_over as _offer_over

__getattr__ = _offer_over("headrace.train", __name__, "queue_runner")
