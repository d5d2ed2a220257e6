#!/usr/bin/env python3
"""Run the shuffled job for many epochs, and print memory, threads and open files on the way.

python bench/soak.py [EPOCHS]
"""

import os
import sys
import threading
from pathlib import Path

from race import peak_megabytes, rows
from workloads import JOBS, files_for

import headrace


def main(epochs=100):
    paths = files_for("shuffled")
    for epoch in range(1, epochs + 1):
        count = sum(map(rows, JOBS["shuffled"].plain(headrace, paths)))
        if epoch == 1 or epoch % 10 == 0:
            pages = int(Path("/proc/self/statm").read_text().split()[1])
            now = pages * os.sysconf("SC_PAGE_SIZE") >> 20
            print(
                f"epoch {epoch}: {count:,} records, {now} MB now, {peak_megabytes()} MB at most, "
                f"{threading.active_count()} threads, {len(os.listdir('/proc/self/fd'))} files"
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
