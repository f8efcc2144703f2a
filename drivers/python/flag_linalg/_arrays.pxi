# The arrays of a call, as _core.pyx sees them.

@cython.final
cdef class Operand:
    """An array whose last `core` dimensions are a member. The capsule keeps its memory alive."""

    cdef object array, capsule
    cdef const flag_py_tensor *tensor
    cdef int core
    cdef bint holds_indices

    cdef int hold(self, library, array, stream) except -1:
        cdef const flag_py_versioned *versioned
        self.array = array
        self.capsule = library.export(array, stream)
        if not PyCapsule_IsValid(self.capsule, "dltensor_versioned"):
            self.tensor = <flag_py_tensor *>PyCapsule_GetPointer(self.capsule, "dltensor")
            return 0
        versioned = <flag_py_versioned *>PyCapsule_GetPointer(self.capsule, "dltensor_versioned")
        if versioned.major != 1:
            raise BufferError(f"the array has version {versioned.major} of DLPack, not 1")
        self.tensor = &versioned.tensor
        return 0

    cdef int device(self) except -2:
        """The number of a CUDA device, or -1 for the host."""
        if self.tensor.device_type == DL_CUDA or self.tensor.device_type == DL_CUDA_MANAGED:
            return self.tensor.device
        if self.tensor.device_type == DL_CPU or self.tensor.device_type == DL_CUDA_HOST:
            return -1
        raise ValueError("an array is neither on the CPU nor on a CUDA device")

    cdef tuple dimensions(self, int first, int end):
        return tuple([self.tensor.shape[d] for d in range(first, end)]) if first < end else ()

    cdef tuple batch(self):
        return self.dimensions(0, self.tensor.ndim - self.core)

    cdef tuple member(self):
        return self.dimensions(self.tensor.ndim - self.core, self.tensor.ndim)

    cdef bint is_integral(self) noexcept:
        cdef int code = self.tensor.code
        return code == DL_INT or code == DL_UINT or code == DL_BOOL


@cython.final
cdef class Result:
    """A new array without gaps. FLAG is fastest if its members lie by columns."""

    cdef tuple member
    cdef FLAG_Datatype type
    cdef bint by_columns
    cdef object array
    cdef Operand stored  # unless the library can make any strides: the array, or its transpose

    cdef int allocate(self, Call call, flag_py_array *a) except -1:
        cdef int core = len(self.member)
        dtype = TYPES[self.type - FLAG_FLOAT]
        if call.library.makes_strides:
            a.type, a.is_shared = self.type, False
            a.m = self.member[0] if core > 0 else 1
            a.n = self.member[1] if core > 1 else 1
            a.rs = 1 if self.by_columns else a.n
            a.cs = a.m if self.by_columns else 1
            a.ms = a.m * a.n
            strides, step = (a.rs, a.cs)[:core], a.ms
            for size in reversed(call.batch):
                strides, step = (step,) + strides, step * size
            shape = call.batch + self.member
            self.array, address = call.library.empty_strided(call.like, shape, strides, dtype)
            a.data = <void *><uintptr_t>address
            return 0
        shape = call.batch + (self.member[::-1] if self.by_columns else self.member)
        self.stored = Operand.__new__(Operand)
        self.stored.hold(call.library, call.library.empty(call.like, shape, dtype), call.stream)
        if not flag_py_describe(self.stored.tensor, core, call.job.count, a):
            raise BufferError(f"{call.name}: a new array has no usable layout")
        if self.by_columns:
            a.m, a.n, a.rs, a.cs = a.n, a.m, a.cs, a.rs
        return 0

    cdef object finish(self, Call call):
        if self.stored is None:
            return self.array
        return call.library.finish(self.stored.array, call.batch + self.member, self.by_columns)
