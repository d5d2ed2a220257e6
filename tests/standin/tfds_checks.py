"""The real TFDS on the stand-in. `test_tfds.py` runs these in a process of their own."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
import tensorflow_datasets as tfds
from torch.utils.data import DataLoader

from headrace.cli import main
from headrace.torch import TorchDataset

tfds.core.utils.gcs_utils._is_gcs_disabled = True
tfds.disable_progress_bar()
F = tfds.features


def picture(number):
    return np.arange(number, number + 48, dtype=np.uint8).reshape(4, 4, 3)


def built(root, name, features, example, count, shards):
    class Builder(tfds.core.GeneratorBasedBuilder, skip_registration=True):
        VERSION = tfds.core.Version("1.0.0")

        def _info(self):
            return tfds.core.DatasetInfo(builder=self, features=F.FeaturesDict(features))

        def _split_generators(self, downloads):
            return {"train": self._generate_examples()}

        def _generate_examples(self):
            return ((number, example(number)) for number in range(count))

    Builder.name = name
    builder = Builder(data_dir=root)
    config = tfds.download.DownloadConfig(try_download_gcs=False, num_shards=shards)
    builder.download_and_prepare(download_config=config)
    return tfds.builder_from_directory(builder.data_dir)


@pytest.fixture(scope="module")
def things(tmp_path_factory):
    features = {
        "id": np.int64,
        "image": F.Image(shape=(4, 4, 3)),
        "label": F.ClassLabel(names=["cat", "otter"]),
        "packed": F.Tensor(shape=(None, None), dtype=np.float64, encoding="zlib"),
        "words": F.Sequence(F.Sequence(F.Text())),
    }

    def example(number):
        packed, words = np.full((2, number % 3), number / 3), [["水"] * (number % 2), ["a", "b"]]
        values = number, picture(number), number % 2, packed, words
        return dict(zip(features, values, strict=True))

    return built(tmp_path_factory.mktemp("data"), "things", features, example, 60, 5)


@pytest.fixture(scope="module")
def robot(tmp_path_factory):
    features = {"id": np.int64, "steps": F.Dataset({"at": np.int32, "view": F.Image()})}

    def example(number):
        steps = [{"at": at, "view": picture(number + at)} for at in range(1 + number % 4)]
        return {"id": number, "steps": steps}

    return built(tmp_path_factory.mktemp("data"), "robot", features, example, 40, 3)


def ids(dataset):
    return [int(row["id"]) for row in dataset]


def only_ids(builder, split, **options):
    return builder.as_dataset(split, decoders=tfds.decode.PartialDecoding({"id"}), **options)


def test_features_come_back_as_they_were_written(things):
    rows = list(things.as_dataset("train"))
    assert sorted(ids(rows)) == list(range(60))
    for number, row in zip(ids(rows), rows, strict=True):
        assert np.array_equal(row["image"], picture(number)) and row["label"] == number % 2
        assert np.array_equal(row["packed"], np.full((2, number % 3), number / 3))
        assert row["words"].to_list() == [["水".encode()] * (number % 2), [b"a", b"b"]]


def test_slices_follow_the_order_of_the_files(things):
    in_order = {"read_config": tfds.ReadConfig(interleave_cycle_length=1)}
    whole = ids(only_ids(things, "train", **in_order))
    sliced = only_ids(things, "train[10%:50%]+train[-3:]", **in_order)
    assert len(sliced) == 27 and ids(sliced) == whole[6:30] + whole[-3:]
    batch = tfds.as_numpy(only_ids(things, "train", batch_size=-1, **in_order))
    assert batch["id"].tolist() == whole


def test_the_steps_of_episodes_are_datasets(robot):
    episodes = robot.as_dataset("train")
    assert isinstance(episodes.element_spec["steps"], tf.data.DatasetSpec)
    steps = episodes.flat_map(lambda each: each["steps"].map(lambda step: (each["id"], step)))
    found = list(steps.as_numpy_iterator())
    assert len(found) == 100
    assert all(np.array_equal(step["view"], picture(n + step["at"])) for n, step in found)


class Episodes(tf.data.Dataset):
    """A dataset becomes one by a change of its class, as with dlimp."""

    def frames(self):
        def numbered(position, episode):
            ones = tf.ones_like(episode["steps"]["at"], tf.int64)
            return {**episode["steps"], "position": position * ones, "id": episode["id"] * ones}

        rows = tf.data.Dataset.from_tensor_slices
        return self.enumerate().map(numbered).interleave(rows, 2, num_parallel_calls=2)


def frames(robot, shuffled):
    config = tfds.ReadConfig(skip_prefetch=True, interleave_cycle_length=tf.data.AUTOTUNE)
    decoders = {"steps": tfds.decode.SkipDecoding()}
    dataset = robot.as_dataset(
        "train[10%:]", shuffle_files=shuffled, decoders=decoders, read_config=config
    )
    dataset.__class__ = type("Episodes", (Episodes, type(dataset)), {})
    return dataset.frames()


def in_ranks(dataset, workers=0):
    shares = [TorchDataset(dataset, rank=rank, world_size=3) for rank in range(3)]
    return [list(DataLoader(share, None, num_workers=workers)) for share in shares]


def keys(rows):
    return sorted((int(row["id"]), int(row["at"]), int(row["position"])) for row in rows)


def test_ranks_and_workers_get_each_example_once(things):
    parts = in_ranks(only_ids(things, "train[10%:]", shuffle_files=True), workers=2)
    found = [number for part in parts for number in ids(part)]
    assert sorted(found) == sorted(ids(only_ids(things, "train[10%:]")))
    assert all(16 <= len(part) <= 20 for part in parts)


def test_episodes_keep_their_positions_in_a_split(robot):
    whole = keys(frames(robot, False))
    assert keys(row for part in in_ranks(frames(robot, False)) for row in part) == whole
    shuffled = keys(row for part in in_ranks(frames(robot, True)) for row in part)
    assert [key[:2] for key in shuffled] == [key[:2] for key in whole]
    assert sorted(position for _, at, position in shuffled if not at) == list(range(36))


def test_a_rank_resumes(robot):
    first, second = (iter(TorchDataset(frames(robot, True), rank=1, world_size=3)) for _ in "ab")
    for _ in range(9):
        next(first)
    second.load_state_dict(json.loads(json.dumps(first.state_dict())))
    rest = [keys([row]) for row in first]
    assert rest and [keys([row]) for row in second] == rest


@pytest.mark.filterwarnings("ignore:.*is empty")
def test_an_emptied_shard_is_noticed(things, tmp_path, capsys):
    folder = Path(shutil.copytree(things.data_dir, tmp_path / "copy"))
    assert main(["inspect", str(folder)]) == main(["verify", str(folder)]) == 0
    assert "Sequence of Sequence of Text" in capsys.readouterr().out
    (folder / "things-train.tfrecord-00002-of-00005").write_bytes(b"")
    assert main(["verify", str(folder)]) == 1
    for read in (list, in_ranks):
        with pytest.raises(tf.errors.FailedPreconditionError):
            read(only_ids(tfds.builder_from_directory(folder), "train[10%:]"))
