"""Splits a pipeline between consumers that never talk to one another."""

from headrace.data.splitting.rules import split
from headrace.data.splitting.stages import Share, Steps

__all__ = ["Share", "Steps", "split"]
