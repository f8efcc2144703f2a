/* What the binding reads of a DLPack capsule. The layout is that of DLPack's ABI, version 1. */
#ifndef FLAG_PYTHON_TENSOR_H
#define FLAG_PYTHON_TENSOR_H

#include "job.h"

enum { DL_CPU = 1, DL_CUDA = 2, DL_CUDA_HOST = 3, DL_CUDA_MANAGED = 13 };
enum { DL_INT = 0, DL_UINT = 1, DL_FLOAT = 2, DL_COMPLEX = 5, DL_BOOL = 6 };

/* A capsule named "dltensor" starts with this. */
typedef struct flag_py_tensor {
    char *data;
    int32_t device_type, device;
    int32_t ndim;
    uint8_t code, bits;
    uint16_t lanes;
    const int64_t *shape, *strides; /* without strides it lies by rows */
    uint64_t byte_offset;
} flag_py_tensor;

/* One named "dltensor_versioned". */
typedef struct flag_py_versioned {
    uint32_t major, minor;
    void *manager, *deleter;
    uint64_t flags;
    flag_py_tensor tensor;
} flag_py_versioned;

/* One named "dlpack_exchange_api": a library's functions, which spare it the making of capsules.
   They need the GIL, and give -1 with an exception. `view` may be NULL. */
typedef struct flag_py_exchange {
    uint32_t major, minor;
    void *older, *allocator, *exporter, *importer;
    int (*view)(void *array, flag_py_tensor *tensor);
    int (*stream)(int32_t device_type, int32_t device, void **stream);
} flag_py_exchange;

/* The tensor's type, or 0 if FLAG lacks it. */
FLAG_Datatype flag_py_type_of(const flag_py_tensor *t);

/* Describes a tensor whose last `core` dimensions, up to 2, are a member, and whose others
   broadcast to `count` members. False if FLAG cannot use it in place: its strides are negative or
   make elements coincide, its members are not evenly spaced, or it is not aligned. */
bool flag_py_describe(const flag_py_tensor *t, int core, FLAG_Dim count, flag_py_array *a);

#endif
