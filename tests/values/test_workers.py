import threading

import numpy as np
import pytest
from numpy._core.multiarray import get_handler_name

from headrace import errors, limits
from headrace.kernels import _memory
from headrace.values.workers import Workers, computed, computing


@pytest.mark.parametrize("count", [1, 2, 8])
def test_each_job_runs_once_and_the_threads_end(count):
    before, done = threading.active_count(), []
    with Workers(count) as workers:
        jobs = [workers.submit(lambda n=n: done.append(n) or -n) for n in range(500)]
        assert threading.active_count() - before <= count - 1
        assert [job.result() for job in jobs] == [-n for n in range(500)]
    assert sorted(done) == list(range(500))
    assert threading.active_count() == before


def test_an_error_comes_out_of_its_own_job():
    with Workers(2) as workers:
        bad, good = workers.submit(lambda: 1 // 0), workers.submit(lambda: 7)
        assert good.result() == 7
        with pytest.raises(ZeroDivisionError):
            bad.result()


def test_closing_cancels_what_has_not_started():
    workers = Workers(1)
    job = workers.submit(lambda: 7)
    workers.close()
    with pytest.raises(errors.CancelledError):
        job.result()
    with pytest.raises(errors.CancelledError):
        workers.submit(lambda: 7)


@pytest.mark.parametrize("size", [100, 50_000, 3 << 20])
def test_recycled_memory_is_never_that_of_a_live_array_and_zeros_are_zero(size):
    with computing():
        kept = np.full(size, 1, np.uint8)
        for _ in range(3):
            np.full(size, 2, np.uint8)
            assert not np.zeros(size, np.uint8).any()
        grown = kept.copy()
        grown.resize(2 * size, refcheck=False)
    assert kept.sum() == grown.sum() == size


@pytest.mark.parametrize("own, name", [(True, "headrace"), (False, "default_allocator")])
def test_the_allocator_can_be_switched_off(monkeypatch, own, name):
    monkeypatch.setattr(limits, "own_allocator", own)
    with computing():
        assert get_handler_name() == name
    assert computed(get_handler_name) == name
    with Workers(1, waiter_works=False) as workers:
        assert workers.submit(get_handler_name).result() == name


def test_an_allowance_binds_only_its_own_thread():
    with computing(), Workers(2) as workers:
        _memory.set_allowance(1 << 20)
        try:
            finished = threading.Event()
            job = workers.submit(lambda: (np.empty(2 << 20, np.uint8), finished.set()))
            assert finished.wait(10)
            with pytest.raises(MemoryError):
                np.empty(2 << 20, np.uint8)
        finally:
            _memory.set_allowance(-1)
        assert len(job.result()[0]) == 2 << 20
