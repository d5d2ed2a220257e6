"""Learns the layout of what an untraceable function gives, by tracing it with made-up answers."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from headrace.errors import OperatorNotAllowedInGraphError
from headrace.graph.function import Function
from headrace.graph.specs import Layout
from headrace.graph.tensor import Tensor
from headrace.graph.tracing import Attempt, Untraceable, try_trace

_MOST_PROBES = 64
_MOST_ANSWERS = 4096
_NUMBERS = (2, 3, 4, 1)


class _Probe(Attempt):
    """Calls the function as it is written. The first conditions get the `planned` answers."""

    rewrites = False

    def __init__(self, planned: Sequence[bool], number: int) -> None:
        super().__init__()
        self._planned, self._number = planned, number
        self.answers: list[bool] = []
        self.gave_number = False
        self._asked: dict[int, tuple[Tensor, bool]] = {}
        self._visits: Counter[object] = Counter()

    def truth(self, tensor: Tensor, place: Any) -> bool:
        if id(tensor) not in self._asked:
            site, at = (place.f_code, place.f_lasti), len(self.answers)
            self._visits[site] += 1
            # Answers that alternate at each place end any loop.
            answer = self._planned[at] if at < len(self._planned) else self._visits[site] % 2 == 1
            if at > _MOST_ANSWERS:
                self.refuse("it does not end")
            self.answers.append(answer)
            self._asked[id(tensor)] = tensor, answer
        return self._asked[id(tensor)][1]

    def number(self, need: str, place: Any) -> int:
        self.gave_number = True
        return self._number


class Probes(NamedTuple):
    """Traces of some ways through a function."""

    traces: list[Function]
    are_all: bool
    """Whether there is no other way."""

    def layout(self) -> Layout:
        """What fits the results of all the traces."""
        layout = self.traces[0].layout
        for trace in self.traces:
            try:
                layout = layout.joined_with(trace.layout)
            except (TypeError, ValueError) as error:
                # A loop that an answer skipped may leave a Python number of another dtype.
                if self.are_all or isinstance(error, ValueError):
                    raise type(error)(f"both branches must give the same types: {error}") from None
        return layout


def probed(
    body: Callable[[Any], Any], argument: Layout, is_real: Callable[[Exception], bool]
) -> Probes:
    """Trace the ways through `body`, those that differ least from the first before the others.

    An error may come of made-up answers alone. It is raised if it `is_real`, or if all ways fail.
    """
    plans: deque[list[bool]] = deque([[]])
    traces: list[Function] = []
    failures: list[BaseException] = []
    gave_number = False
    for count in range(_MOST_PROBES):
        if not plans and (count >= len(_NUMBERS) or not gave_number):
            break
        planned = plans.popleft() if plans else []
        probe = _Probe(planned, _NUMBERS[count % len(_NUMBERS)])
        try:
            traces.append(try_trace(body, argument, probe))
        except (Exception, Untraceable) as error:
            if isinstance(error, Exception) and is_real(error):
                raise
            failures.append(error)
        gave_number |= probe.gave_number
        answers = probe.answers[:_MOST_PROBES]
        plans += [[*answers[:at], not answers[at]] for at in range(len(planned), len(answers))]
    are_all = not plans and not gave_number
    if failures and (are_all or not traces):
        raise _explained(failures[0])
    return Probes(traces, are_all)


def _explained(failure: BaseException) -> BaseException:
    if isinstance(failure, Untraceable):
        return OperatorNotAllowedInGraphError(f"the function cannot be traced: {failure}")
    if isinstance(failure, AssertionError):
        refusal = "Python's assert cannot check a symbolic tensor: use debugging.Assert"
        error = OperatorNotAllowedInGraphError(refusal)
        error.__cause__ = failure
        return error
    return failure
