"""What a loader and its worker processes note for one another: epochs, and what a state restored.

A loader calls nothing in its dataset when a pass starts, and its workers may live for just that
pass. So they keep count themselves, in a nameless file that they inherit.
"""

from __future__ import annotations

import copy
import fcntl
import json
import multiprocessing
import os
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from multiprocessing.context import get_spawning_popen
from multiprocessing.reduction import DupFd
from typing import Any, NamedTuple

_MOST_OPEN_PASSES = 64

# A lock on a file keeps out other processes, but not other threads.
_one_thread = threading.Lock()


class Worker(NamedTuple):
    """A worker process of a loader."""

    number: int
    crew_size: int
    crew: int
    """The same for the workers that were started together."""


@dataclass
class Page:
    """The notes of one loading process. Ranks that one program starts each have their own."""

    pinned_epoch: int | None = None
    next_epoch: int = 0
    open_passes: list[dict[str, Any]] = field(default_factory=list)
    """Those that some workers have yet to join."""
    restored_seeds: dict[str, list[int]] = field(default_factory=dict)
    """By consumer."""
    deals_as_version_1: bool = False
    unfinished: int | None = None
    """The epoch of the last pass that the ranks had to agree on, until that reaches its end."""
    terms: list[int] | None = None
    """What the last pass took for granted about the other ranks."""

    def start_pass(self, worker: Worker | None) -> int:
        """The epoch of a pass that starts now. The first worker to come picks it for all."""
        if worker is None:
            return self._new_epoch()
        crew = [worker.crew, worker.crew_size]
        for each in self.open_passes:
            if each["crew"] == crew and worker.number not in each["joined"]:
                break
        else:
            each = {"crew": crew, "epoch": self._new_epoch(), "joined": []}
            self.open_passes = [*self.open_passes, each][-_MOST_OPEN_PASSES:]
        each["joined"].append(worker.number)
        if len(each["joined"]) == worker.crew_size:
            self.open_passes.remove(each)
        return each["epoch"]

    def _new_epoch(self) -> int:
        if self.pinned_epoch is not None:
            return self.pinned_epoch
        self.next_epoch += 1
        return self.next_epoch - 1


class Ledger:
    """Forked and spawned processes share it. Any other copy goes its own way."""

    def __init__(self, first_page: Page | None = None, inherited: Any = None) -> None:
        self._last_seen = first_page or Page()
        self._file = inherited.detach() if inherited else _nameless_file()
        weakref.finalize(self, os.close, self._file).atexit = False

    @contextmanager
    def page(self, worker: Worker | None = None) -> Iterator[Page]:
        """The page of this process, or of a worker's loader, to be read and changed."""
        parent = multiprocessing.parent_process()
        owner = str(parent.pid if worker and parent else os.getpid())
        with _one_thread:
            fcntl.lockf(self._file, fcntl.LOCK_EX)
            try:
                text = os.pread(self._file, os.fstat(self._file).st_size, 0).decode() or "{}"
                # The end of a longer, earlier text may follow.
                pages, _ = json.JSONDecoder().raw_decode(text)
                page = Page(**pages[owner]) if owner in pages else copy.deepcopy(self._last_seen)
                yield page
                os.pwrite(self._file, json.dumps(pages | {owner: asdict(page)}).encode(), 0)
                self._last_seen = page
            finally:
                fcntl.lockf(self._file, fcntl.LOCK_UN)

    def __reduce__(self) -> tuple[Any, ...]:
        with self.page() as page:
            return Ledger, (page, DupFd(self._file) if get_spawning_popen() else None)


def _nameless_file() -> int:
    # The temporary folder of a cluster may be on a file system that has no locks.
    if hasattr(os, "memfd_create"):
        return os.memfd_create("headrace-ledger")
    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())
