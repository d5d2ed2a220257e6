"""What all subcommands have in common, partly in a process of its own."""

import gzip
import os
import pty
import signal
import subprocess
import sys
import termios
import time
from pathlib import Path

import pytest
from conformance import make

COMMAND = [sys.executable, "-m", "headrace"]
LINES = {
    "inspect": "inspect {}",
    "head": "head {}",
    "count": "count {}",
    "verify": "verify {}",
    "repair": "repair {} -o out",
    "index": "index {}",
    "convert": "convert {} -o out.npz",
}


@pytest.mark.parametrize("name", LINES)
def test_help_has_an_example(headrace, name):
    code, out, _ = headrace(f"{name} --help")
    assert code == 0
    assert f"examples:\n  headrace {name} " in out


@pytest.mark.parametrize("line", LINES.values())
@pytest.mark.parametrize(("name", "cause"), [("absent", "no such file"), ("page", "web page")])
def test_bad_input_is_exit_code_1(headrace, line, name, cause):
    Path("page").write_text("<html>Sign in to download this file</html>")
    code, out, err = headrace(line.format(name))
    assert (code, (out + err).count(cause)) == (1, 1)


@pytest.mark.parametrize(
    "line",
    [
        "",
        "head in -n -1",
        "inspect in --json --spec",
        "inspect in --html in",
        "convert in",
        "convert in -o in",
        "convert in -o out.csv",
        "convert in -o out.npy",
        "convert in -o out.npy --dtype string",
        "convert in -o out.npy --dtype uint8 --shards 2",
        "convert in -o out.npy --dtype uint8 --format fixed",
        "convert in -o out.npy --dtype uint8 --record-bytes 4",
        "convert in -o out.npy --dtype uint8 --format lines --encoding none",
        "convert in -o out.npz --format lines",
        "convert in -o out --big-endian",
    ],
)
def test_bad_usage_is_exit_code_2(headrace, line):
    make.tfrecord(Path("in"), [b"ab"])
    code, out, err = headrace(line)
    assert (code, out, os.listdir()) == (2, "", ["in"])
    assert "headrace" in err


def test_a_closed_pipe_is_quiet(tmp_path):
    name = make.file(tmp_path / "in", make.framed([b"x" * 70]) * 5000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "head", name, "-n", "5000"], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize(
    ("line", "code", "indexes"),
    [("verify a b", 0, 0), ("inspect a cut", 1, 0), ("index a b", 0, 2)],
)
def test_a_closed_pipe_changes_no_outcome(headrace, monkeypatch, line, code, indexes):
    for name in "ab":
        make.tfrecord(Path(name), [b"ab"])
    Path("cut").write_bytes(Path("a").read_bytes()[:-1])
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "w") as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        ran = headrace(line)
    assert (ran.code, ran.err.count("\n"), len(os.listdir()) - 3) == (code, code, indexes)


@pytest.mark.parametrize("name", ["repair", "convert"])
def test_an_output_named_gz_is_gzip(headrace, name):
    make.tfrecord(Path("in"), [b"ab"])
    assert headrace(f"{name} in -o out.gz").code == 0
    assert gzip.decompress(Path("out.gz").read_bytes()) == Path("in").read_bytes()


def test_a_terminal_gets_a_progress_bar(tmp_path):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    name = make.tfrecord(tmp_path / "in", [b"ab"])
    out = subprocess.check_output([*COMMAND, "verify", name], stderr=theirs)
    assert (out, b"%|" in os.read(ours, 4096)) == (b"ok: 1 record in 1 file\n", True)
    os.close(ours)
    os.close(theirs)


def test_ctrl_c_while_reading_a_pipe_leaves_no_file(tmp_path):
    line = [*COMMAND, "convert", "/dev/stdin", "-o", "out.npy", "--dtype", "uint8"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(line, cwd=tmp_path, **pipes) as process:
        process.stdin.write(make.framed([b"ab"] * 9))
        process.stdin.flush()
        while not os.listdir(tmp_path) and process.poll() is None:
            time.sleep(0.01)
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"")
    assert not os.listdir(tmp_path)
