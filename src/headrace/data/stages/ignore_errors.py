"""`ignore_errors`: drops what fails, and says so."""

import time
import warnings

from headrace import errors
from headrace.data.engine.chunk import Failure, Item
from headrace.data.engine.feed import Feed, Passing
from headrace.data.engine.stage import Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait

_SECONDS_BETWEEN_WARNINGS = 60


class IgnoreErrors(Stage):
    """Warns once at the end of a pass, and each minute within one, of what it has skipped."""

    name = "ignore_errors"
    traits = Trait.IGNORES_POSITIONS

    def __init__(self, input: Stage, log_each: bool) -> None:
        super().__init__(input.layout, input)
        self._log_each = log_each

    def open(self, context: Context, state: State) -> Cursor:
        return _Cursor(Feed.of(self.inputs[0], context, state), self._log_each)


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
