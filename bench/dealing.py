"""How often is the data read when many consumers share it, and how long does planning take?

    python bench/dealing.py

The table deals made-up sizes, and counts a whole read of a file for each consumer that has any of
it, as compressed files need. The last line plans over real files. The exit status is 1 if the data
is read 1.5 times or more, or if two consumers' loads differ by more than 2%.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import headrace as hr
from headrace.data.splitting import Share, split
from headrace.data.splitting.dealing import deal

MEAN_BYTES = 100 << 20
SIZES = {
    "equal": lambda chance, count: np.ones(count),
    "4% apart": lambda chance, count: chance.normal(1, 0.04, count),
    "uniform, 1 to 3": lambda chance, count: chance.uniform(0.5, 1.5, count),
    "log-normal, 0.5": lambda chance, count: chance.lognormal(0, 0.5, count),
}
CASES = [
    *[(16, 32), (16, 33), (256, 1024), (1000, 2048), (1000, 2500)],
    *[(4096, 8192), (4096, 8300), (4096, 10_000), (4096, 100_000)],
]
"""Consumers and shards."""


def simulate(weights, consumers):
    """How often the data is read, the spread of the loads, and the seconds that dealing took."""
    start = time.process_time()
    holders = deal(weights, consumers)
    seconds = time.process_time() - start
    loads = np.zeros(consumers)
    for path, parts in holders.items():
        loads[list(parts)] += np.array(list(parts.values())) / sum(parts.values()) * weights[path]
    read = sum(weights[path] * len(parts) for path, parts in holders.items())
    return read / sum(weights.values()), np.ptp(loads) / loads.mean(), seconds


def planning_seconds(consumers, shards):
    """The time from a pipeline over real files to one consumer's share of it."""
    with tempfile.TemporaryDirectory() as folder:
        for number in range(shards):
            with Path(folder, f"{number:06}.gz").open("wb") as file:
                file.truncate(MEAN_BYTES + number)  # A hole, which takes no room.
        dataset = hr.data.Dataset.list_files(f"{folder}/*").interleave(hr.data.TFRecordDataset, 8)
        start = time.process_time()
        split(dataset.stage, Share(0, consumers, 0, 1))
        return time.process_time() - start


def main():
    print("| Consumers | Shards |", " | ".join(SIZES), "| Widest spread | Seconds |")
    print("|---" * (len(SIZES) + 4) + "|")
    holds = True
    for consumers, shards in CASES:
        results = []
        for draw in SIZES.values():
            sizes = (draw(np.random.default_rng(0), shards) * MEAN_BYTES).astype(int).tolist()
            results.append(simulate({f"{at:06}": size for at, size in enumerate(sizes)}, consumers))
        reads, spreads, seconds = zip(*results, strict=True)
        cells = [f"{consumers:,}", f"{shards:,}", *[f"{read:.2f}" for read in reads]]
        print("|", " | ".join(cells), f"| {max(spreads):.1%} | {max(seconds):.2f} |", flush=True)
        holds &= max(reads) < 1.5 and max(spreads) <= 0.02
    consumers, shards = CASES[-1]
    seconds = planning_seconds(consumers, shards)
    print(f"\nPlanning over {shards:,} real files for {consumers:,} consumers: {seconds:.1f} s")
    return not holds


if __name__ == "__main__":
    sys.exit(main())
