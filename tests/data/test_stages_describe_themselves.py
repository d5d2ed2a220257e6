"""Splitting, saved states and the engine know a stage only by what it declares."""

import ast
from pathlib import Path

import headrace as tf
from headrace.data.engine.stage import Stage

DATA = Path(tf.data.__file__).parent


def kinds_of(base):
    return {name for each in base.__subclasses__() for name in {each.__name__, *kinds_of(each)}}


def test_no_code_asks_which_class_a_stage_is():
    kinds = kinds_of(Stage)
    assert {"Take", "Shuffle", "Interleave"} <= kinds
    # The batching rules for inner datasets are a table by class, as those of ops are by op.
    paths = [path for path in DATA.rglob("*.py") if path.parent.name != "nested"]
    questions = [
        f"{path.name}: {ast.unparse(call)}"
        for path in paths
        for call in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(call, ast.Call) and getattr(call.func, "id", None) == "isinstance"
        if any(getattr(node, "id", None) in kinds for node in ast.walk(call.args[1]))
    ]
    assert questions == []
