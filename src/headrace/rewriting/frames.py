"""What one call of a rewritten function asks before each of its blocks."""

from __future__ import annotations

import sys
from collections.abc import Generator, Iterable, Iterator
from typing import Any

from headrace.graph.tensor import Tensor
from headrace.graph.tracing import current_attempt
from headrace.rewriting import jumps, watching
from headrace.rewriting.blocks import CATCHES
from headrace.rewriting.branching import Branching, Exits
from headrace.rewriting.jumps import NO_JUMP, Jump
from headrace.rewriting.looping import Looping, Round
from headrace.rewriting.places import Box, Place, variables_in
from headrace.rewriting.plain_values import noted
from headrace.rewriting.steps import Steps, steps_through

_MOST_GUARDED_ROUNDS = 512


class Frame:
    """Follows the branches and loops of one call. A `site` is the number of a statement.

    Where no tensor has a say, all is as in Python. Under a tensor's condition a jump cannot be
    made, so it is noted, and each later block `proceeds` only for the elements that did not jump.
    A `mention` is a function that reads the variables which a statement assigns.
    """

    def __init__(self, outer_mention: Any) -> None:
        self._caller: Any = sys._getframe(1)
        self._jump, self._result = Box("the jump", NO_JUMP), Box("what they return")
        self._exits = Exits(self._jump, self._result)
        self._condition = Box("the condition of a loop")
        self._open: list[tuple[int, Branching | Looping]] = []
        self._truths: dict[int, bool] = {}
        self._depths: dict[int, int] = {}
        """For each loop: how many branches and loops were open when it began."""
        for place in variables_in(outer_mention):
            watching.note_write(place)

    def __enter__(self) -> Frame:
        return self

    def __exit__(self, *_: Any) -> None:
        self._caller = None
        while self._open:
            self._open.pop()[1].abandon()

    def enter(self, site: int, condition: bool | Tensor, mention: Any) -> bool:
        """Whether to run the first branch of an `if`."""
        return self._branch(site, condition, mention, converts=True)

    def otherwise(self, site: int) -> bool:
        """Whether to run the second."""
        branching = self._innermost(site)
        if branching is not None:
            branching.switch()
        return branching is not None or not self._truths.get(site, True)

    def proceeds(self, site: int, mention: Any, *places: Place) -> bool:
        """Whether to run statements that come after a possible jump."""
        runs = self._branch(site, self._jump.get().is_none(), mention, *places, converts=False)
        if runs:
            self._jump.set(NO_JUMP)
        return runs

    def join(self, site: int) -> None:
        """End what `enter` or `proceeds` began."""
        branching = self._innermost(site)
        if branching is not None:
            self._open.pop()
            branching.join()

    def _branch(
        self, site: int, condition: bool | Tensor, mention: Any, *places: Place, converts: bool
    ) -> bool:
        self._check_closed(site)
        if not isinstance(condition, Tensor):
            self._truths[site] = condition
            return condition
        assigned = [*variables_in(mention), *places]
        self._open.append(
            (site, Branching(condition, assigned, self._exits, self._caller, converts))
        )
        return True

    def _innermost(self, site: int) -> Any:
        if self._open and self._open[-1][0] == site:
            return self._open[-1][1]
        return self._check_closed(site)

    def _check_closed(self, site: int) -> None:
        if any(opened == site for opened, _ in self._open):
            current_attempt().refuse(CATCHES)

    def returns(self, value: Any) -> bool:
        """Whether Python can make this `return`. If not, it is noted."""
        self._result.set(value)
        return self._jumps(jumps.RETURN, 0)

    def outcome(self) -> Any:
        """What the function returns."""
        self._check_depth(0)
        return self._result.get()

    def breaks(self, site: int) -> bool:
        """Whether Python can make this `break`. If not, it is noted."""
        return self._jumps(jumps.break_of(site), self._depths[site])

    def continues(self, site: int) -> bool:
        """Whether Python can make this `continue`. If not, it is noted."""
        return self._jumps(jumps.continue_of(site), self._depths[site])

    def _jumps(self, code: int, depth: int) -> bool:
        if len(self._open) > depth:
            self._jump.set(Jump.certain(code))
        return len(self._open) == depth

    def _check_depth(self, depth: int) -> None:
        if len(self._open) != depth:
            self._check_closed(self._open[-1][0])

    def end_loop(self, site: int) -> None:
        """Go on after a loop, also with the elements that broke out of it."""
        self._land(jumps.break_of(site))

    def _land(self, code: int) -> None:
        self._jump.set(self._jump.get().landed(code))

    def items(self, site: int, iterable: Iterable[Any], mention: Any) -> Iterator[Any]:
        """What a `for` is to go through."""
        self._depths[site] = len(self._open)
        steps = steps_through(iterable)
        if steps is None:
            if (items := iter(iterable)) is iterable:
                watching.note_loop(items)
            return self._python_items(site, items, mention)
        return self._traced_items(site, iterable, steps, mention)

    def _python_items(self, site: int, items: Iterator[Any], mention: Any) -> Iterator[Any]:
        guarded = 0
        for item in items:
            guarded += len(self._jump.get().possible) > 1
            if guarded > _MOST_GUARDED_ROUNDS:
                current_attempt().refuse("a tensor decides when to leave a long Python loop")
            self.proceeds(site, mention)
            yield item
            self._land(jumps.continue_of(site))
            self.join(site)
            if jumps.NONE not in self._jump.get().possible:
                return

    def _traced_items(self, site: int, iterable: Any, steps: Steps, mention: Any) -> Iterator[Any]:
        position = Box("the position of a loop", steps.start)

        def one_round() -> Generator[Any, None, Any]:
            yield noted(steps.item(position.get()), iterable)
            self._land(jumps.continue_of(site))
            self._condition.set(False)
            if self.proceeds(-site, _nothing, position, self._condition):
                position.set(steps.following(position.get()))
                self._condition.set(steps.has_item(position.get()))
            self.join(-site)
            return self._condition.get()

        assigned = [*variables_in(mention), position]
        return self._loop(site, steps.has_item(steps.start), one_round, assigned, endless=False)

    def turns(self, site: int, mention: Any, endless: bool) -> Iterator[bool]:
        """For a `while`: True where its condition is to be `tested`, and False for its body."""
        self._depths[site] = len(self._open)

        def test() -> Generator[bool, None, Any]:
            self._condition.set(False)
            if self.proceeds(-site, mention, self._condition):
                yield True
            self.join(-site)
            return self._condition.get()

        def one_round() -> Generator[bool, None, Any]:
            yield False
            self._land(jumps.continue_of(site))
            return (yield from test())

        condition = yield from test()
        while condition is True:
            condition = yield from one_round()
        if condition is not False:
            yield from self._loop(site, condition, one_round, variables_in(mention), endless)

    def tested(self, condition: bool | Tensor) -> None:
        """Take the condition of a `while`."""
        self._condition.set(condition)

    def _loop(
        self, site: int, condition: Tensor, one_round: Round, assigned: list[Place], endless: bool
    ) -> Iterator[Any]:
        looping = Looping(assigned, self._exits, self._caller)

        def in_body() -> Generator[Any, None, Any]:
            self._open.append((site, looping))
            condition = yield from one_round()
            self._check_depth(self._depths[site] + 1)
            self._open.pop()
            return condition

        return looping.traced(condition, in_body, endless)

    def items_of(self, owner: Any) -> Any:
        """What to assign an item through."""
        return watching.WatchedItems(owner, self._caller)

    def attributes_of(self, owner: Any) -> Any:
        """What to assign an attribute through."""
        return watching.WatchedAttributes(owner, self._caller)

    def augments(self, value: Any) -> None:
        """Take note of a variable's value, to which an operator such as `+=` is applied next."""
        watching.note_operand(value, self._caller)


def _nothing() -> None:
    pass
