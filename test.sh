#!/usr/bin/env bash
# Sets up .venv, compiles the kernels that changed, and runs pytest with the given arguments.
set -euo pipefail
cd "$(dirname "$0")"

[ -d .venv ] || "${PYTHON:-python3}" -m venv .venv
source .venv/bin/activate

if ! cmp -s pyproject.toml .venv/installed.toml; then
    echo "Installing the project in .venv. This takes a few minutes."
    # The build tools go in .venv too, since later runs and the fuzzer compile there.
    python -c 'import tomllib
print(*tomllib.load(open("pyproject.toml", "rb"))["build-system"]["requires"], sep="\n")' |
        xargs pip install --quiet
    pip install --quiet --no-build-isolation --editable ".[test,lint]"
    cp pyproject.toml .venv/installed.toml
fi

python setup.py --quiet build_ext --build-lib src
exec pytest "$@"
