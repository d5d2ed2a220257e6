"""Notices Lightning among the callers. It reads ahead, and saves only the state of rank 0."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from typing import Any

_PACKAGES = ("lightning.pytorch", "pytorch_lightning")


def reads_ahead() -> bool:
    """Whether the caller trains on each batch only once it has fetched the next."""
    return any(
        getattr(fetcher, "prefetch_batches", 0) and fetcher.length is None
        for fetcher in _callers_in("loops.fetchers")
    )


def is_saving() -> bool:
    """Whether the caller is making a checkpoint, which all ranks do together."""
    return any(True for _ in _callers_in("utilities.combined_loader"))


def epochs_done() -> int:
    """How many epochs the caller's `fit` has behind it, those before a checkpoint included."""
    loops = _callers_in("loops.fit_loop")
    return next((loop.epoch_progress.current.processed for loop in loops), 0)


def _callers_in(module: str) -> Iterator[Any]:
    names = {f"{package}.{module}" for package in _PACKAGES}
    frame = inspect.currentframe()
    while frame:
        if frame.f_globals.get("__name__") in names:
            yield frame.f_locals.get("self")
        frame = frame.f_back
