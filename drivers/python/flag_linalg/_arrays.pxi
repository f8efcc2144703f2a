# The arrays of a call, as _core.pyx sees them.

cdef dict ACCESS = {}


@cython.final
cdef class Access:
    """What each call asks of a Library, looked up once. After a large call, every step in
    Python takes microseconds."""

    cdef object library, adopt, empty_strided, select, types
    cdef bint has_streams
    cdef const flag_py_exchange *exchange

    def __init__(self, library):
        self.library, self.adopt, self.has_streams = library, library.adopt, library.has_streams
        self.select = None if library.has_one_gpu else library.select
        self.empty_strided = library.empty_strided
        self.types = tuple([getattr(library.xp, name, name) for name in TYPES])
        if PyCapsule_IsValid(library.exchange, "dlpack_exchange_api"):
            self.exchange = <flag_py_exchange *>PyCapsule_GetPointer(
                library.exchange, "dlpack_exchange_api"
            )
            if self.exchange.major != 1 or self.exchange.view == NULL:
                self.exchange = NULL


cdef Access access_to(array):
    access = ACCESS.get(type(array))
    if access is None:
        access = ACCESS[type(array)] = Access(_libraries.library_of(array))
    return <Access>access


@cython.no_gc
cdef class Operand:
    """An array whose last `core` dimensions are a member. It keeps the tensor's memory alive."""

    cdef object array, capsule
    cdef flag_py_tensor tensor
    cdef int core
    cdef bint holds_indices

    cdef int hold(self, Call call, array) except -1:
        cdef const flag_py_versioned *versioned
        self.array = array
        if call.access.exchange != NULL:
            if call.access.exchange.view(<void *>array, &self.tensor) == 0:
                return 0
            PyErr_Clear()  # PyTorch's has a backtrace of C++ in it, and that of `export` has none
        self.capsule = call.library.export(array, call.stream)
        if not PyCapsule_IsValid(self.capsule, "dltensor_versioned"):
            self.tensor = (<flag_py_tensor *>PyCapsule_GetPointer(self.capsule, "dltensor"))[0]
            return 0
        versioned = <flag_py_versioned *>PyCapsule_GetPointer(self.capsule, "dltensor_versioned")
        if versioned.major != 1:
            raise BufferError(f"the array has version {versioned.major} of DLPack, not 1")
        self.tensor = versioned.tensor
        return 0

    cdef int device(self) except -2:
        """The number of a CUDA device, or -1 for the host."""
        if self.tensor.device_type == DL_CUDA or self.tensor.device_type == DL_CUDA_MANAGED:
            return self.tensor.device
        if self.tensor.device_type == DL_CPU or self.tensor.device_type == DL_CUDA_HOST:
            return -1
        raise ValueError("an array is neither on the CPU nor on a CUDA device")

    cdef tuple dimensions(self, int first, int end):
        if end - first < 2:
            return (self.tensor.shape[first],) if first < end else ()
        return tuple([self.tensor.shape[d] for d in range(first, end)])

    cdef int64_t extent(self, int d) noexcept:
        """Of a member."""
        return self.tensor.shape[self.tensor.ndim - self.core + d]

    cdef tuple batch(self):
        return self.dimensions(0, self.tensor.ndim - self.core)

    cdef tuple member(self):
        return self.dimensions(self.tensor.ndim - self.core, self.tensor.ndim)

    cdef bint is_integral(self) noexcept:
        cdef int code = self.tensor.code
        return code == DL_INT or code == DL_UINT or code == DL_BOOL


@cython.final
@cython.no_gc
cdef class Result(Operand):
    """A new array without gaps. FLAG is fastest if its members lie by columns."""

    cdef tuple extents  # of a member
    cdef FLAG_Datatype type
    cdef bint by_columns

    cdef tuple strides(self, tuple batch):
        cdef tuple strides = ()
        step = 1
        if self.core == 2:
            m, n = self.extents
            strides, step = (1, m) if self.by_columns else (n, 1), m * n
        elif self.core == 1:
            strides, step = (1,), self.extents[0]
        for size in reversed(batch):
            strides, step = (step,) + strides, step * size
        return strides

    cdef int allocate(self, Call call, flag_py_array *a) except -1:
        """A library that cannot make any strides makes the transpose."""
        cdef Access access = call.access
        cdef bint transposes = self.by_columns and access.empty_strided is None
        self.core = len(self.extents)
        shape = call.batch + (self.extents[::-1] if transposes else self.extents)
        dtype = access.types[self.type - FLAG_FLOAT]
        if access.empty_strided is None:
            array = call.library.empty(call.like, shape, dtype)
        elif self.type == call.like_type:
            array = access.empty_strided(call.like, shape, self.strides(call.batch))
        else:
            array = access.empty_strided(call.like, shape, self.strides(call.batch), dtype=dtype)
        self.hold(call, array)
        if not flag_py_describe(&self.tensor, self.core, call.job.count, a):
            raise BufferError(f"{call.name}: a new array has no usable layout")
        if transposes:
            a.m, a.n, a.rs, a.cs = a.n, a.m, a.cs, a.rs
        return 0

    cdef object finish(self, Call call):
        if call.access.empty_strided is not None:
            return self.array
        return call.library.finish(self.array, call.batch + self.extents, self.by_columns)
