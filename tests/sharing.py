"""Runs the shares of several consumers in one process."""

from resuming import outcomes

from headrace.data import Iterator
from headrace.data.splitting import Share, split


def consumers(build, ranks=2, workers=2):
    """The pipeline of each consumer. Each rank builds its own, and so draws its own seeds."""
    stages = [build().stage for _ in range(ranks)]
    return [
        split(stages[rank], Share(rank, ranks, worker, workers))
        for worker in range(workers)
        for rank in range(ranks)
    ]


def run(stage, epoch=0):
    return list(outcomes(Iterator(stage, numpy=True, epoch=epoch)))


def shares(build, *sizes, **named):
    return list(map(run, consumers(build, *sizes, **named)))


def together(parts):
    return sorted((element for part in parts for element in part), key=repr)


def spread(parts):
    return max(map(len, parts)) - min(map(len, parts))
