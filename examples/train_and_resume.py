"""Trains a small PyTorch model from TFRecord files, and goes on exactly where it was stopped.

    python examples/train_and_resume.py FOLDER

Stop it at any time, even with `kill -9`, and run it again: the final weights are the same.
It needs the `torch` extra and torchdata.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torchdata.stateful_dataloader import StatefulDataLoader

import headrace as tf
from headrace.torch import TorchDataset

EPOCHS = 3
STEPS_BETWEEN_CHECKPOINTS = 10
FEATURES = {
    "point": tf.io.FixedLenFeature([2], tf.float32),
    "inside": tf.io.FixedLenFeature([], tf.int64),
}


def write_files(folder):
    """Three uneven files of points, each labelled by whether it is inside the unit circle."""
    rng = np.random.default_rng(0)
    for shard, count in enumerate([1500, 400, 900]):
        with tf.io.TFRecordWriter(str(folder / f"points-{shard}.tfrecord")) as writer:
            for point in rng.uniform(-1.25, 1.25, (count, 2)):
                inside = int(point @ point < 1)
                feature = {
                    "point": tf.train.Feature(float_list=tf.train.FloatList(value=point)),
                    "inside": tf.train.Feature(int64_list=tf.train.Int64List(value=[inside])),
                }
                example = tf.train.Example(features=tf.train.Features(feature=feature))
                writer.write(example.SerializeToString())


def parse(record):
    example = tf.io.parse_single_example(record, FEATURES)
    jittered = example["point"] + tf.random.normal([2], stddev=0.02)
    return jittered, example["inside"]


def batches_in(folder):
    names = tf.data.Dataset.list_files(str(folder / "points-*.tfrecord"))
    return names.interleave(tf.data.TFRecordDataset, 2).shuffle(500).map(parse).batch(64)


def save(checkpoint, path):
    """The rename means that a kill never leaves half a checkpoint."""
    partial = path.with_suffix(".partial")
    torch.save(checkpoint, partial)
    partial.replace(path)


def train(folder, workers):
    tf.random.set_seed(0)
    torch.manual_seed(0)
    dataset = TorchDataset(batches_in(folder))
    loader = StatefulDataLoader(dataset, batch_size=None, num_workers=workers)
    model = torch.nn.Sequential(torch.nn.Linear(2, 32), torch.nn.ReLU(), torch.nn.Linear(32, 2))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
    parts = {"model": model, "optimizer": optimizer, "loader": loader}

    first_epoch, step, path = 0, 0, folder / "checkpoint.pt"
    if path.exists():
        checkpoint = torch.load(path)
        for name, part in parts.items():
            part.load_state_dict(checkpoint[name])
        first_epoch, step = checkpoint["epoch"], checkpoint["step"]
        print(f"resuming after step {step}", flush=True)

    for epoch in range(first_epoch, EPOCHS):
        dataset.set_epoch(epoch)
        for points, labels in loader:
            loss = torch.nn.functional.cross_entropy(model(points), labels)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            step += 1
            if step % STEPS_BETWEEN_CHECKPOINTS == 0:
                states = {name: part.state_dict() for name, part in parts.items()}
                save({"epoch": epoch, "step": step, **states}, path)
                print(f"epoch {epoch}, step {step}: loss {loss.item():.3f}", flush=True)
    save(model.state_dict(), folder / "weights.pt")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="where the data and checkpoints are kept")
    parser.add_argument("--workers", type=int, default=2, help="DataLoader workers (default: 2)")
    arguments = parser.parse_args()
    if not (arguments.folder / "checkpoint.pt").exists():
        arguments.folder.mkdir(parents=True, exist_ok=True)
        write_files(arguments.folder)
    train(arguments.folder, arguments.workers)


if __name__ == "__main__":
    main()
