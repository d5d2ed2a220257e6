"""Runs one case on one library, in a process of its own: `one_case.py LIBRARY CASE TASK FOLDER`.

The folder has the project's code in `source`, and the records in `data`, or gets them there.
"""

import itertools
import json
import os
import runpy
import sys
import time
import traceback
from pathlib import Path

from digests import digest

CASES = Path(__file__).resolve().parent / "cases"


def failure(error, source):
    """The error in one line, with the project's line that met it."""
    traceback.print_exception(error)
    frames = traceback.extract_tb(error.__traceback__)
    places = [
        f" at {os.path.relpath(frame.filename, source)}:{frame.lineno}"
        for frame in frames
        if frame.filename.startswith(str(source))
    ]
    message = " ".join(str(error).split())
    return {"error": f"{type(error).__name__}: {message:.200}{places[-1] if places else ''}"}


def outcome(kit, check, project, task):
    """The check's digest, or its CPU time for an element."""
    if not kit.tf.executing_eagerly():
        kit.tf.compat.v1.reset_default_graph()
    kit.tf.compat.v1.set_random_seed(1)
    count = check.take and check.take * max(1, kit.COPIES // 4)
    elements = itertools.islice(check.run(project), count)
    if task == "digest":
        return digest(list(elements), check)
    start = time.process_time()
    count = sum(1 for _ in elements)
    return {"microseconds": (time.process_time() - start) / count * 1e6}


def outcomes(name, task, folder):
    import kit

    source = folder / "source"
    sys.path.insert(0, str(source))
    os.chdir(folder / "data")
    case = runpy.run_path(str(CASES / f"{name}.py"))
    try:
        if not os.listdir():
            case["write"]()
        project = case["load"]()
    except Exception as error:
        return dict.fromkeys(kit.CHECKS, failure(error, source))
    found = {}
    for key, check in kit.CHECKS.items():
        try:
            found[key] = outcome(kit, check, project, task)
        except Exception as error:
            found[key] = failure(error, source)
    return found


def main(library, name, task, folder):
    if library == "headrace":
        import headrace

        headrace.install_as_tensorflow()
    Path(folder, f"{library}.json").write_text(json.dumps(outcomes(name, task, Path(folder))))
    sys.stderr.flush()
    os._exit(0)  # Some projects leave threads behind that never end.


if __name__ == "__main__":
    main(*sys.argv[1:])
