"""Sums up a check's elements in a few numbers, and compares two such answers."""

import hashlib
import itertools

import numpy as np

SAMPLED_VALUES = 24


def leaves(value, path=""):
    """The arrays of an element by their paths, which also spell out its structure."""
    if hasattr(value, "row_splits"):
        value = {"values": value.values, "row_splits": value.row_splits}
    elif hasattr(value, "dense_shape"):
        value = {key: getattr(value, key) for key in ("indices", "values", "dense_shape")}
    if isinstance(value, dict):
        for key in sorted(value):
            yield from leaves(value[key], f"{path}/{key}")
    elif isinstance(value, tuple | list):
        for key, item in zip(getattr(value, "_fields", itertools.count()), value, strict=False):
            yield from leaves(item, f"{path}/{key}")
    elif value is not None:
        value = value.numpy() if hasattr(value, "numpy") else value
        yield path, np.array(value, object if isinstance(value, bytes) else None)


def sha(arrays):
    parts = (
        repr(array.tolist()).encode() if array.dtype == object else array.tobytes()
        for array in map(np.asarray, arrays)
    )
    return hashlib.sha256(b"|".join(parts)).hexdigest()[:16]


def digest(elements, check):
    """What must agree between the libraries, by the check's mode."""
    rows = [dict(leaves(element)) for element in elements]
    answer = {"count": len(rows)}
    for path in rows[0] if rows else ():
        answer[path] = _of_leaf([row[path] for row in rows], check.mode)
    if check.mode == "shuffled":
        examples = [row.values() for row in rows]
        if check.batched:
            examples = [one for batch in examples for one in zip(*batch, strict=True)]
        hashes = sorted(map(sha, examples))
        answer["examples"] = sha(sorted(set(hashes)) if check.take else hashes)
    return answer


def _of_leaf(arrays, mode):
    first, shapes = arrays[0], [array.shape for array in arrays]
    leaf = {"dtype": str(first.dtype), "rank": first.ndim}
    if mode in ("exact", "close") or len(set(shapes)) == 1:
        leaf["shapes"] = str([shape for shape, _ in itertools.groupby(shapes)])
    if mode == "exact":
        leaf["sha"] = sha(arrays)
    if mode in ("close", "random") and first.dtype != object and first.size:
        flat = np.concatenate([array.ravel() for array in arrays]).astype(float)
        numbers = [flat.min(), flat.max(), flat.mean(), flat.std()]
        if mode == "close":
            numbers += [*flat[np.linspace(0, flat.size - 1, SAMPLED_VALUES).astype(int)]]
        leaf[mode] = [float(f"{number:.8g}") for number in numbers]
    return leaf


def difference(theirs, ours):
    """How our answer differs from TensorFlow's, or None."""
    if "error" in theirs:
        return f"TensorFlow itself fails: {theirs['error']}"
    if "error" in ours:
        return ours["error"]
    if odd := sorted(theirs.keys() ^ ours.keys()):
        return f"WRONG structure: {odd[:4]}"
    for path, leaf in theirs.items():
        for key, expected in leaf.items() if isinstance(leaf, dict) else [("", leaf)]:
            found = ours[path].get(key) if key else ours[path]
            if not _agree(key, expected, found):
                return f"WRONG {path} {key}: {found!s:.90}, but TensorFlow has {expected!s:.90}"
    return None


def _agree(key, expected, found):
    if key == "close" and found:
        return np.allclose(expected, found, rtol=1e-5, atol=1e-5)
    if key == "random" and found:
        least, most, _, deviation = expected
        slack = np.array([(most - least) / 2] * 2 + [deviation / 3] * 2) + 1e-6
        near = np.abs(np.subtract(expected, found)) <= slack
        has_long_tail = most - least > 20 * deviation  # Its ends differ from run to run.
        return near[2 if has_long_tail else 0 :].all()
    return expected == found
