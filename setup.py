"""Builds each Cython file in src/headrace/kernels; all other settings are in pyproject.toml."""

import os
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, setup

KERNELS = Path("src/headrace/kernels")

extensions = [
    Extension(
        f"headrace.kernels.{source.stem}",
        [str(source)],
        include_dirs=[str(KERNELS), numpy.get_include()],
        depends=[str(header) for header in sorted(KERNELS.glob("*.h"))],
        define_macros=[("NPY_NO_DEPRECATED_API", "NPY_2_0_API_VERSION")],
        # A fused multiply-add rounds once, which would change the last bit of results.
        extra_compile_args=["-O3", "-g0", "-ffp-contract=off"],
    )
    for source in sorted(KERNELS.glob("*.pyx"))
]

# The kernels check lengths themselves, once for each record and not for each byte.
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "initializedcheck": False,
}

setup(
    ext_modules=cythonize(extensions, build_dir="build", compiler_directives=DIRECTIVES),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
