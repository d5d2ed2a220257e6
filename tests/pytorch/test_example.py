import os
import runpy
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import headrace as hr

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:torch")

EXAMPLE = str(Path(__file__).parents[2] / "examples" / "train_and_resume.py")


@pytest.fixture
def run_here(monkeypatch):
    def run(folder):
        monkeypatch.setattr(sys, "argv", [EXAMPLE, str(folder)])
        runpy.run_path(EXAMPLE, run_name="__main__")
        return torch.load(folder / "weights.pt")

    yield run
    hr.random.set_seed(None)


def test_a_killed_run_ends_with_the_weights_of_an_unbroken_one(tmp_path, run_here, capsys):
    command = [sys.executable, EXAMPLE, tmp_path / "killed"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as process:
        next(line for line in process.stdout if line.startswith(b"epoch 1"))
        os.killpg(process.pid, signal.SIGKILL)
    assert process.returncode == -signal.SIGKILL
    assert not (tmp_path / "killed" / "weights.pt").exists()

    resumed = run_here(tmp_path / "killed")
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].startswith("resuming after step")
    assert float(lines[-1].split()[-1]) < 0.4
    torch.testing.assert_close(resumed, run_here(tmp_path / "unbroken"), rtol=0, atol=0)
