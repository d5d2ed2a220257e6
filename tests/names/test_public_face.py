"""Namespaces offer real functions, and nothing by accident."""

import inspect
import pickle
from types import ModuleType

import pytest
from names.offered import OFFERED

import headrace as tf

FUNCTIONS = {path: member for path, member in OFFERED.items() if inspect.isfunction(member)}


def test_nothing_from_another_library_is_offered():
    def home(member):
        if isinstance(member, ModuleType):
            return member.__name__
        return member.__module__ if inspect.isfunction(member) or inspect.isclass(member) else None

    homes = {path: home(member) or "headrace" for path, member in OFFERED.items()}
    assert {path: name for path, name in homes.items() if not name.startswith("headrace")} == {}


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        *[(tf, name) for name in ("api", "calculating", "composites", "core", "text")],
        (tf.errors, "from_user_code"),
        (tf.math, "ops"),
        (tf.RaggedTensor, "apply_op"),
        (tf.SparseTensor, "row_levels"),
    ],
)
def test_inner_names_are_absent(owner, name):
    assert not hasattr(owner, name)


def test_each_function_has_a_docstring():
    assert [path for path, function in FUNCTIONS.items() if not function.__doc__] == []


def test_each_function_has_its_own_name():
    # The older spellings in compat are the same functions.
    present = {path: each for path, each in FUNCTIONS.items() if ".compat.v" not in path}
    assert [path for path, each in present.items() if not path.endswith(f".{each.__name__}")] == []


def test_each_function_pickles():
    assert len(FUNCTIONS) > 500
    assert [path for path, f in FUNCTIONS.items() if pickle.loads(pickle.dumps(f)) is not f] == []


def test_a_raw_op_shows_its_keywords():
    assert str(inspect.signature(tf.raw_ops.StringLength)) == "(*, input, unit='BYTE', name=None)"
