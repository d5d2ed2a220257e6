import warnings

import pytest

import headrace as hr
from headrace.data import Dataset


def shuffled(*arguments):
    return Dataset.range(20).shuffle(20, *arguments)


def with_labels(rows):
    return Dataset.zip({"row": rows.map(lambda x: x * 2), "label": rows.prefetch(1)})


def test_zip_of_two_branches_of_an_unseeded_shuffle_warns_at_the_users_line():
    with pytest.warns(UserWarning, match="the pairs will not match") as caught:
        with_labels(shuffled())
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("rows", [shuffled(1), shuffled(None, False), shuffled().cache()])
def test_zip_of_branches_that_match_does_not_warn(rows):
    with warnings.catch_warnings(action="error"):
        pairs = with_labels(rows)
    assert all(pair["row"] == 2 * pair["label"] for pair in pairs)


@pytest.mark.parametrize("rows", [shuffled(), shuffled(None, False).map(abs), shuffled().cache()])
def test_shard_after_an_unseeded_shuffle_warns(rows):
    with pytest.warns(UserWarning, match="some records will be lost"):
        rows.shard(2, 0)


def test_sound_pipelines_do_not_warn(request):
    request.addfinalizer(lambda: hr.random.set_seed(None))
    with warnings.catch_warnings(action="error"):
        shuffled(1).shard(2, 0).shuffle(5)
        shuffled().shard(1, 0).enumerate()
        Dataset.zip(shuffled(), shuffled())
        hr.random.set_seed(1)
        shuffled().shard(2, 0)
