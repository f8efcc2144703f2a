# What the compiled module uses of FLAG and of ../src.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t


cdef extern from "flag.h" nogil:
    ctypedef struct FLAG_Obj:
        pass
    ctypedef int FLAG_Datatype
    ctypedef int FLAG_Method
    enum:
        FLAG_SUCCESS, FLAG_ERROR_ARGUMENT, FLAG_ERROR_SHAPE, FLAG_ERROR_MEMORY
        FLAG_ERROR_NOT_POSITIVE_DEFINITE, FLAG_WARNING_ILL_CONDITIONED
        FLAG_FLOAT, FLAG_DOUBLE, FLAG_COMPLEX, FLAG_DOUBLE_COMPLEX, FLAG_INT
        FLAG_NO_TRANSPOSE, FLAG_STRATEGY_DEVICE, FLAG_INFO_VERSION
        FLAG_METHOD_CHOL, FLAG_METHOD_LU, FLAG_METHOD_QR
    const char *FLAG_Get_info(int what)


cdef extern from "job.h" nogil:
    enum:
        MOST_OPERANDS, FLAG_STATUS_WORDS
    ctypedef struct flag_py_array:
        void *data
        FLAG_Datatype type
        int64_t m, n, rs, cs, ms
        bint is_shared
    ctypedef struct flag_py_context:
        pass
    ctypedef struct flag_py_job:
        flag_py_array *arrays
        int operands, strategy, trans, error
        bint is_batch, checks, waits, upper, unit_diagonal, hermitian, is_absolute
        int64_t count, block_size, kl, ku, member, column, rank
        void *statuses
        void *stream
        flag_py_context *context
        const char *variant
        double tolerance
        char *message
    ctypedef void (*routine "flag_py_routine *")(flag_py_job *, const FLAG_Obj *) noexcept
    void flag_py_run(flag_py_job *job, routine)
    void flag_py_open(flag_py_job *job, int device)
    void flag_py_close(flag_py_context *context)


cdef extern from "choice.h":
    const char *flag_py_variant(FLAG_Method method, int k)


cdef extern from "tensor.h":
    enum:
        DL_CPU, DL_CUDA, DL_CUDA_HOST, DL_CUDA_MANAGED, DL_INT, DL_UINT, DL_BOOL
    ctypedef struct flag_py_tensor:
        int32_t device_type, device, ndim
        uint8_t code, bits
        const int64_t *shape
    ctypedef struct flag_py_versioned:
        uint32_t major
        flag_py_tensor tensor
    ctypedef struct flag_py_exchange:
        uint32_t major
        int (*view)(void *array, flag_py_tensor *tensor) noexcept
        int (*stream)(int32_t device_type, int32_t device, void **stream) except -1
    FLAG_Datatype flag_py_type_of(const flag_py_tensor *t)
    bint flag_py_describe(const flag_py_tensor *t, int core, int64_t count, flag_py_array *a)


cdef extern from "routines.h":
    ctypedef struct flag_py_entry:
        const char *name
        routine run
        FLAG_Method method
        bint can_fail, fuses
    const flag_py_entry *flag_py_entries
