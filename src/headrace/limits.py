"""Settings for the whole process. Assign to one to change it: `hr.limits.threads = 4`."""

import os as _os

from headrace._cores import usable_cores as _usable_cores

max_record_bytes: int = 1 << 30
"""The largest record, line or inflated element. A larger one is a `ResourceExhaustedError`."""

chunk_bytes: int = 4 << 20
"""About how much one Dataset stage works on at a time. With over 4 threads, up to 8 times this."""

read_ahead_bytes: int = 96 << 20
"""The most that one iterator reads ahead in files. With over 4 threads, up to 4 times this."""

threads: int | None = None
"""Threads for each iterator or Session. `None`: `HEADRACE_THREADS`, else the usable cores."""

own_allocator: bool = _os.environ.get("HEADRACE_OWN_ALLOCATOR") != "0"
"""Whether NumPy takes its memory from headrace, which recycles it, while headrace computes."""


def thread_count() -> int:
    """The number of threads in force."""
    chosen = threads or int(_os.environ.get("HEADRACE_THREADS") or 0)
    return max(chosen, 1) if chosen else _usable_cores()
