"""Saved states of iterators, and what tells whether one belongs to a pipeline and its files."""

from headrace.data.checkpoint.states import Checkpoints, Place

__all__ = ["Checkpoints", "Place"]
