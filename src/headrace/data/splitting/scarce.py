"""The stages for an input of which one consumer's share may hold little or nothing."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

from headrace.data.engine.chunk import Item
from headrace.data.engine.feed import Feed, Merging, Passing
from headrace.data.engine.stage import INFINITE, Context, Cursor, Stage, State
from headrace.data.splitting.shares import Share
from headrace.graph.randomness import mix


class Rounds(Stage):
    """`repeat()` of a consumer's share, which must not end just because that share is empty.

    With `share_after`, each round takes the share of the next consumer, so that in time each
    consumer meets every element. Without it, one whose own share is empty repeats the whole.
    """

    name = "repeat"

    def __init__(
        self, own: Stage, whole: Stage, share: Share, share_after: Callable[[int], Stage] | None
    ) -> None:
        super().__init__(own.layout, own)
        self.whole, self.share, self.share_after = whole, share, share_after

    def cardinality(self) -> int:
        return INFINITE

    def settings(self) -> dict[str, Any]:
        return {"count": -1, "rotating": self.share_after is not None}

    def open(self, context: Context, state: State) -> Cursor:
        return Merging(partial(_Rounds, self, context), context, state, self)


class _Rounds(Passing):
    def __init__(self, stage: Rounds, context: Context, state: State) -> None:
        self._stage, self._context = stage, context
        self._round: int = state["round"] if state else 0
        self._idle: int = state["idle"] if state else 1
        """How many rounds in a row, this one included, have given nothing."""
        self._borrows: bool = state["borrows"] if state else False
        super().__init__(self._feed(state and state["input"]))

    def _feed(self, position: State) -> Feed:
        stage = self._stage
        source = stage.whole if self._borrows else stage.inputs[0]
        if stage.share_after and self._round % stage.share.consumers:
            source = stage.share_after(self._round)
        context = self._context._replace(epoch=mix(self._context.epoch, self._round))
        return Feed.of(source, context, position)

    def next(self, limit: int) -> Item | None:
        rotates = self._stage.share_after is not None
        while (item := self.input.take(limit)) is None:
            if self._idle >= (self._stage.share.consumers if rotates else 2):
                return None
            self._borrows |= bool(self._idle) and not rotates
            self._round, self._idle = self._round + 1, self._idle + 1
            self.input = self._feed(None)
        self._idle = 0
        return item

    def state(self) -> State:
        counts = {"round": self._round, "idle": self._idle, "borrows": self._borrows}
        return {"input": self.input.position(), **counts}


class Watched(Stage):
    """A share of one input of a mixture. It warns if that turns out to be empty."""

    name = "watched"

    def __init__(self, input: Stage, share: Share) -> None:
        super().__init__(input.layout, input)
        self._share = share

    def open(self, context: Context, state: State) -> Cursor:
        return _Watching(Feed.of(self.inputs[0], context, state), self._share, state is None)


class _Watching(Passing):
    def __init__(self, feed: Feed, share: Share, at_start: bool) -> None:
        super().__init__(feed)
        self._share, self._empty = share, at_start

    def next(self, limit: int) -> Item | None:
        item = self.input.take(limit)
        if item is None and self._empty:
            warnings.warn(
                f"the filter in an input of a mixture leaves nothing for {self._share}, so its "
                "elements do not come in the given proportions. Put repeat() on that input, or "
                "write the records to the files in random order",
                stacklevel=1,
            )
        self._empty = False
        return item
