"""All that rewritten code calls. It reaches this module through a free variable."""

from headrace.rewriting.calls import converted, is_rewriting
from headrace.rewriting.conditions import (
    both,
    choice,
    either,
    membership,
    negation,
    opposite,
    truth,
)
from headrace.rewriting.frames import Frame
from headrace.rewriting.plain_values import plain, same

__all__ = [
    "Frame",
    "both",
    "choice",
    "converted",
    "either",
    "is_rewriting",
    "membership",
    "negation",
    "opposite",
    "plain",
    "same",
    "truth",
]
