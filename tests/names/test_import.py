import subprocess
import sys

import pytest


def printed_by(program):
    return subprocess.check_output([sys.executable, "-c", program], text=True).split()


@pytest.mark.parametrize("use", ["tf", "tf.cast, tf.data, tf.io, tf.image, tf.train, tf.compat.v1"])
def test_no_library_but_numpy_loads_before_it_is_needed(use):
    loaded = printed_by(
        f"import sys, numpy; before = set(sys.modules); import headrace as tf; {use};"
        "print(*set(sys.modules) - before)"
    )
    packages = {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names
    cythons_own = ("_cy", "cython_runtime")
    assert {name for name in packages if not name.startswith(cythons_own)} <= {"headrace", "numpy"}


def test_ops_load_on_first_use():
    assert "headrace.ops" not in printed_by("import sys, headrace; print(*sys.modules)")


@pytest.mark.parametrize(
    "program",
    [
        "from headrace.graph.conversion import convert_to_tensor as t; print(int(t(1) + 2))",
        "from headrace import raw_ops; print(int(raw_ops.StringLength(input='abc')))",
        "from headrace import constant; print(int(constant(3)))",
    ],
)
def test_any_way_in_finds_the_ops(program):
    assert printed_by(program) == ["3"]


def test_names_are_listed_before_they_load():
    assert {"Session", "cast", "int32"} <= set(printed_by("import headrace; print(*dir(headrace))"))
