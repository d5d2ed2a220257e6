"""The sanitized process that run.py starts: `worker.py FILE [TARGET SEED SECONDS]`."""

import ast
import importlib
import random
import signal
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

from headrace import errors, limits
from headrace.graph.tensor import Tensor
from headrace.kernels import _cpu
from headrace.values.columns import Column
from headrace.values.strings import Strings

# After this much CPU time on one case, SIGPROF ends the process, even inside a kernel.
HANG_SECONDS = 30


def comparable(result: Any) -> Any:
    """The result as plain values that are equal only if their bits are."""
    match result:
        case errors.OpError():
            return type(result), result.message, result.row
        case Tensor():
            return comparable(result.numpy())
        case Column():
            return comparable(list(result.values()))
        case Strings():
            return result.shape, result.to_bytes()
        case np.ndarray() | np.generic():
            return result.shape, result.tolist() if result.dtype == object else result.tobytes()
        case list() | tuple():
            return [comparable(item) for item in result]
    return result


def check(target: str, case: dict[str, Any]) -> None:
    run = importlib.import_module(f"targets.{target}").run
    signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
    _cpu.set_portable(False)
    vector = comparable(list(run(**case)))
    _cpu.set_portable(True)
    portable = comparable(list(run(**case)))
    for one, other in zip(vector, portable, strict=True):
        assert one == other, f"the vector path gives {one}, and the portable path {other}"


def fuzz(saved: Path, target: str, seed: str, seconds: str) -> None:
    generate = importlib.import_module(f"targets.{target}").generate
    rng, count = random.Random(int(seed)), 0
    deadline = time.process_time() + float(seconds)
    with saved.open("wb", buffering=0) as file:
        while time.process_time() < deadline:
            case = generate(rng)
            file.seek(0)
            file.write(ascii((target, case)).encode())
            file.truncate()
            check(target, case)
            count += 1
    print(f"{target}: {count} inputs passed in {seconds} s of CPU time, from seed {seed}")


if __name__ == "__main__":
    limits.max_record_bytes = 1 << 18  # Small enough for inputs to pass it.
    path, *settings = sys.argv[1:]
    if settings:
        fuzz(Path(path), *settings)
    else:
        check(*ast.literal_eval(Path(path).read_text()))
        print("The case passes.")
