"""Finds out which features a column of records holds, without knowing any of them."""

cimport cython
from libc.stdint cimport INT64_MAX, int64_t, uint8_t

from ._repeated cimport Sink, counting_sink
from .features cimport (
    FEATURE_LISTS, FEATURES, NO_KIND, UNKNOWN_KIND, Entry, Steps, all_steps_read, next_step,
    read_entry, read_entry_feature, read_feature, steps_of,
)
from .spans cimport check_spans
from .wire cimport DELIMITED, Field, Span, next_field, size_of, span_of


cdef struct Extent:
    int kinds  # a bit for each kind
    int64_t fewest, most, total  # values in a Feature
    int64_t fewest_steps, most_steps

cdef Extent NOTHING = Extent(0, INT64_MAX, 0, 0, INT64_MAX, 0)


cdef inline void widen(Extent* extent, Extent other) noexcept:
    extent.kinds |= other.kinds
    extent.fewest, extent.most = min(extent.fewest, other.fewest), max(extent.most, other.most)
    extent.total += other.total
    extent.fewest_steps = min(extent.fewest_steps, other.fewest_steps)
    extent.most_steps = max(extent.most_steps, other.most_steps)


cdef inline void add_feature(Extent* extent, int kind, int64_t count) noexcept:
    widen(extent, Extent(1 << kind, count, count, count, INT64_MAX, 0))


cdef bint measure_feature(Span entry, Span buffer, Extent* extent) noexcept:
    cdef Sink sink = counting_sink(buffer)
    cdef int kind = NO_KIND
    cdef bint sound = read_entry_feature(entry, NO_KIND, &kind, &sink)
    if kind != NO_KIND:
        add_feature(extent, kind, sink.count)
    return sound


cdef bint measure_steps(Span entry, Span buffer, Extent* extent) noexcept:
    cdef Sink sink = counting_sink(buffer)
    cdef Steps steps = steps_of(entry)
    cdef Span feature
    cdef int kind
    while next_step(&steps, &feature):
        kind, sink.count = NO_KIND, 0
        if not read_feature(feature, NO_KIND, &kind, &sink):
            return False
        add_feature(extent, kind, sink.count)
        extent.most_steps += 1
    extent.fewest_steps = extent.most_steps
    return all_steps_read(&steps)


@cython.final
cdef class Tally:
    """What is known of one name."""

    cdef readonly int64_t present
    cdef readonly Extent extent
    cdef Extent latest  # in the record `latest_in`, which may yet turn out to be no Example
    cdef int64_t latest_in

    def __cinit__(self):
        self.extent, self.latest_in = NOTHING, -1


@cython.final
cdef class Surveyor:
    """Tallies records over any number of calls to `add`."""

    cdef readonly int64_t examples, sequence_examples, others
    cdef readonly dict features, feature_lists
    cdef list met  # the tallies of the present record
    cdef list strangers  # its names that no earlier record has, each with its dict

    def __cinit__(self):
        self.features, self.feature_lists, self.met, self.strangers = {}, {}, [], []

    def add(self, const uint8_t[::1] data, const int64_t[::1] starts, const int64_t[::1] lengths):
        cdef Span buffer = span_of(&data[0], data.shape[0])
        cdef Py_ssize_t row
        check_spans(data.shape[0], starts, lengths)
        for row in range(starts.shape[0]):
            self.add_record(span_of(buffer.at + starts[row], lengths[row]), buffer)

    cdef add_record(self, Span record, Span buffer):
        cdef Field field
        cdef Tally tally
        cdef bint sound = True, has_lists = False, has_unknown = False
        self.met.clear()
        self.strangers.clear()
        while sound and next_field(&record, &field):
            if field.wire_type == DELIMITED and field.number <= FEATURE_LISTS:
                has_lists = has_lists or field.number == FEATURE_LISTS
                sound = self.add_map(field.body, field.number, buffer)
            else:
                has_unknown = True
        # Much that is no Example is sound protobuf, so unknown fields alone do not make one.
        if not sound or size_of(record) or (has_unknown and not self.met):
            self.others += 1
            for tallies, name in self.strangers:
                del tallies[name]
            return
        self.sequence_examples += has_lists
        self.examples += not has_lists
        for tally in self.met:
            tally.present += tally.latest.kinds != 0 or tally.latest.fewest_steps == 0
            widen(&tally.extent, tally.latest)

    cdef bint add_map(self, Span rest, int section, Span buffer) except -1:
        cdef Field field
        cdef Entry entry
        cdef Extent extent
        cdef bint sound
        while next_field(&rest, &field):
            if field.number != 1 or field.wire_type != DELIMITED:
                return False
            if not read_entry(field.body, &entry) or not entry.has_value:
                return False
            extent = NOTHING
            if section == FEATURES:
                sound = measure_feature(field.body, buffer, &extent)
            else:
                sound = measure_steps(field.body, buffer, &extent)
            if not sound or extent.kinds >> UNKNOWN_KIND:
                return False
            self.meet(
                self.features if section == FEATURES else self.feature_lists,
                entry.key.at[:size_of(entry.key)], extent,
            )
        return size_of(rest) == 0

    cdef meet(self, dict tallies, bytes name, Extent extent):
        cdef int64_t record = self.examples + self.sequence_examples + self.others
        cdef Tally tally = tallies.get(name)
        if tally is None:
            tally = tallies[name] = Tally()
            self.strangers.append((tallies, name))
        if tally.latest_in != record:
            self.met.append(tally)
        elif extent.kinds == 0 and tallies is self.features:
            return  # As in the parser, a Feature without a kind replaces no other.
        tally.latest, tally.latest_in = extent, record
