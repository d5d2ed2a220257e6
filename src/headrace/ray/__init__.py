"""TFRecord files of Examples as a source and a sink for Ray Data."""

from headrace.values.names import import_extra

import_extra("ray.data", "ray")

from headrace.ray.sink import write_tfrecords  # noqa: E402
from headrace.ray.source import read_tfrecords  # noqa: E402

__all__ = ["read_tfrecords", "write_tfrecords"]
