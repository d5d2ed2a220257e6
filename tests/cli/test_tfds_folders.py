"""The commands on a folder of TensorFlow Datasets."""

import json
from pathlib import Path

import pytest
from conformance import make

TEMPLATE = "{SPLIT}/part-{SHARD_INDEX}.{FILEFORMAT}"
PREFIX = "tensorflow_datasets.core.features."
IMAGE = {"dtype": "uint8", "encodingFormat": "png", "shape": {"dimensions": ["-1", "4", "3"]}}
STEP = {"<b>": {"pythonClassName": PREFIX + "Image", "image": IMAGE}}
FEATURES = {
    "label": {"pythonClassName": PREFIX + "ClassLabel", "classLabel": {"numClasses": "4"}},
    "steps": {
        "pythonClassName": PREFIX + "Dataset",
        "sequence": {"feature": {"featuresDict": {"features": STEP}}, "length": "-1"},
    },
}


def write_folder(template=None, **info):
    lengths, paths = {"train": [2, 3], "test": [1]}, []
    for split, counts in lengths.items():
        for at, count in enumerate(counts):
            usual = f"toy-{split}.tfrecord-{at:05}-of-{len(counts):05}"
            paths.append(Path("d", f"{split}/part-{at:05}.tfrecord" if template else usual))
            paths[-1].parent.mkdir(parents=True, exist_ok=True)
            paths[-1].write_bytes(make.framed([make.example({"label": [1]})] * count))
    splits = [
        {"name": name, "shardLengths": list(map(str, counts)), "filepathTemplate": template}
        for name, counts in lengths.items()
    ]
    info = {"name": "toy", "configName": "small", "version": "1.0.0", "splits": splits, **info}
    Path("d/dataset_info.json").write_text(json.dumps(info))
    Path("d/features.json").write_text(json.dumps({"featuresDict": {"features": FEATURES}}))
    return paths


@pytest.mark.parametrize("template", [None, TEMPLATE])
@pytest.mark.parametrize("given", ["d", "d/", "d/*", "."])
def test_verify_finds_a_short_shard_and_a_missing_split(headrace, template, given):
    _, second, only = write_folder(template)
    assert headrace(f"verify {given}").out == "ok: 6 records in 3 files\n"
    second.write_bytes(b"")
    only.unlink()
    only.parent.joinpath("other").touch()
    code, out, _ = headrace(f"verify {given}")
    assert code == 1 and f"{second}: the file has 0 records, but dataset_info.json states 3" in out
    assert f"{only}\n" in out and "1 missing shard; 1 problem" in out


def test_verify_of_one_split_does_not_miss_the_others(headrace):
    write_folder()
    assert headrace("verify d/*train*").out == "ok: 5 records in 2 files\n"


@pytest.mark.parametrize(("command", "name"), [("verify", "dataset_info"), ("inspect", "features")])
def test_a_damaged_description_is_reported(headrace, command, name):
    write_folder()
    Path(f"d/{name}.json").write_text('{"name": ')
    code, out, err = headrace(f"{command} d")
    assert code == 1 and f"d/{name}.json: the file is not valid JSON" in out + err


def test_another_format_is_named(headrace):
    write_folder(TEMPLATE, fileFormat="array_record")[0].rename("d/train/part-00000.array_record")
    code, _, err = headrace("verify d")
    assert code == 1 and "toy/small:1.0.0 are in the format array_record" in err


def test_inspect_shows_the_splits_and_features(headrace):
    write_folder()
    assert headrace("inspect d --html page.html").out.endswith(
        "dataset: toy/small:1.0.0\n\n"
        "split  examples  shards\ntrain  5         2\ntest   1         1\n\n"
        "feature    type              holds\n"
        "label      ClassLabel        4 classes\n"
        "steps/<b>  Dataset of Image  uint8 [None, 4, 3], png\n"
    )
    assert "<td>steps/&lt;b&gt;</td>" in Path("page.html").read_text()
    (dataset,) = json.loads(headrace("inspect d --json").out)["datasets"]
    assert dataset["splits"]["train"] == {"examples": 5, "shards": 2}


def test_inspect_reads_the_older_layout_of_features(headrace):
    write_folder()
    box = {"type": PREFIX + "Tensor", "content": {"shape": [None, 4], "dtype": "float32"}}
    top = {"type": PREFIX + "FeaturesDict", "content": {"boxes": box}}
    Path("d/features.json").write_text(json.dumps(top))
    assert headrace("inspect d").out.endswith("boxes    Tensor  float32 [None, 4]\n")
