import pytest
from control import programs

import headrace as tf
from headrace.graph import counted_loops
from headrace.ops import loops


@pytest.mark.parametrize("seed", range(25))
def test_chunks_and_plain_calls_agree(seed):
    dataset = programs.check(tf, seed, portable=seed % 3 == 0)
    assert dataset.explain().endswith("map(program): runs on whole chunks")


@pytest.mark.parametrize("seed", range(25, 35))
def test_chunks_of_rounds_and_plain_calls_agree(seed, monkeypatch):
    monkeypatch.setattr(counted_loops, "_FEWEST_ROUNDS", 1)
    monkeypatch.setattr(loops, "_FEW_ELEMENTS", 100)
    programs.check(tf, seed, portable=seed % 2 == 0)
