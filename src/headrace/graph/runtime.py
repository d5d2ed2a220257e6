"""What a kernel may know about the run that it is part of."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar

import numpy as np

from headrace.values.workers import Workers

T = TypeVar("T")


class Runtime:
    """The surroundings of one run. As a context, it is what `current()` gives on this thread."""

    __slots__ = ("deadline", "draws", "entropy", "keys", "resources", "workers")

    def __init__(
        self,
        workers: Workers | None = None,
        resources: dict[object, Any] | None = None,
        deadline: float | None = None,
        keys: np.ndarray | None = None,
        entropy: int = 0,
    ) -> None:
        self.workers = workers
        """The threads of the Session or iterator. They are `closed` once it is."""
        self.resources = resources
        """The state that a Session keeps between runs."""
        self.deadline = deadline
        """When, by `time.monotonic`, an op that waits must give up."""
        self.keys = keys
        """In a Dataset: for each element, a uint64 made from its epoch and position."""
        self.entropy = entropy
        """In a Dataset: what random ops without a seed use in its place."""
        self.draws = 0

    def with_keys(self, keys: np.ndarray | None) -> Runtime:
        """The same run, for other elements."""
        return Runtime(self.workers, self.resources, self.deadline, keys, self.entropy)

    def narrowed(self, selection: Any) -> Runtime:
        """The same run, for the elements that a slice or an index array selects."""
        return self if self.keys is None else self.with_keys(self.keys[selection])

    def resource(self, owner: object, create: Callable[[], T]) -> T:
        """The Session's one object for `owner`, made on first use. Outside one: a new object."""
        if self.resources is None:
            return create()
        found = self.resources.get(owner)
        return self.resources.setdefault(owner, create()) if found is None else found

    def __enter__(self) -> Runtime:
        _runs.set((*_runs.get(), self))
        return self

    def __exit__(self, *_: object) -> None:
        _runs.set(_runs.get()[:-1])


_runs: ContextVar[tuple[Runtime, ...]] = ContextVar("runs", default=())


def current() -> Runtime:
    """The run that this thread is in."""
    runs = _runs.get()
    return runs[-1] if runs else Runtime()
