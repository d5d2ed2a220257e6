"""A table of strided arrays, by which one call without the GIL reaches a chunk of mixed sizes.

Every way to make a table checks that its arrays lie inside the NumPy arrays that it keeps alive.
So a kernel may trust `data[i]`, `shape(i)` and `strides(i)`, once `require` has passed.
"""

cimport cython
cimport numpy as cnp
from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF
from libc.stdint cimport int64_t, uintptr_t

cnp.import_array()

cdef extern from "numpy/arrayobject.h":
    enum: NPY_MAXDIMS
    object PyArray_NewFromDescr(
        type kind, cnp.dtype dtype, int rank, const int64_t* shape, const int64_t* strides,
        void* data, int flags, PyObject* parent,
    )

cdef extern from *:
    bint overflows "__builtin_mul_overflow"(int64_t a, int64_t b, int64_t* product)


@cython.final
cdef class Views:
    """`count` arrays of one dtype and rank. `shapes` has a row for each; strides are in bytes."""

    def __init__(self):
        raise TypeError("Views come from of_list, of_stacked, of_rows and of_flat")

    def __dealloc__(self):
        PyMem_Free(self.data)

    def __len__(self):
        return self.count

    cpdef bint is_packed(self, Py_ssize_t axes):
        """Whether all are aligned, and contiguous in their last `axes` axes."""
        cdef Py_ssize_t i, axis
        cdef int64_t expected, alignment = (<cnp.dtype>self.dtype).alignment
        for i in range(self.count):
            expected = self.itemsize
            if <uintptr_t>self.data[i] % alignment:
                return False
            for axis in reversed(range(self.rank)):
                if self.shape(i)[axis] > 1:
                    if self.strides(i)[axis] % alignment:
                        return False
                    if axis >= self.rank - axes and self.strides(i)[axis] != expected:
                        return False
                expected *= self.shape(i)[axis]
        return True

    cdef int require(self, dtype, Py_ssize_t count, Py_ssize_t rank, Py_ssize_t packed) except -1:
        """Raise unless it has this dtype, count and rank, and is packed in so many last axes."""
        if self.dtype != dtype or self.count != count or self.rank != rank:
            raise ValueError(f"expected {count} arrays of rank {rank} and dtype {dtype}")
        if not self.is_packed(packed):
            raise ValueError(f"the last {packed} axes of the arrays must be contiguous")
        return 0

    cdef int require_writable(self) except -1:
        if not self._writable:
            raise ValueError("the output is read-only")
        return 0

    cdef Views _derived(self, Py_ssize_t rank):
        """A table of the same first items, whose sizes and strides are still to be set."""
        cdef Views made = _new(self.count, rank, self.dtype, self._kept, self._writable)
        cdef Py_ssize_t i
        for i in range(self.count):
            made.data[i], made._owners[i] = self.data[i], self._owners[i]
        return made

    cdef int _check_table(self, const int64_t[:, :] table, Py_ssize_t width) except -1:
        if table.shape[0] != self.count or table.shape[1] != width:
            raise ValueError(f"expected {width} numbers for each of {self.count} arrays")
        return 0

    cdef void _pack(self, Py_ssize_t i) noexcept:
        cdef int64_t stride = self.itemsize
        cdef Py_ssize_t at
        for at in reversed(range(i * self.rank, (i + 1) * self.rank)):
            self._strides[at] = stride
            stride *= self._sizes[at]

    def boxes(
        self, const int64_t[:, :] starts, const int64_t[:, :] lengths,
        const int64_t[:, :] steps=None,
    ):
        """A box of each array, from a row of each table. A step may be negative."""
        self._check_table(starts, self.rank)
        self._check_table(lengths, self.rank)
        if steps is not None:
            self._check_table(steps, self.rank)
        cdef Views made = self._derived(self.rank)
        cdef Py_ssize_t i, axis, at
        cdef int64_t start, length, step, size, reach = 0
        for i in range(self.count):
            for axis in range(self.rank):
                at = i * self.rank + axis
                start, length, size = starts[i, axis], lengths[i, axis], self._sizes[at]
                step = 1 if steps is None or length < 2 else steps[i, axis]
                if length < 0 or not 0 <= start <= size or length and (
                    start == size or overflows(length - 1, step, &reach)
                    or not -start <= reach < size - start
                ):
                    raise ValueError(f"cannot take {length} values from {start} on, of {size}")
                made._sizes[at], made._strides[at] = length, self._strides[at] * step
                if length:
                    made.data[i] += start * self._strides[at]
        return made

    def with_axes(self, order):
        """The axes in this order. None is a new axis, and one that is left out must have size 1."""
        cdef Views made = self._derived(len(order))
        cdef Py_ssize_t i, axis, place
        named = [each for each in order if each is not None]
        dropped = set(range(self.rank)).difference(named)
        if len(named) + len(dropped) != self.rank:
            raise ValueError(f"{order} does not name axes of rank {self.rank}")
        for axis in dropped:
            for i in range(self.count):
                if self.shape(i)[axis] != 1:
                    raise ValueError(f"cannot drop axis {axis}, whose size is not 1")
        for place in range(made.rank):
            axis = -1 if order[place] is None else order[place]
            for i in range(self.count):
                made._sizes[i * made.rank + place] = 1 if axis < 0 else self.shape(i)[axis]
                made._strides[i * made.rank + place] = 0 if axis < 0 else self.strides(i)[axis]
        return made

    def broadcast_to(self, const int64_t[:, :] shapes):
        """Each array broadcast to its row of `shapes`."""
        self._check_table(shapes, max(shapes.shape[1], self.rank))
        cdef Views made = self._derived(shapes.shape[1])
        cdef Py_ssize_t i, axis, own
        for i in range(self.count):
            _total(shapes, i)
            for axis in range(made.rank):
                own = axis - made.rank + self.rank
                made._sizes[i * made.rank + axis] = shapes[i, axis]
                if own >= 0 and self.shape(i)[own] == shapes[i, axis]:
                    made._strides[i * made.rank + axis] = self.strides(i)[own]
                elif own < 0 or self.shape(i)[own] == 1:
                    made._strides[i * made.rank + axis], made._writable = 0, False
                else:
                    raise ValueError("the shapes do not broadcast")
        return made

    def reshaped(self, const int64_t[:, :] shapes):
        """Each array in its row of `shapes`. They must be contiguous."""
        self.require(self.dtype, shapes.shape[0], self.rank, self.rank)
        cdef Views made = self._derived(shapes.shape[1])
        cdef Py_ssize_t i, axis
        for i in range(self.count):
            if _total(shapes, i) != self.size(i):
                raise ValueError("the values do not fit the shape")
            for axis in range(made.rank):
                made._sizes[i * made.rank + axis] = shapes[i, axis]
            made._pack(i)
        return made

    def take(self, const int64_t[:] indices):
        """The arrays at these indices."""
        cdef Views made = _new(indices.shape[0], self.rank, self.dtype, self._kept, self._writable)
        cdef Py_ssize_t i
        for i in range(made.count):
            if not 0 <= indices[i] < self.count:
                raise IndexError(f"there is no array {indices[i]} among {self.count}")
            _set(made, i, self.data[indices[i]], self.shape(indices[i]), self.strides(indices[i]))
            made._owners[i] = self._owners[indices[i]]
        return made

    def parts(self, Py_ssize_t rank):
        """What each array holds at each index of the axes before its last `rank`, in order."""
        cdef Py_ssize_t i, axis, at = 0, leading = self.rank - rank
        cdef int64_t part, rest
        cdef char* data
        if not 0 <= rank <= self.rank:
            raise ValueError(f"arrays of rank {self.rank} have no parts of rank {rank}")
        if not leading:
            return self
        counts = self.shapes[:, :leading].prod(axis=1).tolist()
        cdef Views made = _new(sum(counts), rank, self.dtype, self._kept, self._writable)
        for i in range(self.count):
            for part in range(<int64_t>counts[i]):
                data, rest = self.data[i], part
                for axis in reversed(range(leading)):
                    data += rest % self.shape(i)[axis] * self.strides(i)[axis]
                    rest //= self.shape(i)[axis]
                _set(made, at, data, self.shape(i) + leading, self.strides(i) + leading)
                made._owners[at] = self._owners[i]
                at += 1
        return made

    def tolist(self):
        """The arrays as NumPy's views."""
        cdef Py_ssize_t i
        cdef list arrays = []
        for i in range(self.count):
            arrays.append(_view(self, i, self.rank, self.shape(i), self.strides(i)))
        return arrays

    def only_item(self):
        """A NumPy view of shape (), if all the arrays only repeat that one item; else None."""
        cdef Py_ssize_t i, axis
        for i in range(self.count):
            if self.data[i] != self.data[0] or not self.size(i):
                return None
            for axis in range(self.rank):
                if self.shape(i)[axis] > 1 and self.strides(i)[axis]:
                    return None
        return _view(self, 0, 0, NULL, NULL) if self.count else None

    def end_to_end(self):
        """One NumPy vector of all items, if they lie so in one array; else None."""
        cdef int64_t total = 0, stride = self.itemsize
        cdef Py_ssize_t i
        if not self.count or not self.is_packed(self.rank):
            return None
        for i in range(self.count):
            if self._owners[i] != self._owners[0] or self.data[i] - self.data[0] != total * stride:
                return None
            total += self.size(i)
        return _view(self, 0, 1, &total, &stride)

    def stacked(self):
        """One NumPy view with the arrays along its first axis, if they lie so; else None."""
        cdef int64_t[NPY_MAXDIMS + 1] shape, strides
        cdef Py_ssize_t i, axis
        if not self.count:
            return None
        shape[0], strides[0] = self.count, self.data[1] - self.data[0] if self.count > 1 else 0
        for axis in range(self.rank):
            shape[axis + 1], strides[axis + 1] = self._sizes[axis], self._strides[axis]
        for i in range(1, self.count):
            if self._owners[i] != self._owners[0] or self.data[i] - self.data[i - 1] != strides[0]:
                return None
            for axis in range(self.rank):
                if self.shape(i)[axis] != shape[axis + 1]:
                    return None
                if self.strides(i)[axis] != strides[axis + 1]:
                    return None
        return _view(self, 0, self.rank + 1, shape, strides)


cdef Views _new(Py_ssize_t count, Py_ssize_t rank, cnp.dtype dtype, kept, bint writable):
    if rank > NPY_MAXDIMS or dtype.type_num == cnp.NPY_OBJECT:
        raise ValueError(f"cannot view arrays of rank {rank} and dtype {dtype}")
    cdef Views made = Views.__new__(Views)
    cdef cnp.npy_intp[2] size = [count, rank]
    cdef cnp.ndarray shapes = cnp.PyArray_EMPTY(2, size, cnp.NPY_INT64, False)
    cnp.PyArray_CLEARFLAGS(shapes, cnp.NPY_ARRAY_WRITEABLE)
    made.data = <char**>PyMem_Malloc(count * (2 * sizeof(char*) + rank * sizeof(int64_t)))
    if made.data == NULL:
        raise MemoryError(f"no memory for a table of {count} arrays")
    made._owners, made._strides = <PyObject**>(made.data + count), <int64_t*>(made.data + 2 * count)
    made._sizes, made.shapes = <int64_t*>cnp.PyArray_DATA(shapes), shapes
    made.count, made.rank, made.dtype, made.itemsize = count, rank, dtype, dtype.itemsize
    made._kept, made._writable = kept, writable
    return made


cdef Views _inside(cnp.ndarray array, Py_ssize_t count, Py_ssize_t rank):
    """A table of arrays that all lie in one."""
    cdef Views made = _new(count, rank, array.descr, array, cnp.PyArray_ISWRITEABLE(array))
    cdef Py_ssize_t i
    for i in range(count):
        made._owners[i] = <PyObject*>array
    return made


cdef void _set(
    Views views, Py_ssize_t i, char* data, const int64_t* shape, const int64_t* strides
) noexcept:
    cdef Py_ssize_t axis
    views.data[i] = data
    for axis in range(views.rank):
        views._sizes[i * views.rank + axis] = shape[axis]
        views._strides[i * views.rank + axis] = strides[axis]


cdef _view(Views views, Py_ssize_t i, int rank, const int64_t* shape, const int64_t* strides):
    cdef int flags = cnp.NPY_ARRAY_WRITEABLE if views._writable else 0
    Py_INCREF(views.dtype)  # NumPy takes this reference.
    view = PyArray_NewFromDescr(
        cnp.ndarray, views.dtype, rank, shape, strides, views.data[i], flags, NULL
    )
    cnp.set_array_base(view, <object>views._owners[i])
    return view


cdef int64_t _total(const int64_t[:, :] shapes, Py_ssize_t i) except -1:
    cdef int64_t total = 1
    cdef Py_ssize_t axis
    for axis in range(shapes.shape[1]):
        if shapes[i, axis] < 0 or overflows(total, shapes[i, axis], &total):
            raise ValueError("a shape has a negative size, or is too large")
    return total


def total_size(const int64_t[:, :] shapes):
    """How many items arrays of these shapes hold together."""
    cdef Py_ssize_t i
    cdef int64_t total = 0
    for i in range(shapes.shape[0]):
        total += min(_total(shapes, i), <int64_t>1 << 60)
        if total >> 60:
            raise MemoryError("the arrays are too large")
    return total


def of_list(list arrays):
    """The table of these values, or None unless they are NumPy arrays of one dtype and rank."""
    if not arrays or type(arrays[0]) is not cnp.ndarray:
        return None
    cdef cnp.ndarray array = arrays[0]
    cdef Views made = _new(len(arrays), array.ndim, array.descr, tuple(arrays), True)
    cdef Py_ssize_t i
    for i in range(made.count):
        if type(arrays[i]) is not cnp.ndarray:
            return None
        array = arrays[i]
        if array.ndim != made.rank or array.descr is not made.dtype and array.descr != made.dtype:
            return None
        _set(made, i, array.data, <int64_t*>array.shape, <int64_t*>array.strides)
        made._owners[i] = cnp.PyArray_BASE(array)
        if made._owners[i] == NULL or type(<object>made._owners[i]) is not cnp.ndarray:
            made._owners[i] = <PyObject*>array
        made._writable &= cnp.PyArray_ISWRITEABLE(array) != 0
    return made


def of_repeated(cnp.ndarray array not None, Py_ssize_t count):
    """The table that holds one array `count` times, read-only."""
    cdef Views made = _inside(array, count, array.ndim)
    cdef Py_ssize_t i
    for i in range(count):
        _set(made, i, array.data, <int64_t*>array.shape, <int64_t*>array.strides)
    made._writable = False
    return made


def repeated(cnp.ndarray array not None, Py_ssize_t count):
    """`np.broadcast_to` along a new first axis, without its cost for each call."""
    cdef int64_t[NPY_MAXDIMS + 1] shape, strides
    cdef Py_ssize_t axis
    shape[0], strides[0] = count, 0
    for axis in range(array.ndim):
        shape[axis + 1], strides[axis + 1] = array.shape[axis], array.strides[axis]
    return _view(of_repeated(array, 1), 0, array.ndim + 1, shape, strides)


def extent(cnp.ndarray array not None):
    """The address of the array's lowest byte, and that after its highest. Equal if it is empty."""
    cdef uintptr_t start = <uintptr_t>array.data, stop = start + cnp.PyArray_ITEMSIZE(array)
    cdef Py_ssize_t axis
    cdef int64_t reach
    for axis in range(array.ndim):
        if not array.shape[axis]:
            return start, start
        reach = (array.shape[axis] - 1) * array.strides[axis]
        start, stop = start + min(reach, 0), stop + max(reach, 0)
    return start, stop


def of_stacked(cnp.ndarray array not None):
    """The table of each `array[i]`."""
    cdef Views made = _inside(array, len(array), array.ndim - 1)
    cdef Py_ssize_t i
    for i in range(made.count):
        _set(
            made, i, array.data + i * array.strides[0], <int64_t*>array.shape + 1,
            <int64_t*>array.strides + 1,
        )
    return made


def of_rows(cnp.ndarray flat not None, const int64_t[:] splits):
    """The table of each `flat[splits[i]:splits[i + 1]]`."""
    cdef Views made = _inside(flat, splits.shape[0] - 1, flat.ndim)
    cdef Py_ssize_t i, length = len(flat)
    for i in range(made.count):
        if not 0 <= splits[i] <= splits[i + 1] <= length:
            raise ValueError("the splits do not fit the rows")
        _set(
            made, i, flat.data + splits[i] * flat.strides[0], <int64_t*>flat.shape,
            <int64_t*>flat.strides,
        )
        made._sizes[i * made.rank] = splits[i + 1] - splits[i]
    return made


def of_flat(cnp.ndarray flat not None, const int64_t[:, :] shapes):
    """The table of arrays that take up a contiguous one in turn, each with its row of `shapes`."""
    if not cnp.PyArray_IS_C_CONTIGUOUS(flat) or total_size(shapes) != cnp.PyArray_SIZE(flat):
        raise ValueError("the values do not fit the shapes")
    cdef Views made = _inside(flat, shapes.shape[0], shapes.shape[1])
    cdef Py_ssize_t i, axis
    cdef char* data = flat.data
    for i in range(made.count):
        for axis in range(made.rank):
            made._sizes[i * made.rank + axis] = shapes[i, axis]
        made._pack(i)
        made.data[i] = data
        data += made.size(i) * made.itemsize
    return made


def broadcast_shapes(list tables):
    """The shapes that tables of shapes broadcast to, row by row, or None if some row's clash."""
    cdef const int64_t[:, :] table = tables[0]
    cdef cnp.npy_intp[2] size = [table.shape[0], max([each.shape[1] for each in tables])]
    result = cnp.PyArray_EMPTY(2, size, cnp.NPY_INT64, False)
    cdef int64_t[:, ::1] shapes = result
    cdef int64_t* joint
    cdef Py_ssize_t i, axis
    shapes[...] = 1
    for table in tables:
        if table.shape[0] != size[0]:
            raise ValueError("the tables differ in length")
        for i in range(size[0]):
            for axis in range(table.shape[1]):
                joint = &shapes[i, size[1] - table.shape[1] + axis]
                if joint[0] == 1:
                    joint[0] = table[i, axis]
                elif table[i, axis] != 1 and table[i, axis] != joint[0]:
                    return None
    return result


def last_varying_axis(const int64_t[:, :] shapes):
    """The last axis whose size differs between the rows, or -1."""
    cdef Py_ssize_t i, axis
    for axis in reversed(range(shapes.shape[1])):
        for i in range(1, shapes.shape[0]):
            if shapes[i, axis] != shapes[0, axis]:
                return axis
    return -1
