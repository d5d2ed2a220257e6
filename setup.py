"""Builds each Cython file in src/headrace/kernels; all other settings are in pyproject.toml."""

import os
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup

KERNELS = Path("src/headrace/kernels")

# Cython's support for memoryviews is most of each module, unless it is compiled once, into this.
SHARED = "headrace.kernels._cyutility"

# The kernels check lengths themselves, once for each record and not for each byte.
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "initializedcheck": False,
}

if os.environ.get("HEADRACE_SANITIZE"):  # Set by fuzz/run.py.
    LINK_FLAGS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    COMPILE_FLAGS = ["-O1", "-g1", "-fno-omit-frame-pointer", *LINK_FLAGS]
else:
    LINK_FLAGS = []
    COMPILE_FLAGS = ["-O3", "-g0"]


def kernel(source: Path) -> Extension:
    return Extension(
        f"headrace.kernels.{source.stem}",
        [str(source)],
        include_dirs=[str(KERNELS), numpy.get_include()],
        depends=[str(header) for header in sorted(KERNELS.glob("*.h"))],
        define_macros=[("NPY_NO_DEPRECATED_API", "NPY_2_0_API_VERSION")],
        # A fused multiply-add rounds once, which would change the last bit of results.
        extra_compile_args=[*COMPILE_FLAGS, "-ffp-contract=off"],
        extra_link_args=LINK_FLAGS,
    )


if __name__ == "__main__":  # Cython's worker processes may import this file.
    shared = Extension(SHARED, [], extra_compile_args=["-O2", "-g0"])
    cores = os.cpu_count() or 1
    setup(
        ext_modules=cythonize(
            [shared, *map(kernel, sorted(KERNELS.glob("*.pyx")))],
            build_dir="build/cython",
            compiler_directives=DIRECTIVES,
            shared_utility_qualified_name=SHARED,
            nthreads=cores,
            quiet=True,
        ),
        options={"build_ext": {"parallel": cores}},
    )
