#!/usr/bin/env python3
"""How many cores could each job use? A bound that a small, busy machine can measure.

Two shares of a job's CPU time cannot be spread: that of its busiest thread when there are 32, and
that in which the GIL is held. One over the larger share bounds the speed-up. Hand-overs of the
GIL, locks, page faults and memory bandwidth come on top. It needs Linux 6.4 and gcc.

    python bench/serial_share.py [JOB ...] [--least CORES]
"""

import argparse
import ctypes
import multiprocessing
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from workloads import DATASET_JOBS, endless, files_for

import headrace as tf

THREADS = 32
# The kernel sends SIGPROF to whichever thread is using the CPU.
SAMPLER = b"""
#include <signal.h>
int PyGILState_Check(void);
_Atomic long samples, with_gil;
static void sample(int number) { samples++; with_gil += PyGILState_Check(); }
void install(void) {
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = sample, .sa_flags = SA_RESTART}, 0);
}
"""


def installed_counters():
    """The number of samples, and of those that found the GIL held."""
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/sampler.so"
        command = ["gcc", "-shared", "-fPIC", "-xc", "-", "-o", path]
        subprocess.run(command, input=SAMPLER, check=True)
        library = ctypes.CDLL(path)
    library.install()
    return [ctypes.c_long.in_dll(library, name) for name in ("samples", "with_gil")]


def consume(batches, cpu_seconds):
    start = time.process_time()
    while time.process_time() - start < cpu_seconds:
        next(batches)
    return time.process_time() - start


def seconds_by_thread():
    tasks = Path("/proc/self/task").iterdir()
    return {task.name: int((task / "schedstat").read_text().split()[0]) / 1e9 for task in tasks}


def shares(name):
    """The busiest thread's share of the CPU time, and the GIL's."""
    samples, with_gil = installed_counters()
    tf.limits.threads = THREADS
    batches = endless(tf, name)
    consume(batches, 1.5)
    before = seconds_by_thread()
    signal.setitimer(signal.ITIMER_PROF, 0.002, 0.002)
    total = consume(batches, 3)
    signal.setitimer(signal.ITIMER_PROF, 0)
    most = max(spent - before.get(task, 0) for task, spent in seconds_by_thread().items())
    return most / total, with_gil.value / samples.value


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(DATASET_JOBS))
    parser.add_argument("--least", type=float, default=0, help="fail under this bound")
    args = parser.parse_args()
    bounds = []
    for name in args.jobs or DATASET_JOBS:
        files_for(name)
        with multiprocessing.get_context("spawn").Pool(1) as fresh_process:
            busiest, gil = fresh_process.apply(shares, [name])
        bounds.append(1 / max(busiest, gil))
        figures = f"busiest thread {busiest:4.0%}  GIL {gil:4.0%}  bound {bounds[-1]:4.1f} cores"
        print(f"{name:10} {figures}", flush=True)
    sys.exit(min(bounds) < args.least)


if __name__ == "__main__":
    main()
