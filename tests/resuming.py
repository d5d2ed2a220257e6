"""Files, and pipelines over them that use every stage, for the tests of resuming and splitting."""

import gzip
import itertools
import warnings
from pathlib import Path

import numpy as np

import headrace as hr
from headrace.data import Dataset, TFRecordDataset


def write_numbers(counts, prefix="part", compression=None):
    """Files in the current folder whose records count up from 0, as text."""
    numbers, names = itertools.count(), []
    for at, count in enumerate(counts):
        names.append(f"{prefix}-{at:03}")
        with hr.io.TFRecordWriter(names[-1], compression) as writer:
            for number in itertools.islice(numbers, count):
                writer.write(b"%04d" % number)
    return names


def flip_bit(path, offset):
    data = bytearray(Path(path).read_bytes())
    data[offset] ^= 1
    Path(path).write_bytes(data)


def write_samples():
    write_numbers([9, 0, 14, 1, 6])
    write_numbers([7, 12], "zipped", "GZIP")
    flip_bit(write_numbers([12], "damaged")[0], 5 * 20 + 13)
    lines = b"".join(b"%d\n" % number for number in range(17))
    Path("lines").write_bytes(lines)
    Path("lines.gz").write_bytes(gzip.compress(lines))
    Path("fixed").write_bytes(b"head" + b"".join(b"%03d" % number for number in range(15)))


def number(record):
    return hr.strings.to_number(record, hr.int64)


def numbers(pattern="part-*", **options):
    return TFRecordDataset(Dataset.list_files(pattern, shuffle=False), **options).map(number)


def failing(count=30):
    """Every seventh element is an error."""
    return Dataset.range(count).map(lambda x: x + 0 * (1 // ((x + 4) % 7)))


def _untraceable(x):
    return Dataset.range(int(x) + 3)


def _generated():
    return Dataset.from_generator(lambda: range(9), output_signature=hr.TensorSpec([], hr.int64))


def _noise(x):
    return x * 1000 + hr.random.uniform([], 0, 1000, hr.int64)


def _bucketed(dataset):
    rows = dataset.map(lambda x: hr.fill([x % 5 + 1], x))
    return rows.bucket_by_sequence_length(lambda row: hr.shape(row)[0], [2, 4], [3, 2, 4])


def _interleaved(**options):
    return Dataset.list_files("part-*").interleave(TFRecordDataset, 3, 2, **options)


def every_stage():
    """Its files are plain, since a compressor's output may change from one release to the next."""
    files = _interleaved().map(number).filter(lambda x: x % 9 > 0).shuffle(6)
    indexed = hr.data.IndexedRecords("part-*").shuffled().map(number).take(12).cache()
    memory = Dataset.from_tensor_slices(np.arange(12)).shard(2, 1).concatenate(_generated())
    text = hr.data.TextLineDataset("lines").skip(2).map(number)
    fixed = hr.data.FixedLengthRecordDataset("fixed", 3, 4).map(number).batch(4).unbatch()
    flat = Dataset.from_tensors(np.int64(5)).flat_map(Dataset.range).repeat(3)
    mixed = Dataset.sample_from_datasets([files, indexed, memory, text, fixed, flat])
    batches = _bucketed(mixed.map(_noise).ignore_errors()).padded_batch(2).prefetch(2)
    return Dataset.zip(batches, Dataset.range(99)).enumerate().with_options(hr.data.Options())


PIPELINES = {
    "range": lambda: Dataset.range(3, 40, 3),
    "slices": lambda: Dataset.from_tensor_slices({"a": np.arange(9), "b": list("abcdefghi")}),
    "generator": lambda: _generated().batch(2),
    "files": numbers,
    "gzip": lambda: numbers("zipped-*"),
    "damage": lambda: TFRecordDataset(["damaged-000", "missing", "part-003"]),
    "parallel_reads": lambda: numbers("[dpz]*", num_parallel_reads=3),
    "text": lambda: hr.data.TextLineDataset(["lines", "lines.gz"]),
    "fixed": lambda: hr.data.FixedLengthRecordDataset(["fixed"] * 2, 3, 4),
    "indexed": lambda: hr.data.IndexedRecords(["part-*", "damaged-000"]).shuffled(),
    "random_map": lambda: failing().map(_noise),
    "callback": lambda: failing().map(lambda x: hr.numpy_function(np.negative, [x], hr.int64)),
    "filter": lambda: failing().filter(lambda x: x % 3 > 0),
    "batch": lambda: failing(50).batch(3),
    "ragged_batch": lambda: numbers().map(lambda x: hr.range(x % 4)).ragged_batch(4),
    "unbatch": lambda: failing().map(lambda x: hr.range(x % 4)).unbatch(),
    "bucket": lambda: _bucketed(failing(60)),
    "shuffle": lambda: failing(70).shuffle(5),
    "shuffle_all": lambda: failing().shuffle(100, seed=1),
    "shuffle_once": lambda: numbers().shuffle(8, reshuffle_each_iteration=False).repeat(2),
    "repeat": lambda: failing(9).shuffle(4).repeat().take(30),
    "skip": lambda: failing().skip(8).take(15),
    "shard": lambda: failing(50).shard(3, 1),
    "concatenate": lambda: failing(9).shuffle(3).concatenate(numbers().shuffle(3)),
    "zip": lambda: Dataset.zip(failing(), numbers().shuffle(4)).enumerate(),
    "sample": lambda: Dataset.sample_from_datasets([failing(12), numbers()], [1.0, 2.0]),
    "cache": lambda: failing(12).shuffle(5).cache().repeat(3),
    "prefetch": lambda: failing().prefetch(2).shuffle(4).prefetch(1).prefetch(0).prefetch(3),
    "ignore_errors": lambda: failing(50).batch(2).ignore_errors(),
    "interleave": _interleaved,
    "nested": lambda: failing(8).interleave(
        lambda x: Dataset.range(x).flat_map(lambda y: failing(5).shuffle(3).take(y)), 3, 2, 2
    ),
    "untraceable": lambda: Dataset.range(5).interleave(
        lambda x: _untraceable(x).shuffle(4).shuffle(4, reshuffle_each_iteration=False), 2
    ),
    "every_stage": every_stage,
}


def plain(element):
    if isinstance(element, dict):
        return {key: plain(value) for key, value in element.items()}
    if isinstance(element, tuple | list):
        return list(map(plain, element))
    return plain(element.tolist()) if hasattr(element, "tolist") else element


def outcomes(iterator):
    """Each element as plain data, and each error as its class and text."""
    while True:
        try:
            with warnings.catch_warnings(action="ignore", category=hr.errors.DataLossWarning):
                yield plain(next(iterator))
        except StopIteration:
            return
        except hr.errors.OpError as error:
            yield f"{type(error).__name__}: {error}"
