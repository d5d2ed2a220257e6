"""Works out a formula of elementwise ops on strided arrays, a small block at a time.

Each item is read once and written once, and all that lies between stays in the first cache.
"""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.pystate cimport PyThreadState
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcmp, memcpy

from ._cpu cimport has_vector
from ._views cimport Views
from .spans cimport WORTH_DROPPING_GIL

import numpy as np

cdef extern from "Python.h":
    PyThreadState* PyEval_SaveThread()
    void PyEval_RestoreThread(PyThreadState*)

cdef extern from "walk.h" nogil:
    ctypedef struct hr_walk:
        pass
    void hr_start_walk(
        hr_walk* walk, char* data, int rank, const int64_t* shape, const int64_t* strides,
        int64_t itemsize,
    )
    bint hr_walk_repeats(const hr_walk* walk, int64_t length)
    char* hr_walk_in_place(hr_walk* walk, int64_t count)
    void hr_walk_block(hr_walk* walk, char* block, int64_t count, bint storing)

cdef extern from "item_loops.h" nogil:
    ctypedef void (*hr_item_loop)(void*, const void*, const void*, const void*, int64_t) noexcept
    ctypedef struct hr_named_loop:
        const char* signature
        hr_item_loop paths[2]
    const hr_named_loop hr_loops[]
    enum: HR_LOOP_COUNT
    void hr_wrap_last_bytes(uint8_t* out, const float* floats, int64_t count)

cdef enum:
    # A multiple of the usual numbers of channels, and of the 32 in hr_wrap_last_bytes.
    BLOCK = 768
    LINE = 64


cdef dict listed_loops():
    loops = {}
    for index in range(HR_LOOP_COUNT):
        name, result, *operands = hr_loops[index].signature.decode().split()
        key = (name, *[np.dtype(getattr(np, each)) for each in operands])
        loops[key] = index, np.dtype(getattr(np, result))
    return loops


cdef dict LOOPS = listed_loops()
cdef int TO_BYTES = LOOPS["Cast_uint8", np.dtype(np.float32)][0]


@cython.final
cdef class Term:
    """One loop, applied to other terms or to `Views`. `cost` counts the loops below and in it."""

    cdef readonly object dtype
    cdef readonly tuple operands
    cdef readonly Py_ssize_t cost
    cdef readonly str name
    cdef int loop

    def __init__(self):
        raise TypeError("a Term comes from term()")


def term(str name, operands):
    """The op of this name applied to the operands, or None if there is no loop for their dtypes."""
    first = operands[0]
    if name == "Maximum" and type(first) is Term and first.name == "Minimum":
        # One loop reads and writes at the same time, where two would wait for each in turn.
        if (clipped := term("Clip", [*first.operands, *operands[1:]])) is not None:
            return clipped
    found = LOOPS.get((name, *[operand.dtype for operand in operands]))
    if found is None:
        return None
    cdef Term made = Term.__new__(Term)
    made.loop, made.dtype = found
    made.name, made.operands, made.cost = name, tuple(operands), 1
    for operand in operands:
        if type(operand) is Term:
            made.cost += (<Term>operand).cost
    return made


def viewed(formula, change):
    """The formula with `change(views)` for each of its `Views`, and the shapes that those have."""
    cdef dict changed = {}
    rebuilt = with_changed_views(formula, change, changed)
    # The first part to be finished is at the bottom, and so is a table of arrays.
    return rebuilt, next(iter(changed.values())).shapes


cdef with_changed_views(part, change, dict changed):
    cdef Term old, made
    if part in changed:
        return changed[part]
    if type(part) is Term:
        old, made = part, Term.__new__(Term)
        made.loop, made.dtype, made.name, made.cost = old.loop, old.dtype, old.name, old.cost
        made.operands = tuple([with_changed_views(each, change, changed) for each in old.operands])
        changed[part] = made
    else:
        changed[part] = <Views?>change(part)
        if changed[part].dtype != part.dtype:
            raise ValueError("a change of views must keep their dtype")
    return changed[part]


cdef struct Slot:
    # Either a loop and the slots that it reads, or else arrays and the walk through one of them.
    hr_item_loop loop
    Slot* reads[3]
    void* views
    hr_walk walk
    bint repeats
    char* block
    char* items


cdef int gather(formula, dict places) except -1:
    """Number the formula's parts, each after its operands and only once."""
    if formula not in places:
        if type(formula) is Term:
            for operand in (<Term>formula).operands:
                gather(operand, places)
        places[formula] = len(places)
    return 0


def evaluate(formula, Views out not None):
    """Write a Term or a `Views` to `out`, whose shapes all the arrays in it must have."""
    cdef dict places = {}
    gather(formula, places)
    out.require_writable()
    if formula.dtype != out.dtype:
        raise ValueError(f"cannot write {formula.dtype} to {out.dtype}")
    cdef Py_ssize_t i, count = len(places), itemsizes = 0
    cdef int64_t total = 0
    for part in places:
        itemsizes += part.dtype.itemsize
    for i in range(out.count):
        total += out.size(i) * out.itemsize
    cdef bint to_bytes = type(formula) is Term and (<Term>formula).loop == TO_BYTES
    cdef PyThreadState* released
    cdef Slot* slots = <Slot*>PyMem_Malloc(count * sizeof(Slot) + LINE + BLOCK * itemsizes)
    if slots == NULL:
        raise MemoryError("no memory for a formula")
    try:
        prepare(slots, places, out)
        released = PyEval_SaveThread() if total > WORTH_DROPPING_GIL else NULL
        for i in range(out.count):
            fill(slots, count, out, i, to_bytes)
        if released:
            PyEval_RestoreThread(released)
    finally:
        PyMem_Free(slots)


cdef int prepare(Slot* slots, dict places, Views out) except -1:
    cdef char* block = <char*>((<size_t>(slots + len(places)) + LINE - 1) // LINE * LINE)
    cdef Slot* slot = slots
    cdef Views views
    cdef Py_ssize_t at
    for part in places:
        slot.block, slot.loop = block, NULL
        block += BLOCK * <Py_ssize_t>part.dtype.itemsize
        if type(part) is Term:
            slot.loop = hr_loops[(<Term>part).loop].paths[has_vector()]
            operands = (<Term>part).operands
            for at in range(3):
                slot.reads[at] = slots + <Py_ssize_t>places[operands[at % len(operands)]]
        else:
            views = part
            if views.count != out.count or views.rank != out.rank or memcmp(
                views.shape(0), out.shape(0), out.count * out.rank * sizeof(int64_t)
            ):
                raise ValueError("the arrays of a formula must have the shapes of its output")
            slot.views = <void*>views
        slot += 1
    return 0


cdef inline void start(hr_walk* walk, Views views, Py_ssize_t i) noexcept nogil:
    hr_start_walk(walk, views.data[i], views.rank, views.shape(i), views.strides(i), views.itemsize)


cdef inline bint is_packed(Views views, Py_ssize_t i) noexcept nogil:
    cdef int64_t expected = views.itemsize
    cdef Py_ssize_t axis
    for axis in reversed(range(views.rank)):
        if views.shape(i)[axis] > 1 and views.strides(i)[axis] != expected:
            return False
        expected *= views.shape(i)[axis]
    return True


cdef void fill(
    Slot* slots, Py_ssize_t count, Views out, Py_ssize_t i, bint to_bytes
) noexcept nogil:
    """Work out one array of the output."""
    cdef int64_t length = 0, left = out.size(i)
    cdef Py_ssize_t at
    cdef hr_walk target
    cdef Slot* slot
    cdef Slot* last = slots + count - 1
    cdef char* in_place
    cdef char* block
    if not left:
        return
    if count == 1 and is_packed(<Views>last.views, i) and is_packed(out, i):
        memcpy(out.data[i], (<Views>last.views).data[i], left * out.itemsize)
        return
    start(&target, out, i)
    for at in range(count):
        slot = slots + at
        if not slot.loop:
            start(&slot.walk, <Views>slot.views, i)
            slot.repeats = hr_walk_repeats(&slot.walk, BLOCK)
            if slot.repeats:
                hr_walk_block(&slot.walk, slot.block, min(left, BLOCK), False)
                slot.items = slot.block
    while left:
        length = min(left, BLOCK)
        in_place = hr_walk_in_place(&target, length)
        for at in range(count):
            slot = slots + at
            block = in_place if in_place and slot == last else slot.block
            if slot.loop:
                slot.items = block
                slot.loop(
                    block, slot.reads[0].items, slot.reads[1].items, slot.reads[2].items, length
                )
            elif not slot.repeats:
                slot.items = hr_walk_in_place(&slot.walk, length)
                if not slot.items:
                    slot.items = block
                    hr_walk_block(&slot.walk, block, length, False)
        if to_bytes:
            hr_wrap_last_bytes(<uint8_t*>last.items, <float*>last.reads[0].items, length)
        if not in_place:
            hr_walk_block(&target, last.items, length, True)
        elif last.items != in_place:
            memcpy(in_place, last.items, length * out.itemsize)
        left -= length
