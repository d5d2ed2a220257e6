"""Consumers of split datasets, whose states a release has stored.

Run with that release installed, `python tests/released/shares.py COMMIT` records them.
"""

import contextlib
import gzip
import json
import sys
import tempfile
import zlib
from itertools import islice
from pathlib import Path

from torchdata.stateful_dataloader import StatefulDataLoader

import headrace as hr
from headrace.data import Dataset, TextLineDataset, TFRecordDataset
from headrace.torch import TorchDataset

STORED = Path(__file__).with_name("share_states")
BEFORE, MOST = 7, 400
"""How many elements come before a state, and how many after it are compared."""


def write_files():
    sets = {
        "large": ([45, 45, 45, 50, 60], 24_000),
        "many": ([4 + at % 5 for at in range(70)], 900),
        "few": ([40, 41, 42, 90, 30, 35, 44], 400),
        "tiny": ([2], 4),
    }
    for prefix, (counts, size) in sets.items():
        for at, count in enumerate(counts):
            path = Path(f"{prefix}-{at:02}")
            with hr.io.TFRecordWriter(str(path)) as writer:
                for number in range(100 * at, 100 * at + count):
                    writer.write((b"%04d" % number).ljust(size))
            Path(f"zipped-{path}").write_bytes(gzip.compress(path.read_bytes(), 0, mtime=0))
    for at in range(6):
        lines = ["header", *[f"{100 * at + number:04}" for number in range(20 + at)]]
        Path(f"text-{at}").write_text("\n".join(lines))


def numbered(records):
    return records.map(lambda text: hr.strings.to_number(hr.strings.substr(text, 0, 4), hr.int64))


def read(pattern, seed=None, inner=TFRecordDataset):
    return numbered(Dataset.list_files(pattern, seed=seed).interleave(inner, 3))


def mixed():
    rare, common = read("few-*").filter(lambda x: x < 30), read("many-*", seed=1)
    return Dataset.sample_from_datasets([rare.repeat(), common.repeat()], [0.5, 0.5])


def noisy():
    return read("few-*").map(lambda x: x + hr.random.uniform([], 0, 9999, hr.int64))


DATASETS = {
    "large files": lambda: read("large-*").shuffle(20),
    "large gzip files": lambda: read("zipped-large-*", seed=1),
    "many files": lambda: numbered(TFRecordDataset(Dataset.list_files("many-*"))).batch(3),
    "many gzip files": lambda: read("zipped-many-*").shuffle(9, seed=2).prefetch(1),
    "few files": noisy,
    "few gzip files": lambda: read("zipped-few-*").cache().repeat(2),
    "headers": lambda: read("text-*", inner=lambda name: TextLineDataset(name).skip(1)),
    "endless files": lambda: read("few-*", inner=lambda name: TFRecordDataset(name).repeat()),
    "mixture": mixed,
    "repeat": lambda: read("few-*").shuffle(30).repeat().batch(2),
    "tiny file": lambda: read("tiny-*").repeat(40),
    "take": lambda: read("few-*").shuffle(30).take(100),
    "indexed": lambda: numbered(hr.data.IndexedRecords("few-*").shuffled()),
}
LOADERS = {
    **{
        f"{name}, rank {rank} of {ranks}": (build, {"rank": rank, "world_size": ranks}, None)
        for name, build in DATASETS.items()
        for rank, ranks in [(1, 2), (0, 3)]
    },
    "steps": (noisy, {"rank": 2, "world_size": 3, "steps": 150}, None),
    "one rank": (noisy, {"rank": 0, "world_size": 1}, None),
    "no workers": (DATASETS["large files"], {"rank": 0, "world_size": 2}, 0),
    "two workers": (DATASETS["many gzip files"], {"rank": 1, "world_size": 2}, 2),
}


class Bare:
    """A dataset with no loader, behind the methods of a stateful one."""

    def __init__(self, dataset):
        self.dataset, self.state = dataset, None

    def __iter__(self):
        self.iterator = iter(self.dataset)
        if self.state:
            self.iterator.load_state_dict(self.state)
        self.state = None
        return self.iterator

    def state_dict(self):
        return self.iterator.state_dict()

    def load_state_dict(self, state):
        self.state = state


def loader_named(name):
    build, options, workers = LOADERS[name]
    dataset = TorchDataset(build(), **options)
    dataset.set_epoch(3)
    if workers is None:
        return Bare(dataset)
    return StatefulDataLoader(dataset, None, num_workers=workers)


def summary(elements):
    values = [element.tolist() for element in islice(elements, MOST)]
    return {"count": len(values), "first": values[:5], "all": zlib.crc32(ascii(values).encode())}


def next_epoch(loader):
    loader.dataset.set_epoch(4)
    return summary(loader)


def recorded(name):
    loader = loader_named(name)
    elements = iter(loader)
    assert len(list(islice(elements, BEFORE))) == BEFORE or "tiny" in name
    state = json.loads(json.dumps(loader.state_dict()))
    return {"state": state, "rest": summary(elements), "next epoch": next_epoch(loader)}


if __name__ == "__main__":
    target = (STORED / f"{sys.argv[1]}.json").resolve()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_files()
        lines = [f"{json.dumps(name)}: {json.dumps(recorded(name))}" for name in LOADERS]
    target.write_text("{\n" + ",\n".join(lines) + "\n}\n")
