"""Keeps the workers busy a few steps ahead of whoever takes the results."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from headrace.values.workers import Job, Workers

T = TypeVar("T")


def results_in_order(workers: Workers, steps: Iterable[Callable[[], T]]) -> Iterator[T]:
    """What each step returns. No more than two steps for each thread are under way at once."""
    jobs: deque[Job[T]] = deque()
    for step in steps:
        jobs.append(workers.submit(step))
        if len(jobs) >= 2 * workers.count - 1:
            yield jobs.popleft().result()
    while jobs:
        yield jobs.popleft().result()
