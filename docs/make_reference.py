"""Writes reference.md from the code: `python docs/make_reference.py`."""

import importlib
import textwrap
from pathlib import Path
from types import ModuleType

import headrace as tf
from headrace.compat.v1.moved import MOVED

PAGE = Path(__file__).with_name("reference.md")
INTRODUCTION = """\
# Supported names

Each name takes TensorFlow's arguments, and `help()` describes it. A name that is not listed raises
`AttributeError`, and an argument that cannot be honoured raises `NotImplementedError`, both when
the pipeline is built. [Moving from TensorFlow](migrating.md) lists the differences in behaviour.

`python docs/make_reference.py` writes this page, and a test keeps it in step with the code.
"""
NAMESPACES = """
    data data.experimental io io.gfile strings image math nn bitwise random sparse ragged lookup
    debugging nest train queue errors compat dtypes linalg config autograph typing audio signal
""".split()  # noqa: SIM905
V1_NAMESPACES = [
    "data",
    "gfile",
    "image",
    "io",
    "logging",
    "python_io",
    "sparse",
    "strings",
    "train",
]


def names_in(owner):
    names = vars(owner).get("__all__") or dir(owner)
    return [
        name
        for name in names
        if not name.startswith("_") and not isinstance(getattr(owner, name), ModuleType)
    ]


def own_v1_names():
    v1 = tf.compat.v1
    return [name for name in names_in(v1) if name in MOVED or name in vars(v1)]


def section(title, names, remark=""):
    listed = ", ".join(f"`{name}`" for name in sorted(set(names), key=lambda n: (n.lower(), n)))
    return "\n\n".join(filter(None, [f"## {title}", remark, textwrap.fill(listed, 100)])) + "\n"


def page():
    def module(name):
        return importlib.import_module(f"headrace.{name}")

    sections = [section("`tf`", names_in(tf))]
    sections += [section(f"`tf.{name}`", names_in(module(name))) for name in NAMESPACES]
    for kind in (tf.data.Dataset, tf.SparseTensor, tf.RaggedTensor, tf.TensorArray):
        sections.append(section(f"Members of `{kind.__name__}`", names_in(kind)))
    v1_remark = "All the names above are here too. These are added, or take other arguments."
    sections.append(section("`tf.compat.v1`", own_v1_names(), v1_remark))
    sections += [
        section(f"`tf.compat.v1.{name}`", names_in(module(f"compat.v1.{name}")))
        for name in V1_NAMESPACES
    ]
    ops_remark = (
        "`raw_ops` has each as a function of keywords, also under TensorFlow's name where that "
        "ends in a version, such as `ReaderReadUpToV2`."
    )
    sections.append(section("Op classes in `headrace.ops`", names_in(tf.ops), ops_remark))
    return "\n".join([INTRODUCTION, *sections])


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
