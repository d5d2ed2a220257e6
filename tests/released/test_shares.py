"""What a release stored under a split resumes, although files are now dealt in another way."""

import contextlib
import json
from itertools import islice

import pytest
from released.shares import STORED, loader_named, next_epoch, noisy, summary, write_files

import headrace as hr
from headrace.torch import TorchDataset

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:torch")

RELEASES = {path.stem: json.loads(path.read_text()) for path in sorted(STORED.glob("*.json"))}
STATES = [(commit, name) for commit in RELEASES for name in RELEASES[commit]]


@pytest.fixture(scope="module", autouse=True)
def files(tmp_path_factory):
    with contextlib.chdir(tmp_path_factory.mktemp("shares")):
        write_files()
        hr.records.save_index("few-00")
        for at in range(5):  # Indexes made since then must change nothing.
            hr.records.save_index(f"large-{at:02}")
        yield


def resumed(name, state):
    loader = loader_named(name)
    loader.load_state_dict(state)
    return loader


@pytest.mark.parametrize(("commit", "name"), STATES)
def test_a_stored_share_resumes_with_the_same_elements_in_later_epochs_too(commit, name):
    stored = RELEASES[commit][name]
    loader = resumed(name, stored["state"])
    assert summary(loader) == stored["rest"]
    assert next_epoch(loader) == stored["next epoch"]


@pytest.mark.parametrize("name", ["large files, rank 1 of 2", "mixture, rank 0 of 3", "no workers"])
def test_a_run_that_was_resumed_from_a_release_can_be_saved_again(name):
    first = resumed(name, RELEASES["280e2a0"][name]["state"])
    elements = iter(first)
    assert len(list(islice(elements, 5))) == 5
    second = resumed(name, json.loads(json.dumps(first.state_dict())))
    assert summary(second) == summary(elements)
    assert next_epoch(second) == RELEASES["280e2a0"][name]["next epoch"]


def test_a_task_that_read_everything_finishes_its_epoch_that_way(monkeypatch):
    stored = RELEASES["280e2a0"]["one rank"]
    monkeypatch.setenv("SLURM_PROCID", "1")
    monkeypatch.setenv("SLURM_NTASKS", "2")
    loader = resumed("one rank", stored["state"])
    loader.dataset = TorchDataset(noisy())
    with pytest.warns(UserWarning, match="task 1 of 2"):
        assert summary(loader) == stored["rest"]
