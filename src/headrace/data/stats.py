"""Where an iterator's time and memory go."""

from __future__ import annotations

from dataclasses import dataclass

from headrace.data.engine.stage import Stage
from headrace.values.meters import Meter


@dataclass(frozen=True)
class StageStats:
    """One stage. `share` is its part of the pipeline's CPU time, from 0 to 1."""

    name: str
    cpu_seconds: float
    share: float
    bytes_held: int


@dataclass(frozen=True, repr=False)
class Stats:
    """The stages, sources first, and how long the consumer has waited. It prints as a table."""

    stages: list[StageStats]
    waited_seconds: float
    elapsed_seconds: float
    """From the first request for an element until now, or until the end."""

    def __repr__(self) -> str:
        width = max(len("stage"), *[len(stage.name) for stage in self.stages])
        lines = [f"{'stage':{width}}  {'CPU s':>8}  {'share':>5}  {'MB held':>8}"]
        lines += [
            f"{stage.name:{width}}  {stage.cpu_seconds:8.3f}  {stage.share:5.0%}  "
            f"{stage.bytes_held / 1e6:8.1f}"
            for stage in self.stages
        ]
        waited = f"{self.waited_seconds:.3f} of {self.elapsed_seconds:.3f}"
        return "\n".join([*lines, f"The consumer waited for {waited} seconds."])


def meters_for(pipeline: Stage) -> dict[int, Meter]:
    """A meter for each stage, by its id. A stage that only sets options shares its input's."""
    meters: dict[int, Meter] = {}
    for stage in pipeline.walk():
        meters.setdefault(id(stage), meters[id(stage.inputs[0])] if stage.options else Meter())
    return meters


def stats_of(pipeline: Stage, meters: dict[int, Meter], waited: float, elapsed: float) -> Stats:
    """What the meters say now."""
    stages = {meters[id(stage)]: stage for stage in pipeline.walk() if not stage.options}
    seconds = {meter: meter.seconds for meter in stages}
    total = sum(seconds.values()) or 1.0
    rows = [
        StageStats(stage.label(), seconds[meter], seconds[meter] / total, meter.held_bytes())
        for meter, stage in stages.items()
    ]
    return Stats(rows, waited, elapsed)
