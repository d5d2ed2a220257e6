import os
from pathlib import Path

import pytest

from headrace import errors, limits
from headrace.io import gfile
from headrace.records import expand, read_file


@pytest.fixture(autouse=True)
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.makedirs("d/sub")
    for name in ("d/a", "d/.h", "d/b*", "d/_SUCCESS", "d/sub/c"):
        Path(name).write_bytes(b"x\r\n\xc3\xa9")


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("d/**", ["d/.h", "d/_SUCCESS", "d/a", "d/b*", "d/sub"]),
        ("*/a", ["./d/a"]),
        ("d/[^x]", ["d/a"]),
        ("d/[!a]", []),
        (r"d/?\*", ["d/b*"]),
        ("d/", ["d/"]),
        ("absent/*", []),
        ([Path("d/a"), b"d/*/c"], ["d/a", "d/sub/c"]),
    ],
)
def test_glob(pattern, expected):
    assert gfile.glob(pattern) == expected


def test_expand_takes_names_patterns_and_folders():
    assert expand(["d/b*", "*/a", "d"]) == ["d/b*", "d/a", "d/a", "d/b*", "d/sub/c"]
    with pytest.raises(errors.NotFoundError, match="none"):
        expand(["d", "none-*"])


def test_read_file_keeps_to_the_limit(monkeypatch):
    assert read_file(f"file://{os.getcwd()}/d/a").item() == b"x\r\n\xc3\xa9"
    monkeypatch.setattr(limits, "max_record_bytes", 4)
    for name in ("d/a", "/dev/zero"):
        with pytest.raises(errors.ResourceExhaustedError, match=name):
            read_file(name)


def test_gfile_reads_writes_and_appends():
    with gfile.GFile("d/a", "a") as file:
        file.write("\nü")
        assert file.size() == 8
    with gfile.GFile("d/a") as file:
        assert file.read() == "x\r\né\nü"
        file.seek(0)
        assert file.readlines() == ["x\n", "é\n", "ü"]
    assert gfile.GFile("d/a", "rb").read(2) == b"x\r"
    gfile.GFile("empty", "w").close()
    assert gfile.stat("empty").length == 0


def test_copy_rename_walk_and_remove():
    gfile.mkdir("e")
    gfile.makedirs(gfile.join("e", "f", "g"))
    gfile.copy("d/a", "e/a")
    gfile.copy("e/a", "e/a", overwrite=True)
    gfile.rename("e/a", "e/f/b")
    assert list(gfile.walk("e")) == [("e", ["f"], []), ("e/f", ["g"], ["b"]), ("e/f/g", [], [])]
    assert gfile.stat("e/f/b").length == 5
    gfile.remove("e/f/b")
    assert gfile.listdir("e/f") == ["g"]
    gfile.rmtree("e")
    assert not gfile.exists("e")


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: gfile.listdir("d/a"), errors.NotFoundError),
        (lambda: gfile.mkdir("absent/x"), errors.NotFoundError),
        (lambda: gfile.makedirs("d/a"), errors.FailedPreconditionError),
        (lambda: gfile.rmtree("absent"), errors.NotFoundError),
        (lambda: gfile.copy("d/a", "d/.h"), errors.AlreadyExistsError),
        (lambda: gfile.rename("d/a", "d/.h"), errors.AlreadyExistsError),
        (lambda: gfile.GFile("absent").read(), errors.NotFoundError),
        (lambda: gfile.GFile("d/a").write("x"), errors.PermissionDeniedError),
        (lambda: gfile.GFile("d/a", "w").read(), errors.PermissionDeniedError),
        (lambda: gfile.GFile("d/a", "x"), errors.InvalidArgumentError),
        (lambda: read_file("d/a\0"), errors.InvalidArgumentError),
    ],
)
def test_error_classes(call, error):
    with pytest.raises(error):
        call()


@pytest.mark.parametrize("root", ["deep", "memory:///deep"])
def test_expand_follows_two_stars_to_any_depth(root):
    names = [f"{root}/{name}.rec" for name in ("a", "b/c", "b/d/e")]
    for name in names:
        gfile.makedirs(os.path.dirname(name))
        with gfile.GFile(name, "w") as file:
            file.write("x")
    assert expand(f"{root}/**/*.rec") == expand(f"{root}/**") == names
    assert expand(f"{root}/**.rec") == names[:1]
    assert gfile.glob(f"{root}/**/*.rec") == names[1:2]


@pytest.mark.parametrize("mode", ["w+", "r+", "a+"])
def test_gfile_reads_from_the_start_what_it_has_written(mode):
    with gfile.GFile("new", mode) as file:
        file.write("ab")
        assert (file.tell(), file.read(1)) == (0, "a")
        file.write("c")
        assert file.read() == "bc"
    assert file.read() == "abc"


def test_gfile_is_not_emptied_by_a_write_after_close():
    with gfile.GFile("new", "w") as file:
        file.write("kept")
    with pytest.raises(errors.FailedPreconditionError, match="closed"):
        file.write("late")
    assert Path("new").read_text() == "kept"
