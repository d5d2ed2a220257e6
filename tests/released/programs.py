"""What a record of a release is made from: its public names, some files, and pipelines on them."""

import importlib
import inspect
from pathlib import Path

import headrace as hr


def find(path):
    """The object at `module:attribute.attribute`."""
    module, _, attributes = path.partition(":")
    value = importlib.import_module(module)
    for name in filter(None, attributes.split(".")):
        value = getattr(value, name)
    return value


def parameters(value):
    """Each parameter as `name`, `name=` if optional, and with `*` before it if keyword-only."""
    try:
        found = inspect.signature(value).parameters.values()
    except (TypeError, ValueError):
        return None
    return [
        "*" * (each.kind is each.KEYWORD_ONLY) + each.name + "=" * (each.default is not each.empty)
        for each in found
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]


def write_files():
    for shard in range(3):
        for suffix, options in (("", ""), (".gz", "GZIP")):
            with hr.io.TFRecordWriter(f"n-{shard}.tfrecord{suffix}", options) as writer:
                for number in range(shard * 100, shard * 100 + 40 + shard):
                    writer.write(str(number).encode())
    Path("lines.txt").write_text("".join(f"{n}\n" for n in range(90)))
    Path("fixed.bin").write_bytes(b"".join(b"%03d" % n for n in range(90)))


def numbers(dataset):
    return dataset.map(lambda text: hr.strings.to_number(text, hr.int64))


def records(pattern="n-*.tfrecord", **options):
    names = Dataset.list_files(pattern, seed=2)
    return numbers(names.interleave(lambda name: hr.data.TFRecordDataset(name, **options), 2, 3))


def buckets():
    rows = Dataset.range(90).map(lambda n: hr.fill([n % 5 + 1], n))
    return rows.bucket_by_sequence_length(lambda row: hr.shape(row)[0], [3], [4, 2])


Dataset = hr.data.Dataset

# Stored states refer to these by name: add pipelines, but change none.
PIPELINES = {
    "interleave": records,
    "gzip": lambda: records("n-*.gz", compression_type="GZIP").shuffle(16, seed=1),
    "epochs": lambda: records().shuffle(30, seed=5).repeat(2).batch(7).prefetch(2),
    "unseeded": lambda: records().shuffle(30).batch(3),
    "lines": lambda: numbers(hr.data.TextLineDataset("lines.txt")).filter(lambda n: n % 3 > 0),
    "fixed": lambda: numbers(hr.data.FixedLengthRecordDataset("fixed.bin", 3)).skip(4).take(70),
    "branch": lambda: Dataset.range(60).map(lambda n: n * 2 if n % 2 == 0 else -n),
    "random": lambda: Dataset.range(60).map(
        lambda n: hr.random.uniform([], 0, 99, hr.int64, seed=4)
    ),
    "zip": lambda: Dataset.zip(Dataset.range(99), records()).map(lambda a, b: a * 1000 + b),
    "sample": lambda: Dataset.sample_from_datasets(
        [Dataset.range(30), Dataset.range(50, 80)], seed=3
    ),
    "flat": lambda: Dataset.range(14).flat_map(Dataset.range).padded_batch(4),
    "bucket": buckets,
    "indexed": lambda: numbers(hr.data.IndexedRecords("n-*.tfrecord").shuffled(seed=1)),
    "rank": lambda: hr.torch.TorchDataset(records().shuffle(9, seed=1), rank=1, world_size=3),
    "rank of gzip": lambda: hr.torch.TorchDataset(records("n-*.gz"), rank=0, world_size=2),
}


def started(name):
    """A new iterator over one of the pipelines."""
    dataset = PIPELINES[name]()
    return dataset.as_numpy_iterator() if isinstance(dataset, Dataset) else iter(dataset)
