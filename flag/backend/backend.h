/* The table of functions that a backend provides. */
#ifndef FLAG_BACKEND_H
#define FLAG_BACKEND_H

#include <flag/context.h>

#include "advice.h"
#include "factored.h"
#include "op.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The device number of host memory. */
enum { DEVICE_HOST = -1 };

/* How many signals a device has. */
enum { MOST_SIGNALS = 32 };

/* From this size on, a move is worth several threads, or leaving half of it out. */
enum { LARGE_MOVE_BYTES = 4 << 20 };

/* A backend at work for one context. */
typedef struct flag_device {
    const struct flag_backend *backend;
    void *state;                      /* the backend's own */
    const char *lane;                 /* its name in traces */
    const struct flag_device *parent; /* set for a lane of high priority beside another device */
    int number;
    FLAG_Kernels kernels;
    int thread_block[2]; /* the shape of OP_QR_STEPS's blocks, or zeros for the backend's own */
    flag_advice advice;

    /* Products in single precision may run on half-precision tensor cores, which needs elements of
       moderate size. OP_SYRK may then spoil the other triangle. */
    bool low_precision;

    char name[256];
    char libraries[128];
    const char *fault; /* the cause of the last error that a backend function returned */
} flag_device;

typedef enum flag_memory {
    MEMORY_OBJECT,  /* lasts beyond the context, and any context may release it */
    MEMORY_MANAGED, /* likewise, and the CPU can use it too */
    MEMORY_SCRATCH, /* taken and released in the order of the queued work */
    MEMORY_STAGING  /* host memory that moves to and from the device quickly */
} flag_memory;

/* A moment in a device's work. */
typedef union flag_mark {
    void *event;
    double seconds;
} flag_mark;

typedef FLAG_Error flag_kernel(flag_device *device, const flag_op *op);

/* A kernel for each kind of operation, or NULL. Each queues its work. */
typedef struct flag_kernels {
    flag_kernel *elementwise, *of[OP_KINDS];
} flag_kernels;

static inline flag_kernel *flag_kernel_for(const flag_kernels *table, flag_op_kind kind)
{
    return flag_is_elementwise(kind) ? table->elementwise : table->of[kind];
}

struct flag_accuracy_op;
struct flag_cg_kernels;
struct flag_cg_op;
struct flag_simplex_op;
struct flag_stepwise_op;

typedef struct flag_backend {
    FLAG_Backend id;
    const char *name;

    /* Life and ordering. `open` fills in the device, whose number it may be given. `wait` gives
       the first failure since the last wait. */
    FLAG_Error (*open)(flag_device *device);
    void (*close)(flag_device *device);
    FLAG_Error (*activate)(flag_device *device); /* before the thread uses the device */
    FLAG_Error (*wait)(flag_device *device, flag_failure *failure);
    FLAG_Error (*set_stream)(flag_device *device, void *stream);
    void *(*get_stream)(const flag_device *device);

    /* Between a device and its parent, which share one record of failures. `signal` marks the end
       of the work so far, and `await` puts later work behind the latest such mark of the other. */
    FLAG_Error (*signal)(flag_device *device, int signal);
    FLAG_Error (*await)(flag_device *device, const flag_device *other, int signal);

    /* Memory. `locate` gives the number of the device that holds an address. `move` queues a copy
       between a host view and a device view of one shape, the host one stored by columns. */
    void *(*allocate)(flag_device *device, flag_memory memory, size_t bytes);
    void (*release)(flag_device *device, flag_memory memory, void *data);
    FLAG_Error (*measure)(flag_device *device, size_t *free_bytes, size_t *total_bytes);
    int (*locate)(const void *data);
    FLAG_Error (*move)(flag_device *device, flag_direction direction, flag_view host,
                       flag_view resident);

    /* Queues the return of MEMORY_MANAGED to the device, as a hint. NULL if that is host memory. */
    void (*prefetch)(flag_device *device, const void *data, size_t bytes);

    /* `move` for REGION_LOWER or REGION_UPPER of views that are both stored by columns. An upload
       may spoil the rest of the device's. NULL if the device works on host memory. */
    FLAG_Error (*move_triangle)(flag_device *device, flag_direction direction, flag_view host,
                                flag_view resident, flag_region region);

    /* Time. `mark` queues a stamp, and `elapsed` compares two that the device has passed.
       `annotate` opens a named range for profilers, or with NULL closes one. */
    bool (*mark)(flag_device *device, flag_mark *mark);
    double (*elapsed)(flag_mark from, flag_mark to);
    void (*unmark)(flag_mark mark);
    void (*annotate)(const char *name);

    /* The operations of op.h. The banded leaves, OP_TRSM, OP_ELIMINATE and OP_REFLECT need take
       only what `fuses_band` accepts. */
    flag_kernels dense, banded;
    bool (*fuses_band)(const flag_device *device, const flag_op *op);
    bool (*fuses_pivoting)(const flag_device *device, const flag_op *op); /* the pivoted QRs */

    /* The same for the kinds that a backend may lack. NULL if it takes none. */
    bool (*fuses_spectral)(const flag_device *device, const flag_op *op);

    /* Any operation on a batch. Of the members that fail, the first counts. */
    flag_kernel *batch;

    /* It need take only what the second accepts. Both are NULL if fusing gains nothing. */
    FLAG_Error (*factored)(flag_device *device, const flag_factored_op *op);
    bool (*fuses_factored)(const flag_device *device, const flag_factored_op *op);

    /* Operations that list.h calls small, one after the other. NULL if that gains nothing. */
    FLAG_Error (*list)(flag_device *device, const flag_op *ops, int count);

    /* The fused steps of solvers */
    FLAG_Error (*simplex)(flag_device *device, const struct flag_simplex_op *op);
    FLAG_Error (*stepwise)(flag_device *device, const struct flag_stepwise_op *op);
    FLAG_Error (*cg)(flag_device *device, const struct flag_cg_op *op);
    FLAG_Error (*accuracy)(flag_device *device, const struct flag_accuracy_op *op);

    /* By the chosen teaching kernel: OP_AXPY on columns, or c := a b as an OP_GEMM for a column b,
       where a is square or a single row. */
    FLAG_Error (*teach)(flag_device *device, const struct flag_cg_kernels *kernels,
                        const flag_op *op);
} flag_backend;

/* Gives an operation to the kernel that serves it. */
flag_kernel flag_dispatch;

extern const flag_backend flag_host_backend;
extern const flag_backend flag_cuda_backend; /* if FLAG_WITH_CUDA is defined */

#ifdef __cplusplus
}
#endif

#endif
