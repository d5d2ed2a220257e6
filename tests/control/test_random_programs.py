import pytest
from control import programs

import headrace as tf


@pytest.mark.parametrize("seed", range(25))
def test_chunks_and_plain_calls_agree(seed):
    dataset = programs.check(tf, seed, portable=seed % 3 == 0)
    assert dataset.explain().endswith("map(program): runs on whole chunks")
