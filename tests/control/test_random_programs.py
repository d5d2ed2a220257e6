import pytest
from control import programs

import headrace as tf


@pytest.mark.parametrize("seed", range(25))
def test_chunks_and_plain_calls_agree(seed):
    dataset = programs.check(tf, seed)
    assert "eagerly" not in dataset.explain()
