from typing import NamedTuple

import pytest

from headrace import limits
from headrace.cli import main


class Ran(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def headrace(capsys, monkeypatch, tmp_path):
    """Runs a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(limits, "max_record_bytes", limits.max_record_bytes)

    def run(line, *more):
        try:
            code = main([*line.split(), *map(str, more)])
        except SystemExit as stop:
            code = stop.code
        return Ran(code, *capsys.readouterr())

    return run
