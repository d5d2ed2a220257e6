"""How many cores this process may use."""

import functools
import itertools
import math
import os

_GROUPS = "/sys/fs/cgroup"
_OWN_GROUPS = "/proc/self/cgroup"


def usable_cores() -> int:
    """Those that it may run on, or fewer if a container's CPU quota says so."""
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    return math.ceil(min(cores, _cpu_quota()))


@functools.cache
def _cpu_quota() -> float:
    """The cores' worth of time that a container allows: the least in its control groups."""
    quotas = [math.inf]
    for line in _words_in(_OWN_GROUPS):
        controllers, _, path = line.partition(":")[2].partition(":")
        if controllers and "cpu" not in controllers.split(","):
            continue
        names = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if controllers else ["cpu.max"]
        parts = path.split("/")
        # In version 1, the folder is named after all its controllers, or after this one alone.
        mounts = {controllers, controllers and "cpu"}
        for mount, depth in itertools.product(mounts, range(len(parts))):
            folder = os.path.join(_GROUPS, mount, *parts[: depth + 1])
            words = [word for name in names for word in _words_in(os.path.join(folder, name))]
            if len(words) == 2 and words[0].isdigit():  # No limit is "max", or -1.
                quotas.append(int(words[0]) / int(words[1]))
    return min(quotas)


def _words_in(path: str) -> list[str]:
    try:
        with open(path, errors="replace") as file:
            return file.read().split()
    except OSError:
        return []
