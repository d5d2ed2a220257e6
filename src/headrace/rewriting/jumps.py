"""Which `return`, `break` or `continue` is under way, where that may differ between elements."""

from __future__ import annotations

from typing import Any, NamedTuple

from headrace import ops
from headrace.graph.tensor import Tensor

NONE, RETURN = 0, 1


def break_of(site: int) -> int:
    """The code of a `break` out of the loop at a site."""
    return 2 * site


def continue_of(site: int) -> int:
    """The code of a `continue` in the loop at a site."""
    return 2 * site + 1


class Jump(NamedTuple):
    """A code, and all that it may be. It is a tensor only if that is more than one."""

    code: Any
    possible: frozenset[int]

    @classmethod
    def certain(cls, code: int) -> Jump:
        """The same jump for every element."""
        return cls(code, frozenset([code]))

    @classmethod
    def among(cls, possible: frozenset[int], code: Any) -> Jump:
        """One of these jumps."""
        return cls(code, possible) if len(possible) > 1 else cls.certain(min(possible))

    @property
    def has_returned(self) -> bool:
        """Whether every element has, so that the variables no longer matter."""
        return self.possible == {RETURN}

    def is_none(self) -> bool | Tensor:
        """Whether the next statement is to run."""
        if NONE in self.possible and len(self.possible) > 1:
            return ops.Equal.apply(self.code, NONE)
        return NONE in self.possible

    def landed(self, code: int) -> Jump:
        """What is still under way once this jump has come to its end."""
        if code not in self.possible:
            return self
        possible = self.possible - {code} | {NONE}
        if len(possible) == 1:
            return NO_JUMP
        return Jump(ops.SelectV2.apply(ops.Equal.apply(self.code, code), NONE, self.code), possible)


NO_JUMP = Jump.certain(NONE)
