"""The README, the pages in docs/ and the examples do what they say."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks_in(page):
    """Each Python block, and the text block right after it that shows its output, if any."""
    pattern = r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```)?"
    return re.findall(pattern, page.read_text("utf-8"), re.S | re.M)


@pytest.mark.parametrize("page", list(filter(blocks_in, PAGES)), ids=lambda page: page.name)
def test_python_blocks_run(page, request, tmp_path, monkeypatch, capsys):
    if any("headrace.ray" in code for code, _ in blocks_in(page)):
        request.getfixturevalue("ray_cluster")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    names = {"__name__": "__main__"}
    for number, (code, shown) in enumerate(blocks_in(page)):
        source = tmp_path / f"block_{number}.py"  # Control flow is traced from source.
        source.write_text(code, "utf-8")
        capsys.readouterr()
        exec(compile(code, source, "exec"), names)
        assert not shown or capsys.readouterr().out == shown


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_is_in_step_with_the_code():
    written = runpy.run_path(ROOT / "docs" / "make_reference.py")["page"]()
    assert (ROOT / "docs" / "reference.md").read_text("utf-8") == written


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("images", "(16, 28, 28, 3) (16, 3)\n(16, 28, 28, 3) (16, 3)\n(8, 28, 28, 3) (8, 3)\n"),
        ("words", "(10, 5)\n(10, 5)\n"),
        ("write_and_read", "4999950000\n"),
    ],
)
def test_examples_run(name, shown, capsys):
    runpy.run_path(ROOT / "examples" / f"{name}.py")
    assert capsys.readouterr().out.startswith(shown)
