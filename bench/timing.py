"""Times two ways of doing one job in turns, for the benchmarks that need no process apart."""

import statistics
import time


def compare(title, ours, theirs, passes=5):
    """Each side is a label and a function that does the job and returns its number of records."""
    sides = dict([ours, theirs])
    rates = {label: [] for label in sides}
    for timed in [False] + [True] * passes:
        for label, job in sides.items():
            start = time.perf_counter()
            count = job()
            if timed:
                rates[label].append(count / (time.perf_counter() - start))
    medians = [statistics.median(rates[label]) for label in sides]
    figures = ", ".join(f"{label} {rate:,.0f}" for label, rate in zip(sides, medians, strict=True))
    print(f"{title}, records a second: {figures}; ratio {medians[0] / medians[1]:.2f}", flush=True)
