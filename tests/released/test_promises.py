"""Programs written against a release keep working, and what they stored opens whole."""

import base64
import json
from pathlib import Path

import pytest
from released.programs import find, parameters, started

import headrace as hr

RELEASES = {
    path.stem: json.loads(path.read_text()) for path in Path(__file__).parent.glob("*.json")
}
STATES = [(commit, name) for commit in sorted(RELEASES) for name in RELEASES[commit]["states"]]


def accepts(old, new):
    """Whether each call that fitted the old parameters fits the new ones."""
    if old is None or new is None:
        return True
    positional = [name.strip("=") for name in old if name[0] != "*"]
    required = {name.strip("*") for name in old if name[-1] != "="}
    return (
        [name.strip("=") for name in new[: len(positional)]] == positional
        and {name.strip("*=") for name in old} <= {name.strip("*=") for name in new}
        and {name.strip("*") for name in new if name[-1] != "="} <= required
    )


@pytest.fixture
def released(commit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in RELEASES[commit]["files"].items():
        Path(name).write_bytes(base64.b64decode(content))
    return RELEASES[commit]


@pytest.mark.parametrize("new", [["b", "a="], ["a"], ["a", "b"], ["a", "*b="], ["a", "b=", "c"]])
def test_a_changed_signature_counts_as_a_break(new):
    assert accepts(["a", "b="], ["a", "b=", "c="])
    assert not accepts(["a", "b="], new)


@pytest.mark.parametrize("commit", sorted(RELEASES))
def test_every_name_takes_the_arguments_that_it_took(released):
    now = {path: parameters(find(path)) for path in released["names"]}
    assert {
        path: now[path] for path, old in released["names"].items() if not accepts(old, now[path])
    } == {}


@pytest.mark.parametrize(("commit", "name"), STATES)
def test_a_stored_state_resumes_with_the_same_elements(released, name):
    stored, iterator = released["states"][name], started(name)
    iterator.load_state_dict(stored["state"])
    assert [element.tolist() for element in iterator] == stored["rest"]


@pytest.mark.parametrize("commit", sorted(RELEASES))
def test_a_stored_index_is_read(released):
    assert hr.data.IndexedRecords("n-0.tfrecord")[39] == b"39"
