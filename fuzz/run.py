"""Builds the kernels with AddressSanitizer and UBSan, and fuzzes each parser. Needs Linux and gcc.

    python fuzz/run.py [--seconds N] [--seed S] [TARGET ...]
    python fuzz/run.py --replay build/fuzz/failures/example-0.txt

A module in targets/ has `generate(rng)`, which makes a case as a dict of plain values, and
`run(**case)`, which yields results. A case fails if a sanitizer objects, it hangs, it raises
anything but one of `headrace.errors`, or the vector and portable paths give different results.
"""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = HERE.parent / "build" / "fuzz"
TARGETS = sorted(path.stem for path in (HERE / "targets").glob("[a-z]*.py"))


def build() -> None:
    """Make a sanitized copy of the package. Only kernels that changed are compiled again."""
    command = ["setup.py", "--quiet", "build", "--build-base", BUILD, "--build-lib", BUILD / "lib"]
    environment = {**os.environ, "HEADRACE_SANITIZE": "1"}
    subprocess.run([sys.executable, *command], cwd=HERE.parent, env=environment, check=True)


def runtime_path(library: str) -> str:
    return subprocess.check_output(["gcc", f"-print-file-name={library}"], text=True).strip()


def run_worker(*arguments: object) -> bool:
    """Run worker.py on the sanitized copy, and say whether it passed."""
    environment = {
        **os.environ,
        "PYTHONPATH": str(BUILD / "lib"),
        # Python is not built with the sanitizer, which has to load first, and to see C++ throws.
        "LD_PRELOAD": f"{runtime_path('libasan.so')} {runtime_path('libstdc++.so')}",
        "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1:quarantine_size_mb=32",
        "UBSAN_OPTIONS": "print_stacktrace=1",
        "OPENBLAS_NUM_THREADS": "1",
    }
    command = [sys.executable, HERE / "worker.py", *map(str, arguments)]
    return subprocess.run(command, env=environment).returncode == 0


def fuzz(target: str, seed: int, seconds: float) -> bool:
    """The worker saves each case before it runs it, so the file is left with the one that fails."""
    saved = BUILD / "failures" / f"{target}-{seed}.txt"
    saved.parent.mkdir(exist_ok=True)
    if run_worker(saved, target, seed, seconds):
        saved.unlink()
        return True
    print(f"{target}: FAILED. To repeat it: python fuzz/run.py --replay {saved}", flush=True)
    return False


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=float, default=300, help="CPU time for each target")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=2, help="how many targets run at a time")
    parser.add_argument("--replay", type=Path, metavar="FILE", help="run one saved case")
    options = parser.parse_args()
    if unknown := sorted(set(options.targets) - set(TARGETS)):
        parser.error(f"no target named {unknown[0]}; choose from {', '.join(TARGETS)}")

    build()
    if options.replay:
        return 0 if run_worker(options.replay) else 1
    with ThreadPoolExecutor(options.jobs) as pool:
        jobs = [
            pool.submit(fuzz, target, options.seed, options.seconds)
            for target in options.targets or TARGETS
        ]
    return 0 if all(job.result() for job in jobs) else 1


if __name__ == "__main__":
    sys.exit(main())
