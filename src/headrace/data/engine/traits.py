"""What a stage says about itself, so that nothing else has to know its class."""

import enum


class Trait(enum.Flag):
    """A stage with none of these is safe: a split runs it whole and deals out its elements."""

    NONE = 0

    IGNORES_POSITIONS = enum.auto()
    """Run on a share of its inputs, it gives a fair share of its elements, as `filter` does."""
    KEEPS_POSITIONS = enum.auto()
    """Its n-th element depends on the n-th of each input alone, as in `zip`."""
    ONE_TO_ONE = IGNORES_POSITIONS | KEEPS_POSITIONS
    """It makes one element of each, wherever that stands, as `map` does."""
    IGNORES_VALUES = enum.auto()
    """It picks elements by position alone, so that a `map` before it may come after it."""
    KEEPS_ELEMENTS = enum.auto()
    """It only reorders, repeats or holds elements: it drops and changes none."""
    MULTIPLIES = enum.auto()
    """It gives many elements for each, so that a short input is better split after it."""
    REPEATS = enum.auto()
    """It makes pass after pass over its input."""
    HOLDS = enum.auto()
    """It gives its first pass again in later ones."""
    FILTERS = enum.auto()
    """It drops elements by their values, so that even shares of its input may give uneven ones."""
    MIXES = enum.auto()
    """It draws from its inputs by weight, so that each consumer needs some of every input."""
    ENDS_EARLY = enum.auto()
    """It may leave most of its input unread, as `take` does."""
    INDIVISIBLE = enum.auto()
    """It opens a dataset that was part of an element, which a split must not take apart."""
    CHECKS_TOTAL = enum.auto()
    """It only checks how many elements pass. With IGNORES_POSITIONS, a split checks at once."""
    ONLY_TUNES = enum.auto()
    """It decides how the pipeline runs, and nothing else. A saved state leaves it out."""

    READS_FILES = enum.auto()
    """Its input names files, and it gives their records."""
    SHARDS = enum.auto()
    """It is the user's own split between processes."""
    CALLS_BACK = enum.auto()
    """It runs the user's Python code, or an op with state."""
    OUTSIDE_SOURCE = enum.auto()
    """Its elements come from the user's code, which may give each process others."""
    SHUFFLES_UNSEEDED = enum.auto()
    """It reorders elements, and the user gave it no seed."""
    SAME_IN_EACH_PASS = enum.auto()
    """It has a seed, but does not draw anew for each epoch."""
    FIXED_BY_CHANCE = enum.auto()
    """Its order is drawn once, without a seed, so that it differs between processes."""


TUNING = Trait.ONE_TO_ONE | Trait.KEEPS_ELEMENTS | Trait.ONLY_TUNES
"""The traits of a stage that gives its input as it is."""
