"""The benchmark's pipelines run with the loop fallback switched off."""

import importlib
from pathlib import Path

import numpy as np
import pytest
from conformance import make

import headrace as tf


def small_shard(name, workloads):
    """A few records in the job's own form."""
    rng = np.random.default_rng(0)
    if name == "cifar":
        return rng.bytes(3073 * 40)
    if name == "genome":
        row = make.example({"sequence": bytes(131_072 * 4), "target": bytes(896 * 256 * 2)})
        return make.compressed(workloads.framed([row] * 4), "ZLIB")
    if name == "frames":
        lists = [{"rgb": [rng.bytes(1024) for _ in range(count)]} for count in (3, 1, 4, 2)]
        return workloads.framed([make.sequence_example({"label": [1]}, each) for each in lists])
    return workloads.JOBS[name].shard(rng)[:300_000]


@pytest.mark.filterwarnings("ignore::headrace.errors.DataLossWarning")
@pytest.mark.parametrize(
    "name",
    [
        "cifar",
        "clicks",
        "shuffled",
        "tokens",
        "sentences",
        "genome",
        "frames",
        "lines",
        "photos",
        "ifs",
        "loops",
        "augment",
        "series",
        "table",
        "speech",
    ],
)
def test_no_op_loops(name, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "bench")
    workloads = importlib.import_module("workloads")
    job, path = workloads.JOBS[name], make.file(tmp_path / name, small_shard(name, workloads))
    source = job.source
    # The shard was cut at an arbitrary byte.
    monkeypatch.setattr(job, "source", lambda *args: source(*args).ignore_errors())
    with monkeypatch.context() as one_at_a_time:
        one_at_a_time.setattr("headrace.data.engine.sizing._FIRST_COUNT", 1)
        one_at_a_time.setattr("headrace.data.engine.sizing.MOST_ELEMENTS", 1)
        expected = first_rows(job.plain(tf, [path]))

    def refuse(op, *_):
        raise AssertionError(f"{op.op_type} has no rule for these columns")

    monkeypatch.setattr("headrace.graph.plan.loop", refuse)
    assert first_rows(job.plain(tf, [path])) == expected


def first_rows(batches):
    return [(array.shape, array.tobytes()) for array in tf.nest.flatten(next(batches))]
