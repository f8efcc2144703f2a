# cython: language_level=3, auto_pickle=False, binding=False
"""Turns the arrays of one call into a job of ../src/job.h, and its outcome into an exception."""

cimport cython
from cpython.exc cimport PyErr_Clear
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_IsValid
from libc.stdint cimport uintptr_t

import operator
import threading

import numpy

from . import _libraries, _status

cdef object per_thread = threading.local()
cdef tuple TYPES = ("float32", "float64", "complex64", "complex128", "int32")
cdef tuple CHOICES = ("variant", "block_size", "strategy")
cdef tuple STRATEGIES = ("device", "imp1", "imp2")
cdef int64_t LARGEST_FUSED = 128
cdef dict ENTRIES = {}
while flag_py_entries[len(ENTRIES)].name != NULL:
    ENTRIES[flag_py_entries[len(ENTRIES)].name.decode()] = len(ENTRIES)


def version():
    """The release of the library."""
    return FLAG_Get_info(FLAG_INFO_VERSION).decode()


cdef list variants_of(FLAG_Method method):
    cdef list names = []
    while flag_py_variant(method, len(names)) != NULL:
        names.append(flag_py_variant(method, len(names)).decode())
    return names


def variants():
    """The names that `variant` takes, for each factorization."""
    return {
        "cholesky": variants_of(FLAG_METHOD_CHOL),
        "lu": variants_of(FLAG_METHOD_LU),
        "qr": variants_of(FLAG_METHOD_QR),
    }


@cython.final
@cython.no_gc_clear
cdef class Context:
    cdef flag_py_context context
    cdef object stream_owner  # FLAG still needs a stream when it leaves it for the next

    def __dealloc__(self):
        flag_py_close(&self.context)


include "_arrays.pxi"


@cython.final
@cython.no_gc
cdef class Call:
    """Takes the inputs, then the shapes of the results, and then runs a routine once."""

    cdef flag_py_job job
    cdef str name
    cdef Access access
    cdef object like, stream, stream_owner
    cdef list inputs, outputs
    cdef int device
    cdef bint pairs_members  # of factors and pivots, so that neither may be one for all
    cdef FLAG_Datatype type, like_type
    cdef readonly object library
    cdef readonly tuple batch
    cdef readonly int64_t m, n  # the shape of the first input's members

    def __init__(self, str name, a, bint square=False):
        self.name = name
        self.access = access_to(a)
        self.library = self.access.library
        self.like = a = self.access.adopt(a)
        if self.access.exchange == NULL:
            self.stream, self.stream_owner = self.library.stream(a)
            self.job.stream = <void *><uintptr_t>(self.stream or 0)
        self.inputs, self.outputs = [], []
        cdef Operand first = self.take(a)
        if first.tensor.ndim < 2:
            raise _status.LinAlgError(f"{name}: a matrix needs at least two dimensions")
        first.core = 2
        self.m, self.n = first.extent(0), first.extent(1)
        if square and self.m != self.n:
            raise _status.LinAlgError(f"{name}: the matrix is {self.m} x {self.n}, not square")
        self.device = first.device()
        if self.access.exchange != NULL and self.device >= 0:
            self.access.exchange.stream(DL_CUDA, self.device, &self.job.stream)
        self.batch = first.batch()
        self.like_type = flag_py_type_of(&first.tensor)
        self.promote(first)

    @property
    def rank(self):
        return self.job.rank

    # ---- Inputs ----

    cdef Operand take(self, array):
        cdef Operand operand = Operand.__new__(Operand)
        operand.hold(self, array)
        self.inputs.append(operand)
        return operand

    cdef int promote(self, Operand operand) except -1:
        """As in numpy.linalg, an integer counts as double precision."""
        cdef FLAG_Datatype own = flag_py_type_of(&operand.tensor)
        if operand.is_integral():
            own = FLAG_DOUBLE if self.library.has_double() else FLAG_FLOAT
        elif own == 0:
            raise TypeError(f"{self.name}: the type {operand.array.dtype} is not supported")
        # Counted from FLAG_FLOAT, one bit says double and the other complex.
        self.type = FLAG_FLOAT + ((own - FLAG_FLOAT) | (max(self.type, FLAG_FLOAT) - FLAG_FLOAT))
        return 0

    cdef Operand take_another(self, array, str what, int core, int64_t rows):
        """A `core` of 0 stands for a matrix, or for a vector if the array has one dimension."""
        if access_to(array).library is not self.library and hasattr(array, "__dlpack__"):
            raise TypeError(f"{self.name}: the arrays must be of one library")
        cdef Operand operand = self.take(self.access.adopt(array, self.like))
        operand.core = core or min(operand.tensor.ndim, 2)
        if operand.device() != self.device:
            raise ValueError(f"{self.name}: the arrays must be on one device")
        if operand.tensor.ndim == 0 or operand.extent(0) != rows:
            shape = operand.dimensions(0, operand.tensor.ndim)
            raise _status.LinAlgError(
                f"{self.name}: {what} has the shape {shape}, but needs {rows} rows"
            )
        batch = operand.batch()
        if batch and batch != self.batch:
            self.batch = numpy.broadcast_shapes(self.batch, batch)
        return operand

    def right_side(self, b, int64_t rows):
        """Adds b. Gives the shape of its rows: (columns,), or () for a vector."""
        cdef Operand operand = self.take_another(b, "b", 0, rows)
        self.promote(operand)
        return (operand.extent(1),) if operand.core == 2 else ()

    def pivots(self, p):
        cdef Operand operand = self.take_another(p, "piv", 1, self.n)
        if operand.tensor.code != DL_INT and operand.tensor.code != DL_UINT:
            raise TypeError(f"{self.name}: piv must hold integers")
        if operand.tensor.bits > 32:  # or a wild one might wrap into range
            clipped = self.library.xp.clip(self.library.convert(operand.array, "int64"), -1, self.n)
            operand.hold(self, clipped)
        operand.holds_indices = True
        self.pairs_members = len(self.batch) > 0

    cdef int describe_input(self, Operand operand, bint may_share) except -1:
        """What FLAG cannot use in place is copied by its own library, on its device."""
        cdef FLAG_Datatype wanted = FLAG_INT if operand.holds_indices else self.type
        cdef flag_py_array *array = &self.job.arrays[self.job.operands]
        self.job.operands += 1
        if flag_py_type_of(&operand.tensor) != wanted:
            converted = self.library.convert(operand.array, TYPES[wanted - FLAG_FLOAT])
            operand.hold(self, converted)
        if flag_py_describe(&operand.tensor, operand.core, self.job.count, array):
            if may_share or not array.is_shared:
                return 0
        packed = self.library.pack(operand.array, self.batch + operand.member())
        operand.hold(self, packed)
        if not flag_py_describe(&operand.tensor, operand.core, self.job.count, array):
            raise BufferError(f"{self.name}: even a copy of the array has no usable layout")
        return 0

    # ---- Results ----

    def result(self, tuple shape, str kind="scalar", bint by_rows=False):
        """Adds a result of the kind "scalar", "real" or "index", whose members have this shape."""
        cdef FLAG_Datatype type = self.type
        if kind == "index":
            type = FLAG_INT
        elif kind == "real" and type >= FLAG_COMPLEX:
            type -= FLAG_COMPLEX - FLAG_FLOAT
        cdef Result made = Result.__new__(Result)
        made.extents, made.type, made.by_columns = shape, type, len(shape) == 2 and not by_rows
        self.outputs.append(made)

    # ---- Running ----

    cdef int choose(self, const flag_py_entry *entry, dict choice) except -1:
        for key in choice.keys() - CHOICES:
            raise TypeError(f"{self.name}() got an unexpected keyword argument {key!r}")
        variant, block_size, strategy = map(choice.get, CHOICES)
        if entry.method == 0 and (variant, block_size, strategy) != (None, None, None):
            raise TypeError(f"{self.name} has no variant, block size or strategy here")
        if strategy is not None:
            if strategy not in STRATEGIES:
                raise ValueError(f"strategy is {strategy!r}, not one of {STRATEGIES}")
            self.job.strategy = FLAG_STRATEGY_DEVICE + STRATEGIES.index(strategy)
            if self.job.is_batch and strategy != "device":
                raise ValueError(f"{strategy} takes one matrix, and no batch or status")
        if block_size is not None:
            self.job.block_size = operator.index(block_size)
            if self.job.block_size < 1:
                raise ValueError(f"block_size is {block_size}; the least is 1")
        if variant is not None:
            names = variants_of(entry.method)
            if variant not in names:
                raise ValueError(f"variant is {variant!r}, not one of {names}")
            self.job.variant = flag_py_variant(entry.method, names.index(variant))
        return 0

    cdef bint is_small_on_a_gpu(self) noexcept:
        """And with every choice left to FLAG."""
        cdef flag_py_job *job = &self.job
        cdef int k
        for k in range(job.operands):
            if max(job.arrays[k].m, job.arrays[k].n) > LARGEST_FUSED:
                return False
        return self.device >= 0 and job.variant == NULL and not (job.block_size or job.strategy)

    cdef Context context(self):
        """Calls that do not wait leave failures in their context, and a strategy outranks the
        tuning table for good. So each kind of call has its own."""
        cdef dict contexts = per_thread.__dict__
        key = (self.device, self.job.waits, self.job.strategy != 0)
        cdef Context context = contexts.get(key)
        if context is None:
            context = Context.__new__(Context)
            self.job.context = &context.context
            with nogil:
                flag_py_open(&self.job, self.device)
            self.check(True)
            contexts[key] = context
        return context

    cdef int check(self, bint raises) except -1:
        cdef int error = self.job.error
        if error == FLAG_SUCCESS or error == FLAG_WARNING_ILL_CONDITIONED:
            return 0
        if raises or error < FLAG_ERROR_NOT_POSITIVE_DEFINITE:
            message = self.job.message.decode(errors="replace")
            raise _status.exception(
                self.name, error, message, self.batch, self.job.member, self.job.column
            )
        return 0

    cdef list execute(self, const flag_py_entry *entry, status):
        cdef Operand operand
        cdef Result made, records = None
        cdef flag_py_array words
        # A matrix that serves all members keeps no status, nor can a result be like it.
        may_share = status is None and len(self.inputs) > 1 and not self.pairs_members
        for operand in self.inputs:
            self.describe_input(operand, may_share)
        for made in self.outputs:
            made.allocate(self, &self.job.arrays[self.job.operands])
            self.job.operands += 1
        if status is not None:
            records = Result.__new__(Result)
            records.extents, records.type = (FLAG_STATUS_WORDS,), FLAG_INT
            records.allocate(self, &words)
            self.job.statuses = words.data

        if entry.fuses and self.is_small_on_a_gpu():
            self.job.is_batch = True

        cdef Context context
        if self.job.count > 0:
            context = self.context()
            self.job.context = &context.context
            with nogil:
                flag_py_run(&self.job, entry.run)
            context.stream_owner = self.stream_owner
            self.check(self.job.checks and status is None)
        if status is not None:
            status._records = records.finish(self)
        return [made.finish(self) for made in self.outputs]

    def settings(self, bint upper=False, int trans=0, bint unit_diagonal=False, tolerance=None,
                 int64_t kl=0, int64_t ku=0, bint hermitian=False, bint is_absolute=False):
        """The options of job.h. `trans` is 0, 1 or 2, as in SciPy."""
        self.job.upper, self.job.unit_diagonal = upper, unit_diagonal
        self.job.trans = FLAG_NO_TRANSPOSE + trans
        self.job.kl, self.job.ku = kl, ku
        self.job.hermitian, self.job.is_absolute = hermitian, is_absolute
        if tolerance is not None and getattr(tolerance, "ndim", 0) > 0:
            raise TypeError(f"{self.name}: the tolerance must be one number")
        self.job.tolerance = -1.0 if tolerance is None else tolerance
        if tolerance is not None and not self.job.tolerance >= 0.0:
            raise ValueError(f"{self.name}: the tolerance is {tolerance}; the least is 0")

    def run(self, str name, status=None, dict choice=None):
        """Runs a routine of routines.h, and gives the results."""
        cdef const flag_py_entry *entry = &flag_py_entries[<int>ENTRIES[name]]
        self.job.checks = entry.can_fail and status is not False
        if status is False:
            status = None
        elif status is not None and not isinstance(status, _status.Status):
            raise TypeError(f"{self.name}: status must be a Status, None or False")
        self.job.is_batch = len(self.batch) > 0 or status is not None
        self.job.count = 1
        for size in self.batch:
            self.job.count *= size
        self.job.waits = (self.job.checks and status is None) or not self.access.has_streams
        if choice:
            self.choose(entry, choice)

        if self.device < 0 or self.access.select is None:
            return self.execute(entry, status)
        before = self.access.select(self.device)
        try:
            return self.execute(entry, status)
        finally:
            if before != self.device:
                self.access.select(before)
