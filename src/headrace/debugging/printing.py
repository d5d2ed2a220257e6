"""Printing tensors, and the logger."""

from __future__ import annotations

import logging
import sys
from typing import Any

from headrace import ops
from headrace.graph.specs import flattened
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.values import nest


class _Gap:
    """Stands for a tensor while the structure around it is made into text."""

    MARK = "\0tensor\0"

    def __init__(self, index: int) -> None:
        self.index = index

    def __repr__(self) -> str:
        return f"{self.MARK}{self.index}{self.MARK}"


def print(
    *inputs: Any,
    output_stream: Any = None,
    summarize: int | None = 3,
    sep: str = " ",
    end: str = "\n",
    name: str | None = None,
) -> Any:
    """Write the inputs, with the values of their tensors, each time this runs.

    `output_stream` is `sys.stderr` (the default), `sys.stdout` or "file://PATH".
    """
    tensors: list[Tensor] = []

    def with_gaps(leaf: Any) -> Any:
        if isinstance(leaf, CompositeTensor):
            return (type(leaf).__name__, *map(with_gaps, flattened(leaf)[1]))
        if isinstance(leaf, Tensor):
            tensors.append(leaf)
            return _Gap(len(tensors) - 1)
        return leaf

    from pprint import pformat

    items = [nest.map_structure(with_gaps, item) for item in inputs]
    line = sep.join(pformat(item) if nest.is_nested(item) else str(item) for item in items) + end
    pieces = line.split(_Gap.MARK)
    streams = {None: "stderr", sys.stderr: "stderr", sys.stdout: "stdout"}
    return ops.PrintValues.apply(
        [tensors[int(index)] for index in pieces[1::2]],
        pieces[::2],
        output_stream=streams.get(output_stream, output_stream),
        summarize=summarize,
        name=name,
    )


def get_logger() -> logging.Logger:
    """The logger that headrace writes to."""
    return logging.getLogger("headrace")
