#!/usr/bin/env python3
"""Race headrace against TensorFlow on the jobs in workloads.py, in turns, and print the ratios.

Each contestant has a process of its own. It makes one untimed pass, in which headrace's output is
summed and must agree with TensorFlow's, then the timed passes. Each builds its pipeline afresh and
ends with the data or after three seconds. The files are in the page cache.
The data, about 1.6 GB, is written to the temporary folder on first use.

    pip install ".[bench]"
    python bench/race.py [JOB ...] [--passes 5] [--chart FILE]

To profile one job: yes | head -3 | python bench/race.py --serve headrace plain JOB
"""

import argparse
import importlib
import json
import os
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from workloads import JOBS, files_for

LONGEST_PASS = 3.0
CONTESTANTS = {
    "tf plain": ("tensorflow", "plain"),
    "tf tuned": ("tensorflow", "tuned"),
    "headrace": ("headrace", "plain"),
}


def columns(batch):
    return batch if isinstance(batch, dict) else dict(enumerate(batch))


def rows(batch):
    return len(next(iter(columns(batch).values())))


def summed(batches):
    """The record count and a total of all values, whatever the order of the records."""
    records, total = 0, 0.0
    for batch in batches:
        records += rows(batch)
        if not all(type(a) is np.ndarray and a.flags.c_contiguous for a in columns(batch).values()):
            sys.exit("a batch must be finished NumPy arrays in C order")
        total += sum(float(array.sum(dtype=np.float64)) for array in columns(batch).values())
    return records, total


def records_per_second(job):
    records, start = 0, time.perf_counter()
    for batch in job():
        records += rows(batch)
        if time.perf_counter() - start > LONGEST_PASS:
            break
    return records / (time.perf_counter() - start)


def peak_megabytes():
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) // 1024


def serve(module_name, style, name):
    """One contestant: an untimed pass, then a timed one for each line on standard input."""
    job = partial(getattr(JOBS[name], style), importlib.import_module(module_name), files_for(name))
    too_slow_to_sum = (module_name, style) == CONTESTANTS["tf plain"]
    print(json.dumps(records_per_second(job) if too_slow_to_sum else summed(job())), flush=True)
    for _ in sys.stdin:
        print(json.dumps([records_per_second(job), peak_megabytes()]), flush=True)


def answer(process):
    line = process.stdout.readline()
    if not line:
        sys.exit(f"{' '.join(process.args[-3:])} stopped: run it with --serve to see why")
    return json.loads(line)


def race(name, passes):
    """Print the job's row, in records a second, and return headrace's ratio to the best."""
    files_for(name)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    running = {
        who: subprocess.Popen(
            [sys.executable, sys.argv[0], "--serve", *how, name], text=True, **pipes
        )
        for who, how in CONTESTANTS.items()
    }
    sums = {who: answer(process) for who, process in running.items()}
    if not np.allclose(sums["headrace"], sums["tf tuned"], JOBS[name].tolerance, 0):
        sys.exit(f"{name}: the outputs differ: {sums}")
    results = {who: [] for who in running}
    for _ in range(passes):
        for who, process in running.items():
            print(file=process.stdin, flush=True)
            results[who].append(answer(process))
    for process in running.values():
        process.communicate()
    speed = {who: statistics.median(rate for rate, _ in runs) for who, runs in results.items()}
    cells = [f"{speed[who]:,.0f} ({results[who][-1][1]} MB)" for who in CONTESTANTS]
    ratio = speed["headrace"] / max(speed["tf plain"], speed["tf tuned"])
    ratios = [f"{speed['headrace'] / speed['tf plain']:.1f}", f"{ratio:.1f}"]
    print_row(name, *cells, *ratios)
    return ratio


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def draw_chart(ratios, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    names = sorted(ratios, key=ratios.get)
    axes.bar_label(axes.barh(names, [ratios[name] for name in names]), fmt="%.1f", padding=3)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xlabel("headrace's speed over TensorFlow's best (the line is at 1)")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("--passes", type=int, default=5)
    parser.add_argument("--chart", metavar="FILE", help="also draw the ratios")
    parser.add_argument("--serve", nargs=3, metavar=("MODULE", "STYLE", "JOB"))
    args = parser.parse_args()
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    if args.serve:
        return serve(*args.serve)
    print_row("Job", *CONTESTANTS, "x plain", "x best")
    print_row("---", *["---:"] * (len(CONTESTANTS) + 2))
    ratios = {name: race(name, args.passes) for name in args.jobs or JOBS}
    print(f"Geometric mean of x best: {statistics.geometric_mean(ratios.values()):.1f}")
    if args.chart:
        draw_chart(ratios, args.chart)


if __name__ == "__main__":
    main()
