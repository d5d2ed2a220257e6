#!/usr/bin/env python3
"""Time reading TFRecord files, with default settings, from an object store on loopback.

The store runs in a process of its own. It answers each request after 50 ms, and sends 50 MB/s on
each connection. A pass lists the files and reads and checks every record. The figure is the median
of the timed passes, after one that opens the connections.

    pip install ".[test]"
    python bench/remote.py [--scheme s3|gs|hf|http] [--passes N] [JOB ...]
"""

import argparse
import io
import multiprocessing
import statistics
import sys
import time
from pathlib import Path

import numpy as np

import headrace as hr
from headrace.records import RecordWriter

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
import local_store

LATENCY_SECONDS, BYTES_A_SECOND = 0.05, 50e6
RECORD_BYTES = 10_000
"""With the 16 bytes of framing."""

FOLDERS = {"one": (1, 256_000_000), "some": (16, 16_000_000), "many": (1000, 100_000)}
"""The number of files in each, and their size."""


def in_turn(names):
    return hr.data.TFRecordDataset(names).batch(100)


def in_parallel(names):
    return hr.data.TFRecordDataset(names, num_parallel_reads=16).batch(100)


def whole(names):
    return names.map(hr.io.read_file).batch(10)


JOBS = {
    "one_file": ("one", in_turn),
    "16_files": ("some", in_turn),
    "16_files_parallel": ("some", in_parallel),
    "small_files": ("many", in_turn),
    "small_files_parallel": ("many", in_parallel),
    "small_files_whole": ("many", whole),
}


def serve(addresses):
    record = io.BytesIO()
    with RecordWriter(record) as writer:
        writer.write(np.random.default_rng(0).bytes(RECORD_BYTES - 16))
    store = local_store.Store(LATENCY_SECONDS, BYTES_A_SECOND)
    for folder, (count, size) in FOLDERS.items():
        content = record.getvalue() * (size // RECORD_BYTES)
        store.objects.update({f"{folder}/part-{number:04}": content for number in range(count)})
    addresses.put(store.address)
    store.serve_forever()


def seconds_for(job, root):
    folder, pipeline = JOBS[job]
    count, size = FOLDERS[folder]
    start = time.perf_counter()
    names = hr.data.Dataset.list_files(f"{root}/{folder}/part-*", shuffle=False)
    elements = sum(len(batch) for batch in pipeline(names))
    assert elements == (count if pipeline is whole else count * size // RECORD_BYTES)
    return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("--scheme", choices=local_store.SCHEMES, default="s3")
    parser.add_argument("--passes", type=int, default=3)
    arguments = parser.parse_args()
    addresses = multiprocessing.SimpleQueue()
    multiprocessing.Process(target=serve, args=[addresses], daemon=True).start()
    with local_store.pointed_at(address := addresses.get()):
        root = local_store.root_of(arguments.scheme, address)
        for job in arguments.jobs or JOBS:
            _, *timed = [seconds_for(job, root) for _ in range(1 + arguments.passes)]
            (count, size), seconds = FOLDERS[JOBS[job][0]], statistics.median(timed)
            rates = f"{count * size / seconds / 1e6:6.0f} MB/s {count / seconds:8.1f} files/s"
            print(f"{arguments.scheme} {job:22}{rates}", flush=True)


if __name__ == "__main__":
    main()
