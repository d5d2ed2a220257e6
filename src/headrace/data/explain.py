"""A pipeline in words."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from typing import Any

from headrace.data.engine.function_stage import FunctionStage
from headrace.data.engine.stage import Stage
from headrace.data.stages.interleave import Interleave
from headrace.graph.tensor import Tensor
from headrace.values.strings import Strings


def explain(stage: Stage) -> str:
    """A line for each stage, sources first, that says how its function runs."""
    return "\n".join(_lines(stage))


def _lines(stage: Stage) -> Iterator[str]:
    for part in stage.inputs:
        yield from (line if len(stage.inputs) == 1 else f"  {line}" for line in _lines(part))
    settings = [f"{key}={_shown(value)}" for key, value in stage.settings().items()]
    if isinstance(stage, FunctionStage):
        yield f"{stage.name}({stage.function.name}): {_how_it_runs(stage)}"
    elif isinstance(stage, Interleave):
        reason = stage.function.eager_reason
        how = f"called for each element, because {reason}" if reason else "traced once"
        yield f"{stage.name}({', '.join([stage.function.name, *settings])}): {how}, and gives"
        yield from (f"    {line}" for line in _lines(stage.function.template))
    else:
        yield f"{stage.name}({', '.join(settings)})"


def _how_it_runs(stage: FunctionStage) -> str:
    if stage.function.eager_reason:
        return f"loops over elements, eagerly, because {stage.function.eager_reason}"
    looping = ", ".join(sorted(stage.function.plan.looping_ops()))
    if stage.calls_back:
        return f"loops over elements, on demand, because of a callback or state in {looping}"
    return f"runs on chunks, but loops in {looping}" if looping else "runs on whole chunks"


def _shown(setting: Any) -> str:
    if isinstance(setting, list):
        return f"[{', '.join(map(_shown, setting))}]"
    if not isinstance(setting, Tensor):
        return repr(setting)
    if setting.is_eager and setting.shape.rank == 0:
        return repr(setting.known.item())[:100]  # type: ignore[union-attr]
    return f"<{setting.dtype.name} of shape {setting.shape}>"


def signature_of(stage: Stage) -> str:
    """The stage as a saved state names it: only what users chose, which no release changes."""
    settings = [f"{key}={_shown(value)}" for key, value in stage.settings().items()]
    digest = 0
    for setting in stage.settings().values():
        for tensor in setting if isinstance(setting, list) else [setting]:
            if isinstance(tensor, Tensor) and tensor.is_eager and tensor.shape.rank:
                value: Any = tensor.known
                content = value.joined() if type(value) is Strings else value
                digest = zlib.crc32(content.tobytes(), digest)
    if digest:
        settings.append(f"checksum={digest:08x}")
    if stage.seeded:
        settings.append(f"seed={stage.seed:x}")
    return (
        f"{stage.name}({', '.join(settings)}) of {[s.dtype.name for s in stage.layout.components]}"
    )
