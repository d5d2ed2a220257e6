"""Makes `import tensorflow` give headrace, for libraries and programs that cannot be edited.

The folder `path/` holds a small package called `tensorflow`. It is found through Python's search
path, which is how other processes come to have it too.
"""

import importlib
import os
import sys

TENSORFLOW_VERSION = "2.22.0"
"""The release whose behaviour headrace follows."""

FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "path")


def install_as_tensorflow() -> None:
    """Make `import tensorflow` give headrace, here and in the workers that this process starts.

    Call it before anything imports TensorFlow, or it raises RuntimeError. It may be repeated.
    """
    found = sys.modules.get("tensorflow")
    if found is not None and not is_installed():
        place = getattr(found, "__file__", None) or repr(found)
        raise RuntimeError(
            f"tensorflow is already imported, from {place}, and code that holds it would not "
            "change over. Call install_as_tensorflow() before any other import, or start the "
            "program with `headrace run`"
        )
    if found is None:
        sys.modules.pop("tensorflow", None)  # None there forbids the import.
    # multiprocessing hands sys.path to the processes that it spawns.
    sys.path[:] = [FOLDER, *[entry for entry in sys.path if entry != FOLDER]]
    importlib.import_module("tensorflow")


def is_installed() -> bool:
    """Whether the `tensorflow` that this process has imported is the stand-in."""
    return getattr(sys.modules.get("tensorflow"), "__stands_in__", False) is True


def reported_version() -> str:
    """`__version__` of the modules that programs import as `tf`, such as `compat.v1`."""
    return TENSORFLOW_VERSION if is_installed() else sys.modules["headrace"].__version__


def environment() -> dict[str, str]:
    """This process's variables, changed so that each Python started with them has the stand-in."""
    folders = filter(None, [FOLDER, os.environ.get("PYTHONPATH")])
    return {**os.environ, "PYTHONPATH": os.pathsep.join(folders)}
