"""Sets of shards, and what other programs and killed runs leave beside them."""

import json
import os
import signal
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
from conformance import make

import headrace as hr
from headrace.errors import DataLossWarning


def write_shards(name, count, numbers=None):
    names = [f"{name}-{number:05}-of-{count:05}" for number in numbers or range(count)]
    for each in names:
        Path(each).parent.mkdir(exist_ok=True)
        Path(each).write_bytes(make.framed([each.encode()] * 2))
    return names


@pytest.mark.parametrize("missing", [0, 2, 3])
def test_verify_fails_for_a_missing_shard(headrace, missing):
    names = write_shards("d/train", 4)
    assert headrace("verify d").code == 0
    os.remove(gone := names.pop(missing))
    for given in ("d", "d/train-*", "**", "d/train@4", " ".join(names)):
        code, out, _ = headrace(f"verify {given}")
        assert code == 1
        assert (
            out == f"1 of 4 shards is missing: {gone}\nfailed: 1 missing shard; 6 intact records\n"
        )
    assert headrace("count d")[::2] == (0, f"headrace: warning: 1 of 4 shards is missing: {gone}\n")


def test_a_chosen_part_of_a_set_has_no_gap(headrace):
    names = write_shards("train", 8, range(6))
    write_shards("from_one", 3, [1, 2, 3])
    whole = write_shards("whole", 3)
    for given in ("train-0000[0-3]-*", names[0], "from_one-*", f"{whole[0]} {whole[2]}"):
        assert headrace(f"verify {given}")[::2] == (0, "")


def test_a_pattern_in_a_pipeline_warns_of_a_gap_or_a_mixture(headrace):
    write_shards("a", 9, [0, 1])
    for find in (hr.data.Dataset.list_files, hr.io.gfile.glob, hr.data.IndexedRecords):
        with pytest.warns(DataLossWarning, match="7 of 9 shards .*a-00002-of-00009, .* and 2 more"):
            find("a-*")
    write_shards("b", 2)
    with warnings.catch_warnings(action="error"):
        hr.data.Dataset.list_files("b-*")
    write_shards("b", 3)
    with pytest.warns(DataLossWarning, match="may hold the same records"):
        hr.data.Dataset.list_files("b-*")


def test_name_at_count(headrace):
    names = write_shards("a", 3)
    assert hr.io.gfile.glob("a@3") == names
    assert headrace("count a@3").out.split()[-2:] == ["6", "total"]
    assert headrace("count a@4").code == 1
    assert len(list(hr.data.TFRecordDataset(["a@3", names[0]], num_parallel_reads=2))) == 8
    os.remove(names[1])
    with pytest.raises(hr.errors.NotFoundError, match=names[1]):
        list(hr.data.TFRecordDataset("a@3"))
    later = hr.data.TFRecordDataset("b@2")
    Path("b@2").write_bytes(make.framed([b"x"]))
    assert len(list(later)) == 1
    Path("a@3").write_bytes(b"")
    assert hr.io.gfile.glob("a@3") == ["a@3"]
    assert not list(hr.data.TFRecordDataset("a@3"))


def test_sparks_markers_are_no_data(headrace):
    os.makedirs("out/_temporary")
    for name in ("part-r-0", "part-r-1", "_temporary/part-r-2"):
        Path("out", name).write_bytes(make.framed([b"x"]))
    for name in ("_SUCCESS", "._SUCCESS.crc", ".part-r-0.crc"):
        Path("out", name).write_bytes(b"crc")
    by_shell = "out/_SUCCESS out/_temporary out/part-r-0 out/part-r-1"
    for given in ("out", "out/*", "out/**", "**/part-*", by_shell):
        assert headrace(f"verify {given}").out == "ok: 2 records in 2 files\n"
    assert headrace("verify out/_temp*/*").out == "ok: 1 record in 1 file\n"


def test_a_tfds_folder_is_checked_against_its_description(headrace):
    names = write_shards("d/toy-train.tfrecord", 2)
    splits = [{"name": "train", "shardLengths": ["2", "2"]}]
    Path("d/dataset_info.json").write_text(json.dumps({"name": "toy", "splits": splits}))
    Path("d/label.labels.txt").write_text("cat\n")
    assert headrace("verify d").out == headrace("verify d/*").out == "ok: 4 records in 2 files\n"
    Path(names[1]).write_bytes(make.framed([b"x"]))
    code, out, _ = headrace("verify d")
    assert code == 1 and f"{names[1]}: the file has 1 record, but dataset_info.json states 2" in out


def test_convert_replaces_the_earlier_set_unless_it_reads_it(headrace):
    Path("in").write_bytes(make.framed([b"x"] * 7))
    others = write_shards("out-more", 2)
    assert headrace("convert in -o out.gz --shards 3").code == 0
    assert "removed 3 shards" in headrace("convert in -o out --shards 2").out
    expected = ["in", "out-00000-of-00002", "out-00001-of-00002", *others]
    assert sorted(os.listdir()) == expected
    assert headrace("convert out@2 -o out --shards 4").code == 2
    Path("in").write_bytes(b"damaged")
    assert headrace("convert in -o out --shards 5").code == 1
    assert sorted(os.listdir()) == expected


def test_convert_warns_of_a_file_and_shards_with_one_name(headrace):
    Path("in").write_bytes(make.framed([b"x"] * 7))
    assert not headrace("convert in -o out --shards 2").err
    assert "out-00000-of-00002 is still there" in headrace("convert in -o out").err
    assert "out is still there" in headrace("convert in -o out --shards 3").err


STOPPED_CONVERT = """
import os, sys
from headrace.cli import main
from headrace.records.outputs import Staging
Staging.publish = lambda self: os.kill(os.getpid(), int(sys.argv[1]))
main("convert in -o out/ --shards 3".split())
"""


@pytest.mark.parametrize(("way", "left"), [(signal.SIGTERM, 0), (signal.SIGKILL, 3)])
def test_a_killed_convert_leaves_nothing_that_a_pattern_matches(headrace, way, left):
    Path("in").write_bytes(make.framed([b"x"] * 7))
    assert subprocess.run([sys.executable, "-c", STOPPED_CONVERT, f"{way:d}"]).returncode == -way
    assert len(os.listdir("out")) == left
    assert hr.io.gfile.glob("out/*") == []
    assert headrace("convert in -o out/ --shards 2").code == 0
    assert len(os.listdir("out")) == 2
