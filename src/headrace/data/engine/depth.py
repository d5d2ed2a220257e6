"""Room on the stack for pipelines that were built in a loop."""

import sys

MOST_STAGES_IN_A_ROW = 2000

_USUAL_LIMIT = 1000
_FITTING_THE_USUAL_LIMIT = 40
_FRAMES_FOR_EACH_STAGE = 16


def check_depth(depth: int) -> None:
    """Refuse so many stages in a row that they might overflow a thread's own stack."""
    if depth > MOST_STAGES_IN_A_ROW:
        raise ValueError(
            f"a pipeline can have at most {MOST_STAGES_IN_A_ROW} stages in a row; put the loop "
            "that adds them inside one function, or use flat_map"
        )


def make_room(depth: int) -> None:
    """Raise Python's recursion limit as far as so many stages need, each calling the one before."""
    if depth > _FITTING_THE_USUAL_LIMIT:
        needed = _USUAL_LIMIT + _FRAMES_FOR_EACH_STAGE * depth
        sys.setrecursionlimit(max(needed, sys.getrecursionlimit()))
