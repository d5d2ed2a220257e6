"""Splits a pipeline between consumers that never talk to one another."""

from headrace.data.splitting.allotment import Dealer
from headrace.data.splitting.pipelines import split, split_in_runs
from headrace.data.splitting.rules import UnsplittableError
from headrace.data.splitting.shares import Share
from headrace.data.splitting.stages import Steps
from headrace.data.splitting.version_1 import FirstDealer

__all__ = [
    "Dealer",
    "FirstDealer",
    "Share",
    "Steps",
    "UnsplittableError",
    "split",
    "split_in_runs",
]
