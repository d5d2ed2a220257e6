#!/usr/bin/env python3
"""Time read_tfrecords against Ray's own reader on the clicks data, on one local cluster.

Each pass plans a read and brings every block into the object store. Ray's reader, which needs
TensorFlow, is too slow for the whole data, so it gets the first records of each file.

    pip install ".[bench]"
    python bench/ray_read.py
"""

import sys
import tempfile
from pathlib import Path

from timing import compare
from workloads import files_for

from headrace import limits
from headrace.records import TFRecordFormat, count_records

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
import local_ray

RECORDS_FOR_RAY = 2048
"""From each file."""


def head_of(path, folder):
    with TFRecordFormat().open(path) as file:
        while left := RECORDS_FOR_RAY - file.position.number:
            file.read(left, limits.chunk_bytes)
        size = file.position.offset
    head = Path(folder, Path(path).name)
    head.write_bytes(Path(path).read_bytes()[:size])
    return str(head)


def main():
    import ray.data

    from headrace.ray import read_tfrecords

    paths = files_for("clicks")
    with tempfile.TemporaryDirectory() as folder, local_ray.cluster(limits.thread_count(), 1 << 30):
        heads = [head_of(path, folder) for path in paths]
        total, share = (sum(map(count_records, each)) for each in (paths, heads))
        compare(
            f"clicks on Ray (headrace reads all {total:,} records, Ray's reader {share:,})",
            ("headrace", lambda: read_tfrecords(paths).materialize().count()),
            ("ray.data", lambda: ray.data.read_tfrecords(heads).materialize().count()),
            passes=3,
        )


if __name__ == "__main__":
    main()
