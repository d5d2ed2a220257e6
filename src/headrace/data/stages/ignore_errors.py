"""`ignore_errors`: drops what fails, up to a limit, and says so."""

import time
import warnings
from typing import Any, NamedTuple

from headrace import errors
from headrace.data.engine.chunk import Failure, Item
from headrace.data.engine.feed import Feed, Passing
from headrace.data.engine.stage import Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait

_SECONDS_BETWEEN_WARNINGS = 60
# Before the end of a pass, a share is of at least this many, or one early error would pass it.
_LEAST_SAMPLE = 1000


class Allowance(NamedTuple):
    """How many elements one pass may lose. None is no limit."""

    max_errors: int | None = None
    max_share: float | None = None

    def passed(self, skipped: int, among: int) -> str | None:
        """The limit that so many skipped elements pass, in words."""
        if self.max_errors is not None and skipped > self.max_errors:
            return f"max_errors={self.max_errors}"
        if self.max_share is not None and skipped / max(among, 1) > self.max_share:
            return f"max_share={self.max_share}"
        return None


class IgnoreErrors(Stage):
    """Warns once at the end of a pass, and each minute within one, of what it has skipped."""

    name = "ignore_errors"
    traits = Trait.IGNORES_POSITIONS

    def __init__(self, input: Stage, log_each: bool, allowance: Allowance) -> None:
        if (most := allowance.max_errors) is not None and not (most == 0 or most >= 1):
            raise ValueError(f"max_errors must be at least 0, and a count, not {most}")
        if allowance.max_share is not None and not 0 <= allowance.max_share <= 1:
            raise ValueError(f"max_share must be between 0 and 1, not {allowance.max_share}")
        super().__init__(input.layout, input)
        self.log_each = log_each
        self.allowance = allowance

    def settings(self) -> dict[str, Any]:
        return {
            name: limit for name, limit in self.allowance._asdict().items() if limit is not None
        }

    def open(self, context: Context, state: State) -> Cursor:
        if self.settings():
            return _Limited(self, context, state)
        return _Cursor(Feed.of(self.inputs[0], context, state), self.log_each)


class _Cursor(Passing):
    def __init__(self, feed: Feed, log_each: bool) -> None:
        super().__init__(feed)
        self._log_each = log_each
        self._errors = self._lost = self._bytes = 0
        self._first = ""
        self._since = 0.0

    def next(self, limit: int) -> Item | None:
        while isinstance(item := self.input.take(limit), Failure):
            self._note(item)
            self._warn_if_due()
        if item is None:
            self._warn()
        self._warn_if_due()
        return item

    def _note(self, failure: Failure) -> None:
        if not self._errors:
            self._first, self._since = str(failure.error), time.monotonic()
        self._errors += 1
        self._lost += failure.lost
        self._bytes += getattr(failure.error, "skipped_bytes", 0) or 0
        if self._log_each:
            import logging

            logging.getLogger("headrace").warning("ignore_errors skipped: %s", failure.error)

    def _warn_if_due(self) -> None:
        if self._errors and time.monotonic() - self._since > _SECONDS_BETWEEN_WARNINGS:
            self._warn()

    def _warn(self) -> None:
        if not self._errors:
            return
        text = f"ignore_errors skipped {self._errors} bad element{'s' * (self._errors > 1)}"
        if self._bytes:
            text += f" ({self._bytes} bytes of files)"
        if self._lost:
            text += f" and {self._lost} more that were in the same batches"
        self._errors = self._lost = self._bytes = 0
        warnings.warn(f"{text}. The first: {self._first}", errors.DataLossWarning, stacklevel=1)

    def close(self) -> None:
        super().close()
        self._warn()


class _Limited(_Cursor):
    """Gives an error for each element that would take it past its allowance."""

    def __init__(self, stage: IgnoreErrors, context: Context, state: State) -> None:
        feed = Feed.of(stage.inputs[0], context, state and state["input"])
        super().__init__(feed, stage.log_each)
        self._allowance = stage.allowance
        counts: list[int] = state["counts"] if state else [0, 0, 0]
        self._kept, self._skipped, self._refusals = counts

    def next(self, limit: int) -> Item | None:
        while isinstance(item := self.input.take(limit), Failure):
            self._skipped += 1 + item.lost
            if refusal := self._refusal(_LEAST_SAMPLE, f" The last: {item.error}"):
                return refusal
            self._note(item)
            self._warn_if_due()
        if item is None:
            self._warn()
            return None if self._refusals else self._refusal(0, "")
        self._kept += item.count
        self._warn_if_due()
        return item

    def _refusal(self, least_sample: int, detail: str) -> Failure | None:
        seen = self._kept + self._skipped
        if not (limit := self._allowance.passed(self._skipped, max(seen, least_sample))):
            return None
        self._refusals += 1
        text = f"{self._skipped} of {seen} elements failed, which passes {limit} of ignore_errors."
        return Failure(errors.DataLossError(text + detail))

    def state(self) -> State:
        return {
            "input": self.input.position(),
            "counts": [self._kept, self._skipped, self._refusals],
        }
