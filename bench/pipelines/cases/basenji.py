"""Basenji and Enformer: DNA and float16 tracks in zlib files."""

import json
from pathlib import Path

from kit import check, example, floats, ints, package, save, stub


def write():
    stats = {
        "seq_length": 16384,
        "seq_1hot": True,
        "target_length": 128,
        "num_targets": 50,
        "pool_width": 128,
        "train_seqs": 12,
    }
    Path("statistics.json").write_text(json.dumps(stats))

    def record():
        return example(
            {
                "sequence": ints(5, 16384).astype("u1").tobytes(),
                "target": floats(128, 50).astype("f2").tobytes(),
            }
        )

    for i in range(2):
        save(f"tfrecords/train-{i}.tfr", [record() for _ in range(6)], "ZLIB")


def load():
    stub("natsort", natsorted=sorted)
    package("basenji")
    from basenji.dataset import SeqDataset

    return lambda **more: SeqDataset(".", "train", 4, **more)


@check("exact")
def evaluate(make):
    return make(seq_length_crop=8192, tfr_pattern="train-*").dataset


@check("exact")
def arrays(make):
    yield make().numpy()


@check("shuffled", 60)
def train(make):
    return make(mode="train").dataset
