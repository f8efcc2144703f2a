/* Contexts. A context holds a backend, a stream, workspace, options, counters and the kept status.
   Every call uses the current context of its thread. A context serves one thread at a time. */
#ifndef FLAG_CONTEXT_H
#define FLAG_CONTEXT_H

#include "types.h"

typedef struct FLAG_Context FLAG_Context;

typedef enum FLAG_Backend {
    FLAG_BACKEND_AUTO = 2000, /* the GPU if there is one, and otherwise the host */
    FLAG_BACKEND_CUDA,
    FLAG_BACKEND_HOST
} FLAG_Backend;

/* Gives the calling thread a context and makes it current. The environment variable FLAG_BACKEND
   (auto, cuda or host) chooses the backend. Calls nest: each needs its FLAG_Finalize. */
FLAG_API FLAG_Error FLAG_Init(void);

/* Undoes one FLAG_Init; the last waits for the device and ends the context, and returns a failure
 * that nobody had waited for. Free objects first. */
FLAG_API FLAG_Error FLAG_Finalize(void);

/* Makes a further context, without making it current. `device` is a CUDA device number, or -1 for
   the thread's current device. Objects pass freely between contexts of one backend and device. */
FLAG_API FLAG_Error FLAG_Context_create(FLAG_Backend backend, int device, FLAG_Context **context);

/* Waits for a context that FLAG_Context_create made, and ends it in the same way. If it was
   current, the context of FLAG_Init, or none, takes its place. */
FLAG_API FLAG_Error FLAG_Context_free(FLAG_Context *context);

/* Makes a context current on this thread. NULL leaves the thread without one. */
FLAG_API FLAG_Error FLAG_Set_context(FLAG_Context *context);
FLAG_API FLAG_Context *FLAG_Get_context(void);

/* ---- Options. Until they are set, a tuning table may choose the strategy and the look-ahead of
   an operation; see tuning.h. ---- */

/* Where diagonal blocks are factored. */
typedef enum FLAG_Strategy {
    FLAG_STRATEGY_DEVICE = 2100, /* by a fused kernel; nothing crosses the bus. The default */
    FLAG_STRATEGY_IMP1,          /* by an unblocked variant, with square roots on the CPU */
    FLAG_STRATEGY_IMP2           /* on the CPU, by libflame or BLIS */
} FLAG_Strategy;

FLAG_API FLAG_Error FLAG_Set_strategy(FLAG_Strategy strategy);
FLAG_API FLAG_Strategy FLAG_Get_strategy(void);

/* Which code runs FLAG_Gemm, FLAG_Syrk, FLAG_Herk and FLAG_Trsm on the GPU. The host backend
   ignores it. */
typedef enum FLAG_Kernels {
    FLAG_KERNELS_AUTO = 2200, /* the faster of FLAG's kernel and cuBLAS. The default */
    FLAG_KERNELS_CUBLAS,      /* always cuBLAS */
    FLAG_KERNELS_OWN,         /* FLAG's kernels, with cuBLAS for products with a vector */
    FLAG_KERNELS_PORTABLE     /* the same, and the leaves too, as GPUs before Hopper run them */
} FLAG_Kernels;

FLAG_API FLAG_Error FLAG_Set_kernels(FLAG_Kernels kernels);
FLAG_API FLAG_Kernels FLAG_Get_kernels(void);

/* The shape of the thread blocks of FLAG_QR_steps: x threads share a column, and a block takes y
   columns. x is a power of two, and x y a multiple of 32 up to 1024. The default, 0 and 0, leaves
   the choice to FLAG. The host backend ignores it. */
FLAG_API FLAG_Error FLAG_Set_thread_block(int x, int y);
FLAG_API FLAG_Error FLAG_Get_thread_block(int *x, int *y);

/* With look-ahead, a loop's next panel runs beside the rest of the update before it, on a second
   stream, and small calls share a launch. The results differ by rounding alone. On by default. */
FLAG_API FLAG_Error FLAG_Set_lookahead(bool lookahead);
FLAG_API bool FLAG_Get_lookahead(void);

/* In asynchronous mode the algorithms and FLAG_Status return without waiting, and FLAG_Sync
   delivers numerical failures. Off by default. Transfers wait in either mode. */
FLAG_API FLAG_Error FLAG_Set_async(bool async);
FLAG_API bool FLAG_Get_async(void);

/* Runs later work on a cudaStream_t of the caller's, after the work already queued. The stream
   must outlive its use here. NULL is CUDA's default stream, and the only value that the host
   backend takes. */
FLAG_API FLAG_Error FLAG_Set_stream(void *stream);

/* The stream, with all work so far queued on it, also what look-ahead had held back. Inside a loop
 * over partitions, call it before each launch of your own. A captured graph uses the context's
 * workspace, so replay it on this stream. */
FLAG_API void *FLAG_Get_stream(void);

/* Restarts the sequence of random matrices. A new context starts at seed 0. */
FLAG_API FLAG_Error FLAG_Set_seed(uint64_t seed);

/* ---- Queries ---- */

/* FLAG_BACKEND_CUDA or FLAG_BACKEND_HOST; FLAG_BACKEND_AUTO if the thread has no context. */
FLAG_API FLAG_Backend FLAG_Get_backend(void);

typedef enum FLAG_Info {
    FLAG_INFO_VERSION = 2300, /* of the library in use; needs no context */
    FLAG_INFO_BACKEND,        /* "cuda" or "host" */
    FLAG_INFO_REASON,         /* why that backend runs */
    FLAG_INFO_DEVICE,         /* the name of the GPU, or "CPU" */
    FLAG_INFO_LIBRARIES,      /* the libraries underneath, with their versions */
    FLAG_INFO_TUNING,         /* the file of the tuning table in use; empty if there is none */
    FLAG_INFO_TUNING_WARNING  /* why the tuning table, or an entry, is not used; empty otherwise */
} FLAG_Info;

/* A text that lasts as long as the context. Empty after an error. */
FLAG_API const char *FLAG_Get_info(FLAG_Info what);

/* The memory in which objects are made. Either pointer may be NULL. */
FLAG_API FLAG_Error FLAG_Get_memory(size_t *free_bytes, size_t *total_bytes);

/* Whether double precision runs at half the rate of single or better, as on the host and on GPUs
   for data centres. Most others run it at 1/32 or 1/64 of that rate. */
FLAG_API bool FLAG_Has_fast_double(void);

/* Traffic between the CPU and objects. The host backend counts the same moves as a GPU would. */
typedef enum FLAG_Counter {
    FLAG_COUNT_UPLOADS = 2400,
    FLAG_COUNT_DOWNLOADS,
    FLAG_COUNT_BYTES_UP,
    FLAG_COUNT_BYTES_DOWN
} FLAG_Counter;

FLAG_API int64_t FLAG_Get_count(FLAG_Counter counter);
FLAG_API FLAG_Error FLAG_Reset_counts(void);

#endif
