"""A pipeline in words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from headrace.data.engine.stage import Stage
from headrace.graph.tensor import Tensor


def explain(stage: Stage) -> str:
    """A line for each stage, sources first, that says how its function runs."""
    return "\n".join(_lines(stage))


def _lines(stage: Stage) -> Iterator[str]:
    for part in stage.inputs:
        yield from (line if len(stage.inputs) == 1 else f"  {line}" for line in _lines(part))
    yield stage.explained(settings_in_words(stage))
    if stage.inner:
        yield from (f"    {line}" for line in _lines(stage.inner))


def settings_in_words(stage: Stage) -> list[str]:
    """Each setting as `name=value`. Saved states hold these, so their form must not change."""
    return [f"{key}={_shown(value)}" for key, value in stage.settings().items()]


def _shown(setting: Any) -> str:
    if isinstance(setting, list):
        return f"[{', '.join(map(_shown, setting))}]"
    if not isinstance(setting, Tensor):
        return repr(setting)
    if setting.is_eager and setting.shape.rank == 0 and setting.dtype.is_numpy_compatible:
        return repr(setting.known.item())[:100]  # type: ignore[union-attr]
    return f"<{setting.dtype.name} of shape {setting.shape}>"
