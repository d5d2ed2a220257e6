"""Parses Examples and SequenceExamples into one column for each feature.

The first pass checks every record, fills the columns of fixed size, and counts the values of the
others. Once those have been allocated, a second pass fills them.
"""

cimport cython
cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy, memset

from ._example_requests cimport FIXED, RAGGED_STEPS, ROWS, STEPS, Request, Requests
from ._repeated cimport Sink, counting_sink
from .example_scan cimport (
    ABSENT, FINE, MALFORMED, MISSING, PRESENT, UNLISTED, WRONG_COUNT, WRONG_KIND, Outcome, Scan,
    Target, scan_record,
)
from .features cimport (
    BYTES, FLOAT, NO_KIND, Entry, Steps, all_steps_read, next_step, read_entry_feature,
    read_feature, steps_of,
)
from .spans cimport WORTH_DROPPING_GIL, check_spans, prefetch_if_apart
from .wire cimport Span, size_of, span_of

cnp.import_array()

cdef struct Lists:  # the column of a feature that is not FIXED
    Span* entries  # for each record
    int64_t* splits
    int64_t* step_splits
    int64_t value_count

CAUSES = {
    MALFORMED: "malformed", UNLISTED: "unlisted", MISSING: "missing", WRONG_KIND: "kind",
    WRONG_COUNT: "count",
}


class Fault(Exception):
    """Holds the cause, row, request (or -1), step (or -1), kind and count found, and a name."""


cdef inline int item_size(int kind) noexcept nogil:
    return 4 if kind == FLOAT else 8


cdef inline void* data_of(array):
    return cnp.PyArray_DATA(<cnp.ndarray>array)


@cython.final
cdef class Run:
    """The outputs and working memory of one call to `parse`."""

    cdef Requests requests
    cdef Scan scan
    cdef Span buffer
    cdef cnp.npy_intp rows
    cdef Lists* lists
    cdef const char** defaults
    cdef uint8_t* states
    cdef list values, splits, step_splits, kept
    cdef object present
    cdef bint kindless_is_missing
    # The Feature that was read last, and what is wrong with it.
    cdef Outcome outcome
    cdef Entry entry
    cdef int32_t number
    cdef int kind
    cdef int64_t step, found

    def __cinit__(self, Requests requests, cnp.npy_intp rows):
        cdef int32_t count = requests.count
        cdef cnp.npy_intp[2] shape = [rows, count]
        self.requests, self.rows, self.kept = requests, rows, []
        self.values, self.splits, self.step_splits = [None] * count, [None] * count, [None] * count
        self.present = cnp.PyArray_ZEROS(2, shape, cnp.NPY_BOOL, 0)
        self.states = <uint8_t*>data_of(self.present)
        self.lists = <Lists*>self.scratch(count * sizeof(Lists))
        self.defaults = <const char**>self.scratch(count * sizeof(char*))
        self.scan.targets = <Target*>self.scratch(count * sizeof(Target))
        self.scan.waiting = <int32_t*>self.scratch(count * sizeof(int32_t))
        self.scan.table, self.scan.exhaustive = requests.tables[0], requests.exhaustive

    cdef void* scratch(self, cnp.npy_intp size) except NULL:
        array = cnp.PyArray_ZEROS(1, &size, cnp.NPY_UINT8, 0)
        self.kept.append(array)
        return data_of(array)

    cdef int64_t* new_splits(self, list outputs, int32_t number, cnp.npy_intp rows) except NULL:
        rows += 1
        outputs[number] = cnp.PyArray_ZEROS(1, &rows, cnp.NPY_INT64, 0)
        return <int64_t*>data_of(outputs[number])

    cdef allocate(self, int32_t number, cnp.npy_intp rows):
        cdef Request request = self.requests.items[number]
        cdef Target* target = &self.scan.targets[number]
        cdef int dtype = cnp.NPY_FLOAT32 if request.kind == FLOAT else cnp.NPY_INT64
        request.shape[0] = rows
        values = cnp.PyArray_EMPTY(request.rank, <cnp.npy_intp*>request.shape, dtype, 0)
        target.values = <char*>data_of(values)
        if request.kind == BYTES:
            lengths = cnp.PyArray_ZEROS(request.rank, <cnp.npy_intp*>request.shape, dtype, 0)
            target.lengths = <int64_t*>data_of(lengths)
            values = values, lengths
        self.values[number] = values

    cdef prepare(self, Span buffer, list defaults):
        cdef Request* request
        cdef int32_t number
        if len(defaults) != self.requests.count:
            raise ValueError("there must be a default, or None, for each request")
        self.buffer, self.scan.buffer, self.scan.buffer_end = buffer, buffer.at, buffer.end
        for number in range(self.requests.count):
            request = &self.requests.items[number]
            if request.layout != FIXED:
                self.lists[number].entries = <Span*>self.scratch(self.rows * sizeof(Span))
                self.lists[number].splits = self.new_splits(self.splits, number, self.rows)
                continue
            self.allocate(number, self.rows)
            self.scan.targets[number].scalar_kind = request.kind if request.size == 1 else NO_KIND
            if defaults[number] is not None and request.kind != BYTES:
                default = cnp.PyArray_FROM_OTF(
                    defaults[number], cnp.PyArray_TYPE(self.values[number]), cnp.NPY_ARRAY_IN_ARRAY
                )
                if cnp.PyArray_SIZE(default) != request.size:
                    raise ValueError(f"default {number} does not have the size of its feature")
                self.kept.append(default)
                self.defaults[number] = <const char*>data_of(default)

    cdef inline Sink sink(self, int32_t number, int64_t start, int64_t stop) noexcept nogil:
        cdef Target* target = &self.scan.targets[number]
        cdef int kind = self.requests.items[number].kind
        cdef Sink sink = counting_sink(self.buffer)
        if start < stop:
            sink.room, sink.values = stop - start, target.values + start * item_size(kind)
            sink.lengths = target.lengths + start if kind == BYTES else NULL
        return sink

    cdef inline Span waiting_entry(self, int32_t number) noexcept nogil:
        cdef Target* target = &self.scan.targets[number]
        return span_of(target.entry_at, target.entry_end - target.entry_at)

    cdef void first_pass(self, const int64_t* starts, const int64_t* lengths) noexcept nogil:
        cdef Scan* scan = &self.scan
        cdef int32_t number
        cdef int64_t row
        for number in range(self.requests.count):
            if scan.targets[number].scalar_kind and not self.requests.items[number].required:
                self.fill_scalars(number)
        for row in range(self.rows):
            if row + 2 < self.rows:
                prefetch_if_apart(scan.buffer, starts + row + 1, lengths + row + 1)
            scan.row, scan.states = row, self.states + row * self.requests.count
            self.number = -1
            self.outcome = scan_record(
                scan, span_of(scan.buffer + starts[row], lengths[row]), &self.requests.tables[1],
                self.requests.sequences, &self.entry,
            )
            if self.outcome == FINE:
                self.outcome = self.finish_record()
            if self.outcome != FINE:
                return
        for number in range(self.requests.count):
            if self.lists[number].splits == NULL and not scan.targets[number].scalar_kind:
                self.fill_missing(number)

    cdef void fill_scalars(self, int32_t number) noexcept nogil:
        """Write the default in every row, which costs less than to find the rows that need it."""
        cdef char* values = self.scan.targets[number].values
        cdef const char* default = self.defaults[number]
        cdef int64_t row, rows = self.rows, wide
        cdef int32_t narrow
        if self.requests.items[number].kind == FLOAT:
            narrow = (<const int32_t*>default)[0] if default else 0
            for row in range(rows):
                (<int32_t*>values)[row] = narrow
        else:
            wide = (<const int64_t*>default)[0] if default else 0
            for row in range(rows):
                (<int64_t*>values)[row] = wide

    cdef void fill_missing(self, int32_t number) noexcept nogil:
        cdef Request* request = &self.requests.items[number]
        cdef int64_t row, size = request.size * item_size(request.kind)
        cdef char* values = self.scan.targets[number].values
        for row in range(0 if request.required else self.rows):
            if self.states[row * self.requests.count + number] != ABSENT:
                continue
            if self.defaults[number]:
                memcpy(values + row * size, self.defaults[number], size)
            else:
                memset(values + row * size, 0, size)

    cdef inline Outcome finish_record(self) noexcept nogil:
        cdef Outcome outcome
        cdef int32_t i
        for i in range(self.scan.waiting_count):
            self.number, self.step = self.scan.waiting[i], -1
            self.scan.states[self.number] = PRESENT
            if self.requests.items[self.number].layout >= STEPS:
                outcome = self.count_steps(self.number)
            else:
                outcome = self.take_feature(self.number)
            if outcome != FINE:
                return outcome
        for i in range(self.requests.required_count):
            self.number = self.requests.required[i]
            if self.scan.states[self.number] == ABSENT:
                return MISSING
        return FINE

    cdef inline Outcome take_feature(self, int32_t number) noexcept nogil:
        cdef Request* request = &self.requests.items[number]
        cdef Span entry = self.waiting_entry(number)
        cdef int64_t row = self.scan.row, stop = 0
        if request.layout == FIXED:
            # Later rows are room to spare, except where they hold their defaults already.
            stop = row + 1 if request.size == 1 else self.rows * request.size
        cdef Sink sink = self.sink(number, row * request.size, stop)
        self.kind = NO_KIND
        if not read_entry_feature(entry, request.kind, &self.kind, &sink):
            return MALFORMED
        self.found = sink.count
        if self.kind != request.kind and self.kind != NO_KIND:
            return WRONG_KIND
        if self.kind == NO_KIND and (request.layout != FIXED or self.kindless_is_missing):
            self.scan.states[number] = ABSENT
            if request.layout == FIXED:
                return FINE
        if request.layout == FIXED:
            return FINE if sink.count == request.size else WRONG_COUNT
        self.note_list(number, sink.count // request.size, sink.count)
        return WRONG_COUNT if sink.count % request.size else FINE

    cdef inline Outcome count_steps(self, int32_t number) noexcept nogil:
        cdef Request* request = &self.requests.items[number]
        cdef Steps steps = steps_of(self.waiting_entry(number))
        cdef Sink sink = counting_sink(self.buffer)
        cdef Span feature
        cdef int64_t total = 0
        while next_step(&steps, &feature):
            self.step, self.kind, sink.count = self.step + 1, NO_KIND, 0
            if not read_feature(feature, request.kind, &self.kind, &sink):
                return MALFORMED
            self.found = sink.count
            if self.kind != request.kind and self.kind != NO_KIND:
                return WRONG_KIND
            if request.layout == STEPS and sink.count != request.size:
                return WRONG_COUNT
            total += sink.count
        self.note_list(number, self.step + 1, total)
        return FINE if all_steps_read(&steps) else MALFORMED

    cdef inline void note_list(self, int32_t number, int64_t rows, int64_t values) noexcept nogil:
        self.lists[number].entries[self.scan.row] = self.waiting_entry(number)
        self.lists[number].splits[self.scan.row + 1] = rows
        self.lists[number].value_count += values

    cdef raise_fault(self):
        cdef Span name = self.entry.key
        if self.outcome != FINE:
            raise Fault(
                CAUSES[self.outcome], self.scan.row, self.number, self.step, self.kind, self.found,
                name.at[:size_of(name)] if self.outcome == UNLISTED else None,
            )

    cdef bint allocate_lists(self) except -1:
        """Say whether there is any column for the second pass."""
        cdef Lists* lists
        cdef int64_t row, total
        cdef int32_t number
        cdef bint any_lists = False
        for number in range(self.requests.count):
            lists = &self.lists[number]
            if lists.splits == NULL:
                continue
            any_lists = True
            for row in range(self.rows):
                lists.splits[row + 1] += lists.splits[row]
            total = lists.splits[self.rows]
            if self.requests.items[number].layout == RAGGED_STEPS:
                self.allocate(number, lists.value_count)
                lists.step_splits = self.new_splits(self.step_splits, number, total)
            else:
                self.allocate(number, total)
        return any_lists

    cdef void second_pass(self) noexcept nogil:
        cdef int32_t number
        for number in range(self.requests.count):
            if self.requests.items[number].layout == ROWS:
                self.fill_rows(number)
            elif self.requests.items[number].layout != FIXED:
                self.fill_steps(number)

    cdef void fill_rows(self, int32_t number) noexcept nogil:
        cdef Request* request = &self.requests.items[number]
        cdef Lists* lists = &self.lists[number]
        cdef Sink sink
        cdef int64_t row
        cdef int kind
        for row in range(self.rows):
            sink = self.sink(number, lists.splits[row] * request.size, lists.value_count)
            kind = NO_KIND
            read_entry_feature(lists.entries[row], request.kind, &kind, &sink)

    cdef void fill_steps(self, int32_t number) noexcept nogil:
        cdef Lists* lists = &self.lists[number]
        cdef Steps steps
        cdef Span feature
        cdef Sink sink
        cdef int64_t row, step = 0, filled = 0
        cdef int kind
        for row in range(self.rows):
            steps = steps_of(lists.entries[row])
            while step < lists.splits[row + 1] and next_step(&steps, &feature):
                sink, kind = self.sink(number, filled, lists.value_count), NO_KIND
                read_feature(feature, self.requests.items[number].kind, &kind, &sink)
                step, filled = step + 1, filled + sink.count
                if lists.step_splits:
                    lists.step_splits[step] = filled


def parse(
    Requests requests not None, const uint8_t[::1] data, const int64_t[::1] starts,
    const int64_t[::1] lengths, list defaults not None, bint kindless_is_missing=False,
):
    """Lists of values, splits and step splits by request, and presence by row and request.

    Strings come as starts and lengths. Where a FIXED feature is missing, numbers take their
    array in `defaults`; without one they are zero, and strings are empty.
    """
    cdef bint is_long = check_spans(data.shape[0], starts, lengths) > WORTH_DROPPING_GIL
    cdef Run run = Run(requests, starts.shape[0])
    run.kindless_is_missing = kindless_is_missing
    run.prepare(span_of(&data[0], data.shape[0]), defaults)
    if is_long:
        with nogil:
            run.first_pass(&starts[0], &lengths[0])
    else:
        run.first_pass(&starts[0], &lengths[0])
    run.raise_fault()
    if run.allocate_lists() and is_long:
        with nogil:
            run.second_pass()
    else:
        run.second_pass()
    return run.values, run.splits, run.step_splits, run.present
