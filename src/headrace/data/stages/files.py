"""The records of files: TFRecord, lines of text, or of a fixed length."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from headrace import errors, records
from headrace.data.engine import origins
from headrace.data.engine.chunk import MOST_ELEMENTS, Chunk, Deferred, Failure, Item
from headrace.data.engine.feed import Feed, Passing
from headrace.data.engine.sizing import ChunkSizer
from headrace.data.engine.stage import Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.graph.specs import Layout, TensorSpec
from headrace.graph.tensor import Tensor
from headrace.records.upcoming import MOST_FILES_AHEAD
from headrace.values import dtypes
from headrace.values.columns import Stacked

RECORD = TensorSpec([], dtypes.string)

_MOST_FILES_AHEAD = 7
_LEAST_RECORDS_IN_A_RANGE = 4


class Files(Stage):
    """The records of each file that the input names. After an error it reads on."""

    traits = Trait.IGNORES_POSITIONS | Trait.READS_FILES

    def __init__(
        self, name: str, names: Stage, make_format: Callable[..., records.Format], **options: Any
    ) -> None:
        spec = names.layout.structure
        if not isinstance(spec, TensorSpec) or not RECORD.is_compatible_with(spec):
            raise TypeError(f"file names must be scalar strings, but they are {spec}")
        super().__init__(Layout(RECORD), names)
        self.name = name
        self._make_format = make_format
        given = {key: value for key, value in options.items() if value is not None}
        self._options = {key: self.parameter(value) for key, value in given.items()}
        if all(tensor.is_eager for tensor in self._options.values()):
            self.format(lambda tensor: tensor.known)

    def format(self, value_of: Callable[[Tensor], Any]) -> records.Format:
        """The format, given the values of the parameters."""
        options = {key: value_of(tensor).item() for key, tensor in self._options.items()}
        return self._make_format(**options)

    def settings(self) -> dict[str, Any]:
        return self._options

    def open(self, context: Context, state: State) -> Cursor:
        return _Cursor(self, context, state)


class _Opened(NamedTuple):
    """A file, or why it could not be opened, and the place of its name in the input.

    A file that is not open yet, or could not be opened early, is there by its path.
    """

    file: records.RecordFile | Failure | str
    source: State


class _Cursor(Passing):
    """Starts on the next files early where that pays, so that several are read at once."""

    def __init__(self, stage: Files, context: Context, state: State) -> None:
        self._format = stage.format(context.value)
        super().__init__(Feed.of(stage.inputs[0], context, state and state["names"]))
        self._context = context
        self._files_ahead = 0 if stage.on_demand else min(context.lookahead // 2, _MOST_FILES_AHEAD)
        self._names_ahead = 0 if stage.on_demand else MOST_FILES_AHEAD
        self._open: deque[_Opened] = deque()
        self._sizer = ChunkSizer(context, stage)
        self._upcoming = records.Upcoming(context.workers)
        self._started = self._slow = False
        if state and state["file"] is not None:
            if self._take_name():
                self._open[0] = self._opened(self._open[0], records.Position(*state["position"]))
        elif self._names_ahead and self._upcoming.has_room:
            self._expect_next()

    def next(self, limit: int) -> Item | None:
        while self._open or self._take_name():
            self._open[0] = self._opened(self._open[0])
            file = self._open[0].file
            assert not isinstance(file, str)
            if isinstance(file, Failure):
                self._open.popleft()
                return file
            try:
                if item := self._read(file, limit):
                    return item
            except errors.OpError as error:
                return Failure(error)
            file.close()
            self._open.popleft()
            self._started = False
        return None

    def _read(self, file: records.RecordFile, limit: int) -> Item | None:
        if not self._started:
            self._started, self._id = True, origins.file_id(file.path)
            self._read_ahead(file)
            self._slow = self._context.workers.count > 1 and file.slow
        while self._upcoming.has_room and len(self._open) <= self._names_ahead:
            if not self._expect_next():
                break
        # A chunk larger than what a slow file reads ahead would leave the workers idle.
        count, size = self._sizer.count(limit, obliging=not self._slow), self._context.chunk_bytes
        if self._sizer.element_bytes:
            # Some room for records that are longer than the last ones.
            size = int(count * self._sizer.element_bytes * (1 + min(count**-0.5, 0.06))) + 1
        start = file.position
        item: Item | None
        if later := file.read_later(count, size):
            item = Deferred(partial(_read_now, later, self._id))
        else:
            if self._frame_ahead(limit):
                count, size = limit, 2 * self._context.chunk_bytes
            else:
                file.top_up(count, size)
            block = file.read(count, size)
            item = block and _chunk_of(block, self._id)
        if item:
            end = file.position
            self._sizer.note(end.number - start.number, end.offset - start.offset)
        return item

    def _read_ahead(self, current: records.RecordFile) -> None:
        context = self._context
        if context.workers.count == 1 or not current.slow:
            return
        current.read_ahead(min(context.chunk_bytes, context.read_ahead_bytes))
        for early in self._next_files():
            # An error here comes again, in its place, when the file is read.
            with suppress(errors.OpError):
                early.read_ahead(context.read_ahead_bytes // (2 * self._files_ahead))

    def _frame_ahead(self, limit: int) -> bool:
        """Keep the workers reading plain local files, and say whether they read the present one."""
        context, sizer, current = self._context, self._sizer, self._open[0].file
        if context.workers.waiter_works or not isinstance(current, records.RecordFile):
            return False
        # A range is to make one chunk, though its records be shorter than the last ones.
        record_bytes = int(sizer.element_bytes)
        size = min(record_bytes * limit * 7 // 8, context.chunk_bytes)
        size = max(size, min(record_bytes * MOST_ELEMENTS // 2, context.chunk_bytes // 4))
        if size <= _LEAST_RECORDS_IN_A_RANGE * record_bytes:
            return False
        # A pass that ends early must not have read much more than it has used.
        size = min(size, max(sizer.total_bytes, context.chunk_bytes // 8))
        room = min(context.read_ahead_bytes, 4 * sizer.total_bytes) // size
        room = max(min(room, context.lookahead // 3 + 1), 1)
        for file in chain([current], self._next_files()):
            try:
                taken = file.frame_ahead(size, record_bytes, room)
            except errors.OpError:
                taken = None
            if taken is None:
                return file is not current
            if (room := room - taken) <= 0:
                break
        return True

    def _next_files(self) -> Iterator[records.RecordFile]:
        """Opens the files after the present one. One that fails is tried again in its turn."""
        for at in range(1, self._files_ahead + 1):
            if at == len(self._open) and not self._take_name():
                return
            early = self._opened(self._open[at])
            if not isinstance(early.file, records.RecordFile):
                return
            self._open[at] = early
            yield early.file

    def _take_name(self) -> bool:
        source, name = self.input.position(), self.input.take(1)
        if name is not None:
            path = os.fsdecode(name.at(0)[0].item()) if isinstance(name, Chunk) else name
            self._open.append(_Opened(path, source))
        return name is not None

    def _expect_next(self) -> bool:
        taken = self._take_name()
        if taken and isinstance(path := self._open[-1].file, str):
            self._upcoming.add(path)
        return taken

    def _opened(self, entry: _Opened, start: records.Position = records.START) -> _Opened:
        path, source = entry
        if not isinstance(path, str):
            return entry
        try:
            file = self._format.open(path, start, None, self._context.workers)
        except errors.OpError as error:
            return _Opened(Failure(error), source)
        if file.is_pipe:
            self._context.unrepeatable.add(f"{path} is a pipe")
        return _Opened(file, source)

    def held_bytes(self) -> int:
        files = [file for file, _ in list(self._open) if isinstance(file, records.RecordFile)]
        return sum(file.held_bytes() for file in files)

    def state(self) -> State:
        file, source = self._open[0] if self._open else (None, self.input.position())
        if not isinstance(file, records.RecordFile):
            return {"names": source, "file": None}
        return {"names": source, "file": file.path, "position": list(file.position)}

    def close(self) -> None:
        for file, _ in self._open:
            if isinstance(file, records.RecordFile):
                file.close()
        self._upcoming.close()
        super().close()


def _chunk_of(block: records.Block, file_id: int) -> Chunk:
    places = origins.Consecutive(file_id, block.first_number, block.offsets)
    return Chunk([Stacked(block.records)], places)


def _read_now(read: Callable[[], records.Block], file_id: int) -> list[Item]:
    try:
        return [_chunk_of(read(), file_id)]
    except errors.OpError as error:
        return [Failure(error)]
