"""Keeps the workers busy a few steps ahead of whoever takes the results."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from headrace.values.workers import Job, Workers

T = TypeVar("T")


def results_in_order(
    workers: Workers, steps: Iterable[Callable[[], T]], for_each_thread: int = 2
) -> Iterator[T]:
    """What each step returns, with a limit on how many are under way at once."""
    jobs: deque[Job[T]] = deque()
    for step in steps:
        jobs.append(workers.submit(step))
        if len(jobs) >= for_each_thread * workers.count - 1:
            yield jobs.popleft().result()
    while jobs:
        yield jobs.popleft().result()
