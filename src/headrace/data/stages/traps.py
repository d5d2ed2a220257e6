"""Warnings for pipelines that run as they do in TensorFlow, but hardly ever as they were meant."""

from __future__ import annotations

import inspect
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence

from headrace.data.engine.stage import Stage
from headrace.data.engine.traits import Trait
from headrace.graph.randomness import global_seed


def check_zip(inputs: Sequence[Stage]) -> None:
    """Warn if two inputs each make a pass of their own over one unseeded shuffle."""
    uses = Counter(shuffle for stage in inputs for shuffle in set(_reshuffles(stage)))
    if max(uses.values(), default=0) > 1:
        _warn(
            "zip pairs two branches of one unseeded shuffle (list_files has one), and each branch "
            "gets another order, so the pairs will not match. Make both parts in one map, shuffle "
            "after zip, or give the shuffle a seed"
        )


def check_shard(input: Stage) -> None:
    """Warn if each process would cut its shard out of another order."""
    if global_seed() is None and input.anywhere(Trait.SHUFFLES_UNSEEDED):
        _warn(
            "shard comes after an unseeded shuffle (list_files has one), which gives each process "
            "another order, so some records will be lost and others repeated. Shuffle after "
            "shard, or give the shuffle a seed"
        )


def _reshuffles(pipeline: Stage) -> Iterator[Stage]:
    """The unseeded shuffles that give each pass over the pipeline another order."""
    pending = [pipeline]
    while pending:
        stage = pending.pop()
        if Trait.SHUFFLES_UNSEEDED in stage.traits and Trait.FIXED_BY_CHANCE not in stage.traits:
            yield stage
        if Trait.HOLDS not in stage.traits:
            pending += stage.inputs


def _warn(message: str) -> None:
    """Point at the user's line."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("headrace."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)
