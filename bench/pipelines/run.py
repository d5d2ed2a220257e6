#!/usr/bin/env python3
"""Run public projects' own input pipelines, unchanged, and compare with TensorFlow.

    pip install ".[image]" six
    python bench/pipelines/run.py CLONES [CASE ...]            against the stored answers
    python bench/pipelines/run.py CLONES --speed [CASE ...]    CPU time; needs TensorFlow
    python bench/pipelines/run.py CLONES --record [CASE ...]   store TensorFlow's answers first

CLONES is a folder with a git clone of each repository in projects.toml, as NAME, OWNER/NAME or
OWNER+NAME. The Python files of the stated commit are copied from it to a temporary folder and run.
Nothing is downloaded: a missing clone is reported, with the command that makes it.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from digests import difference

HERE = Path(__file__).resolve().parent
PROJECTS = tomllib.loads((HERE / "projects.toml").read_text())
LONGEST_SECONDS = 180
ENVIRONMENT = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_GCE_CHECK": "true",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONHASHSEED": "0",
    "TF_CPP_MIN_LOG_LEVEL": "3",
}


class CannotRunError(Exception):
    """A case gave no answer."""


def git_folder(clones, project):
    """The git folder that has the project's commit."""
    repository, commit = project["repository"], project["commit"]
    name = repository.split("/")[1]
    for clone in (name, repository, repository.replace("/", "+")):
        for folder in (clones / clone / inner for inner in (".git", "repo", ".")):
            probe = ["git", f"--git-dir={folder}", "cat-file", "-e", commit]
            if folder.exists() and not subprocess.run(probe, capture_output=True).returncode:
                return folder
    raise CannotRunError(
        f"no clone has commit {commit[:10]}: git clone https://github.com/{repository} "
        f"{clones / name}"
    )


def copy_code(clones, project, into):
    """Copy the Python files alone, which a clone that lacks its large files still has."""
    git = ["git", f"--git-dir={git_folder(clones, project)}"]
    listing = [*git, "ls-tree", "-rz", f"{project['commit']}:{project['folder']}"]
    entries = subprocess.check_output(listing, text=True).split("\0")
    with subprocess.Popen(
        [*git, "cat-file", "--batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as objects:
        for entry in filter(lambda entry: entry.endswith(".py"), entries):
            described, path = entry.split("\t", 1)
            objects.stdin.write(f"{described.split()[2]}\n".encode())
            objects.stdin.flush()
            size = int(objects.stdout.readline().split()[2])
            (into / path).parent.mkdir(parents=True, exist_ok=True)
            (into / path).write_bytes(objects.stdout.read(size + 1)[:size])


def answers_of(library, name, options, folder):
    task, copies = ("speed", PROJECTS[name]["copies"]) if options.speed else ("digest", 1)
    done = subprocess.run(
        [sys.executable, HERE / "one_case.py", library, name, task, folder],
        env=os.environ | ENVIRONMENT | {"PIPELINE_COPIES": str(copies)},
        capture_output=True,
        text=True,
        timeout=LONGEST_SECONDS,
    )
    if options.verbose:
        print(done.stdout, done.stderr)
    if not (result := folder / f"{library}.json").exists():
        raise CannotRunError(f"{library} exited with {done.returncode}: {done.stderr[-300:]}")
    return json.loads(result.read_text())


def both_answers(name, options):
    """TensorFlow's answers, and ours. The library that runs first writes the records."""
    stored = HERE / "answers" / f"{name}.json"
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        copy_code(options.clones, PROJECTS[name], folder / "source")
        (folder / "data").mkdir()
        if options.speed or options.record:
            theirs = answers_of("tensorflow", name, options, folder)
        else:
            theirs = json.loads(stored.read_text())
        if options.record:
            lines = [f'"{check}": {json.dumps(answer)}' for check, answer in theirs.items()]
            stored.write_text("{\n" + ",\n".join(lines) + "\n}\n")
        return theirs, answers_of("headrace", name, options, folder)


def verdicts(name, options):
    """For each check: whether it passed, what to say of it, and any ratio of CPU times."""
    try:
        expected, found = both_answers(name, options)
    except (CannotRunError, subprocess.SubprocessError) as error:
        yield False, str(error), None
        return
    for check, ours in found.items():
        times = [answer.get("microseconds") for answer in (expected[check], ours)]
        if all(times):
            ratio = times[0] / times[1]
            yield True, f"{check}: {ratio:.2f}x ({times[0]:.0f}/{times[1]:.0f} us)", ratio
        else:
            fault = difference(expected[check], ours)
            yield not fault, f"{check}: {fault or 'ok'}", None


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clones", type=Path)
    parser.add_argument("cases", nargs="*")
    task = parser.add_mutually_exclusive_group()
    task.add_argument("--speed", action="store_true")
    task.add_argument("--record", action="store_true")
    parser.add_argument("--verbose", action="store_true", help="show output and tracebacks")
    options = parser.parse_intermixed_args()
    if unknown := sorted(set(options.cases) - set(PROJECTS)):
        parser.error(f"no case is called {unknown[0]}; there are {', '.join(PROJECTS)}")
    names, passes, ratios = options.cases or list(PROJECTS), 0, []
    for name in names:
        passed, said, measured = zip(*verdicts(name, options), strict=True)
        passes += all(passed)
        ratios += filter(None, measured)
        print(f"{'pass' if all(passed) else 'FAIL'} {name}: {' | '.join(said)}", flush=True)
    print(f"{passes} of {len(names)}")
    if ratios:
        mean = statistics.geometric_mean(ratios)
        print(f"of {len(ratios)} ratios the least is {min(ratios):.2f}, geometric mean {mean:.2f}")
    return passes != len(names)


if __name__ == "__main__":
    sys.exit(main())
