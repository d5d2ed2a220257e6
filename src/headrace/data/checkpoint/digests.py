"""Checksums by which a saved state notices another function or other files."""

from __future__ import annotations

import os
import sys
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from headrace import errors, records
from headrace.data.checkpoint.known_files import known_files
from headrace.data.checkpoint.python_values import constants_of
from headrace.data.engine.stage import Stage
from headrace.data.engine.user_function import EagerFunction
from headrace.data.explain import settings_in_words
from headrace.graph.function import Function
from headrace.graph.op import Op
from headrace.graph.plan import Plan
from headrace.graph.tensor import Tensor
from headrace.ops.lookup import Table
from headrace.records.index import checksum_of_ends
from headrace.values.dtypes import DType
from headrace.values.shapes import TensorShape
from headrace.values.strings import Strings

_MOST_FILES_SAMPLED = 1024


@cache
def build_digest() -> int:
    """A checksum of our source and Python's version, which decide what a function becomes."""
    digest = sys.hexversion >> 16
    for path in sorted(Path(errors.__file__).parent.rglob("*.py")):
        digest = zlib.crc32(path.read_bytes(), digest)
    return digest


def signature_of(stage: Stage) -> str:
    """The stage as a saved state names it: only what users chose, which no release changes."""
    settings, digest = settings_in_words(stage), 0
    for setting in stage.settings().values():
        for tensor in setting if isinstance(setting, list) else [setting]:
            if isinstance(tensor, Tensor) and tensor.is_eager and tensor.shape.rank:
                value: Any = tensor.known
                content = value.joined() if type(value) is Strings else value
                digest = zlib.crc32(content.tobytes(), digest)
    if digest:
        settings.append(f"checksum={digest:08x}")
    if stage.seed and stage.seed.given:
        settings.append(f"seed={stage.seed.drawn:x}")
    dtypes = [spec.dtype.name for spec in stage.layout.components]
    return f"{stage.name}({', '.join(settings)}) of {dtypes}"


def details_digest(stage: Stage) -> int:
    """A checksum of all that the user chose for the stage, of which its signature shows a part.

    States are compared by it across releases, so it must not change for a stage that exists.
    """
    return _digest([stage.settings(), stage.details()])


def function_digest(stage: Stage) -> int:
    """A checksum of the ops, attributes, tables and constants in the stage's function, if any."""
    return _digest(stage.plan)


def _digest(value: Any) -> int:
    digest = 0
    for piece in _pieces(value):
        digest = zlib.crc32(piece, digest)
    return digest


def _pieces(value: Any) -> Iterator[Any]:
    """The value as bytes that are the same in every process. Of a callback, that is nothing."""
    match value:
        case Plan():
            yield from _pieces([value.constants, value.output_slots])
            yield from _pieces([[op, reads] for op, reads, *_ in value.steps])
        case Function():
            yield from _pieces(value.plan)
        case Table():
            yield from _pieces([value.keys, value.values, value.default])
        case EagerFunction():
            yield from _pieces([value.probes, list(constants_of(value.body, set()))])
        case Op():
            attributes = [getattr(value, name) for name in value.signature.attrs]
            yield from _pieces([value.op_type, attributes, value.inner_plans()])
        case Stage():
            yield from _pieces([[details_digest(each), each.plan] for each in value.walk()])
        case Tensor():
            yield from _pieces(value.known)
        case Strings():
            yield from _pieces([np.asarray(value.lengths, np.int64), value.joined()])
        case np.ndarray() if value.dtype != object:
            yield f"{value.dtype}{value.shape}".encode()
            yield np.ascontiguousarray(value).reshape(-1).view(np.uint8)
        case Mapping():
            yield from _pieces(list(value.items()))
        case list() | tuple():
            yield b"[%d" % len(value)
            for item in value:
                yield from _pieces(item)
        case bytes():
            yield value
        case None | str() | int() | float() | np.generic() | DType() | TensorShape():
            yield ascii(value).encode()


def file_stamp(path: str) -> list[int] | None:
    """The file's size and a checksum of both its ends. Its time is left out: copies change that."""
    if not records.files.is_url(path) and not os.path.isfile(path):
        return None
    return [records.files.size(path), checksum_of_ends(path)]


def files_digest(stage: Stage) -> list[int]:
    """How many local files the pipeline is known to read, and one checksum of their stamps.

    Of a great many, only some are opened; the others count by their size.
    """
    paths = [path for each in stage.walk() for path in each.paths()]
    with suppress(errors.OpError):  # Iterating reports it.
        paths += known_files(stage)
    local = sorted({path for path in paths if not records.files.is_url(path)})
    digest, stride = 0, len(local) // _MOST_FILES_SAMPLED + 1
    for at, path in enumerate(local):
        with suppress(errors.OpError):
            stamp = records.files.size(path) if at % stride else file_stamp(path)
            digest = zlib.crc32(ascii([path, stamp]).encode(), digest)
    return [len(local), digest]
