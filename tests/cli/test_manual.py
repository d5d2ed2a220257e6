import os
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SESSIONS = re.findall(
    r"```console\n\$ headrace (.*?)\n(.*?)```", (ROOT / "docs/cli.md").read_text("utf-8"), re.S
)


@pytest.mark.parametrize(("line", "shown"), SESSIONS, ids=[line for line, _ in SESSIONS])
def test_the_manual_shows_what_the_commands_print(headrace, line, shown):
    os.symlink(ROOT / "examples", "examples")
    assert headrace(line) == (0, shown, "")
