"""The stand-in changes a whole process, so all that needs the real TFDS runs in another."""

import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent


def run(*arguments, folder=None):
    command = [sys.executable, *map(str, arguments)]
    process = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert process.returncode == 0, process.stdout + process.stderr


def test_tfds_writes_reads_splits_and_resumes():
    run("-m", "headrace", "run", "-m", "pytest", "-q", "--tb=short", HERE / "tfds_checks.py")


def test_the_program_in_the_manual_runs(tmp_path):
    page = (HERE.parents[1] / "docs" / "tfds.md").read_text("utf-8")
    (program,) = re.findall(r"^```python script\n(.*?)^```", page, re.S | re.M)
    (tmp_path / "main.py").write_text(program)
    run("main.py", folder=tmp_path)
