"""Reads files of records that all have one length."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from headrace import errors, limits
from headrace.records.record_file import MAX_RUN, Block, Position, RecordFile, placed
from headrace.records.runs import Run
from headrace.records.sources import BrokenStreamError, LocalFile, over_limit
from headrace.values.strings import Strings
from headrace.values.workers import Workers

if TYPE_CHECKING:
    from headrace.records.formats import FixedFormat


class FixedFile(RecordFile):
    """An open file of fixed-length records."""

    def __init__(
        self,
        path: str,
        layout: FixedFormat,
        start: Position,
        stop: int | None,
        workers: Workers | None,
    ) -> None:
        first = Position(max(start.offset, layout.header_bytes), start.number)
        super().__init__(path, layout.compression, first, stop, workers)
        self._layout = layout

    def read_later(self, max_records: int, max_bytes: int) -> Callable[[], Block] | None:
        layout, start = self._layout, self.position
        if self._compression or not isinstance(self._stored, LocalFile) or self._run is not None:
            return None
        count = min(
            max_records,
            max(1, max_bytes // layout.step),
            layout.records_in(self._stored.size - start.offset),
            -((start.offset - self._stop) // layout.step),
        )
        if count <= 0 or layout.record_bytes > limits.max_record_bytes:
            return None
        source = self._stored.twin()
        self._offset += count * layout.step
        self._number += count

        def read() -> Block:
            size = (count - 1) * layout.step + layout.record_bytes
            try:
                data = source.read(start.offset, size)
            except BrokenStreamError as error:
                raise placed(errors.DataLossError, source.name, start, str(error), size) from None
            run = _evenly(layout, data, count, start.offset)
            return Block(Strings(data, run.starts, run.lengths), run.bounds[:-1], start.number)

        return read

    def _frame(self, want: int) -> Run | None:
        layout, window = self._layout, self._window
        need = layout.record_bytes + layout.footer_bytes
        if layout.record_bytes > limits.max_record_bytes and len(
            window.load(self._offset, 1, want)
        ):
            cause = over_limit(f"a record of {layout.record_bytes} bytes")
            raise self._give_up(errors.ResourceExhaustedError, cause)
        data = window.load(self._offset, need, need + (want - 1) // layout.step * layout.step)
        if count := min(layout.records_in(len(data)), MAX_RUN):
            return _evenly(layout, data, count, self._offset)
        self._check_leftover()
        return None

    def _check_leftover(self) -> None:
        layout, size = self._layout, self._window.source.size or 0
        plain_dataset = layout.leftover_is_invalid and not self._compression
        kind = errors.InvalidArgumentError if plain_dataset else errors.DataLossError
        around = f"a header of {layout.header_bytes} and a footer of {layout.footer_bytes} bytes"
        body = size - layout.header_bytes - layout.footer_bytes
        if body < 0 or self._window.failure is not None:
            raise self._cut_short(f"the file has {size} bytes, too few for {around}", kind)
        if size - layout.footer_bytes != self._offset and not layout.hop_bytes:
            cause = (
                f"the file's {size} bytes, less {around}, leave {body % layout.record_bytes} over "
                f"after {body // layout.record_bytes} records of {layout.record_bytes} bytes"
            )
            raise self._cut_short(cause, kind)


def _evenly(layout: FixedFormat, data: np.ndarray, count: int, offset: int) -> Run:
    bounds = np.arange(0, (count + 1) * layout.step, layout.step, dtype=np.int64)
    return Run(data, bounds[:-1], np.full(count, layout.record_bytes, np.int64), bounds + offset)
