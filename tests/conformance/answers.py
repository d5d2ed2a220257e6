"""Loads the cases, and turns what one gives into JSON that can be compared exactly.

A case is a function `case_NAME(tf, tmp)` in a file under cases/. `tf` is the module under test
and `tmp` an empty folder, the current one. The .json file beside it has TensorFlow's answers.
"""

import contextlib
import hashlib
import importlib
import json
import tempfile
from collections.abc import Mapping
from pathlib import Path

import numpy as np

CASE_FILES = sorted((Path(__file__).parent / "cases").glob("*.py"))


def shorten(value, longest=400):
    """The value itself where it is short enough to read, else its start and a digest."""
    text = json.dumps(value)
    if len(text) <= longest:
        return value
    return f"{text[:80]}... sha256:{hashlib.sha256(text.encode()).hexdigest()[:20]}"


def plain(value):
    """A result as JSON that keeps dtype, shape and every value exactly."""
    if value is None or type(value) in (bool, int, str):
        return value
    if type(value) in (bytes, float):
        return shorten(repr(value))
    if isinstance(value, Mapping):
        return {str(key): plain(value[key]) for key in sorted(value, key=str)}
    if hasattr(value, "dense_shape"):
        return {"sparse": plain([value.indices, value.values, value.dense_shape])}
    if hasattr(value, "row_splits"):
        return {"ragged": plain([value.values, value.row_splits])}
    if isinstance(value, (list, tuple)):
        return shorten([plain(item) for item in value], longest=3000)
    if hasattr(value, "numpy"):
        value = value.numpy()
    if not isinstance(value, (np.ndarray, np.generic, bytes)):
        raise AssertionError(f"a case cannot return a {type(value).__name__}")
    array = np.array(value, dtype=object) if isinstance(value, bytes) else np.asarray(value)
    dtype = "string" if array.dtype == object else array.dtype.name
    return {"dtype": dtype, "shape": str(array.shape), "values": shorten(repr(array.tolist()))}


def error_names(*calls):
    """The name of the error that each call raises, or None."""
    names = []
    for call in calls:
        try:
            call()
            names.append(None)
        except Exception as error:
            names.append(type(error).__name__)
    return names


def outcome(case, module):
    """What the case gives, and the error that it raised, if any."""
    try:
        with tempfile.TemporaryDirectory() as tmp, contextlib.chdir(tmp):
            return {"returns": plain(case(module, Path()))}, None
    except Exception as error:
        return {"raises": type(error).__name__}, error


def cases_in(path):
    source = importlib.import_module(f"conformance.cases.{path.stem}")
    return {
        name.removeprefix("case_"): case
        for name, case in vars(source).items()
        if name.startswith("case_")
    }
