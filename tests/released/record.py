"""Records a release for the tests to hold later code to: `python tests/released/record.py COMMIT`.

A record has each public name with its parameters, some files, and iterator states with the
elements that must follow them.
"""

import base64
import contextlib
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from programs import PIPELINES, find, parameters, started, write_files

HERE = Path(__file__).resolve().parent
ELEMENTS_BEFORE_THE_STATE = 13

# The public names that docs/reference.md does not list.
OTHER_NAMES = {
    "torch": "Ragged Sparse TorchDataset TorchDataset.set_epoch in_step",
    "arrow": "infer_schema read write",
    "ray": "read_tfrecords write_tfrecords",
    "limits": "max_record_bytes chunk_bytes read_ahead_bytes threads",
    "compat.v2": "enable_v2_behavior data",
    "graph.batching": "PerItem Elementwise OverAxes",
    "graph.signature": "Attr In Out integer",
}


def public_paths():
    reference = (HERE.parents[1] / "docs" / "reference.md").read_text("utf-8")
    for section in reference.split("\n## ")[1:]:
        title, *_, listed = section.strip().split("\n\n")
        owner = re.search("`(.*)`", title)[1]
        owner = "data.Dataset" if owner == "Dataset" else re.sub(r"^(tf|headrace)\.?", "", owner)
        for name in re.findall(r"`(\w+)`", listed):
            yield "headrace:" + f"{owner}.{name}".lstrip(".")
    for module, names in OTHER_NAMES.items():
        yield from (f"headrace.{module}:{name}" for name in names.split())


def state_and_rest(name):
    iterator = started(name)
    for _ in range(ELEMENTS_BEFORE_THE_STATE):
        next(iterator)
    return {"state": iterator.state_dict(), "rest": [element.tolist() for element in iterator]}


def release():
    write_files()
    states = {name: state_and_rest(name) for name in PIPELINES}
    subprocess.run([sys.executable, "-m", "headrace", "index", "n-0.tfrecord"], check=True)
    return {
        "names": {path: parameters(find(path)) for path in sorted(public_paths())},
        "states": states,
        "files": {
            file.name: base64.b64encode(file.read_bytes()).decode() for file in Path().iterdir()
        },
    }


def with_a_line_for_each_entry(parts):
    def entries(part):
        return ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in part.items())

    return (
        "{"
        + ",\n".join(f'"{title}": {{\n{entries(part)}}}' for title, part in parts.items())
        + "}\n"
    )


if __name__ == "__main__":
    (commit,) = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        (HERE / f"{commit}.json").write_text(with_a_line_for_each_entry(release()))
