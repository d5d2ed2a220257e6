"""Chunks are sized from what they cost, and `stats` says where the cost is."""

import time

import numpy as np
import pytest

import headrace as tf
from headrace.data import Dataset
from headrace.data.engine.sizing import ChunkSizer
from headrace.data.engine.stage import Context
from headrace.graph.batching import PerItem
from headrace.graph.signature import In, Out
from headrace.values.workers import Workers


def counts_for(fixed, each, element_bytes=8, threads=1, chunks=12):
    """The sizes of the first chunks of a function that takes so many seconds."""
    sizer, counts = ChunkSizer(Context.of_pass(Workers(threads)), "owner"), []
    for _ in range(chunks):
        counts.append(count := sizer.count(1 << 18))
        sizer.note(count, count * element_bytes)
        sizer.learn_time(count, fixed + count * each, fixed + count * each, 1e-5)
    return counts


@pytest.mark.parametrize("fixed", [0.03, 0.3])
def test_a_large_fixed_cost_is_spread_over_large_chunks(fixed):
    assert counts_for(fixed, 1e-5)[-1] * 1e-5 > 5 * fixed


def test_slow_elements_come_in_chunks_short_enough_to_share_out():
    assert counts_for(0, 0.01)[-1] <= 4


def test_chunks_keep_to_a_budget_that_grows_with_the_threads_up_to_a_limit():
    few, many, most = (counts_for(0, 2e-5, 1 << 16, threads)[-1] << 16 for threads in (2, 32, 200))
    assert (few, many, most) == tuple(times * tf.limits.chunk_bytes for times in (1, 8, 8))


def test_the_budget_gives_way_for_a_function_that_costs_next_to_nothing():
    sizes = [count << 16 for count in counts_for(1e-4, 1e-8, 1 << 16, chunks=24)]
    assert sizes[4] < 1.5 * tf.limits.chunk_bytes  # A short pass takes little fresh memory.
    assert sizes[-1] == 2 * tf.limits.chunk_bytes


def test_one_slow_chunk_of_large_elements_does_not_stretch_the_budget():
    sizer = ChunkSizer(Context.of_pass(Workers(1)), "owner")
    for count, seconds in [(2, 0.04), *[(8, 0.08)] * 40]:
        sizer.note(count, count << 20)
        sizer.learn_time(count, seconds, seconds, 1e-3)
    assert sizer.budget < 2 * tf.limits.chunk_bytes


class CountsItsChunks(PerItem):
    """The input, after `seconds` of CPU time for each call."""

    input = In(tf.float32)
    output = Out()
    seconds = 0.0
    counts = ()

    def infer(self, values):
        return values.dtype, values.shape

    def compute(self, values):
        CountsItsChunks.counts += (len(values),)
        end = time.thread_time() + self.seconds
        while time.thread_time() < end:
            pass
        return values


@pytest.fixture(params=[1, 32])
def threads(request, monkeypatch):
    monkeypatch.setattr(tf.limits, "threads", request.param)
    monkeypatch.setattr(CountsItsChunks, "counts", ())


def test_a_function_with_a_fixed_cost_of_30_ms_runs_on_large_chunks(threads, monkeypatch):
    monkeypatch.setattr(CountsItsChunks, "seconds", 0.03)
    rows = Dataset.from_tensor_slices(np.ones((50_000, 2), np.float32))
    batches = rows.map(CountsItsChunks.apply).batch(1000)
    assert sum(map(len, batches.as_numpy_iterator())) == 50_000
    # Small chunks go on to other threads until the first results show what the cost is.
    assert len(CountsItsChunks.counts) < 60


def test_a_long_function_is_not_charged_for_memory_that_it_has_freed(threads):
    def long(row):
        for _ in range(100):
            row = tf.roll(row, 1, 0)
        return CountsItsChunks.apply(row)

    rows = Dataset.from_tensor_slices(np.ones((1200, 1024), np.float32))
    assert len(list(rows.map(long))) == 1200
    assert max(CountsItsChunks.counts) >= 128


def test_stats(threads, monkeypatch):
    monkeypatch.setattr(CountsItsChunks, "seconds", 0.05)

    def costly(row):
        return CountsItsChunks.apply(row)

    rows = Dataset.from_tensor_slices(np.ones((1000, 250), np.float32))
    with iter(rows.map(costly).shuffle(800).batch(10)) as iterator:
        assert iterator.stats().waited_seconds == 0
        next(iterator)
        stats = iterator.stats()
    stages = {stage.name: stage for stage in stats.stages}
    assert list(stages) == ["from_tensor_slices", "map(costly)", "shuffle", "batch", "output"]
    assert stages["map(costly)"].share > 0.5
    assert sum(stage.share for stage in stats.stages) == pytest.approx(1)
    assert stages["shuffle"].bytes_held >= 800_000
    assert 0.05 <= stats.waited_seconds <= stats.elapsed_seconds
    header, *lines, last = str(stats).splitlines()
    assert header.split()[:2] == ["stage", "CPU"]
    assert [line.split()[0] for line in lines] == list(stages)
    assert last.startswith("The consumer waited")
