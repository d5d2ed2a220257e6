"""Records TensorFlow's answers: `python tests/conformance/record.py CASE_FILE...`."""

import json
import sys
from pathlib import Path


def record(path):
    import tensorflow

    from conformance.answers import cases_in, outcome

    lines = []
    for name, case in cases_in(path).items():
        answer, error = outcome(case, tensorflow)
        if error is not None:
            print(f"{path.stem}.{name} raises {type(error).__name__}: {str(error)[-140:]!r}")
        lines.append(f"{json.dumps(name)}: {json.dumps(answer)}")
    path.with_suffix(".json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    print(f"{path.stem}: recorded {len(lines)} cases from TensorFlow {tensorflow.__version__}")


if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parents[1])
    for argument in sys.argv[1:]:
        record(Path(argument).resolve())
