/* The parts of the CUDA backend, and the state that they share. */
#ifndef FLAG_GPU_H
#define FLAG_GPU_H

#include <cuda_runtime_api.h>

#include "backend/backend.h"
#include "cublas_library.h"

#if CUDART_VERSION < 12000
#error "FLAG needs CUDA 12.0 or later. `make NVCC=` builds the host backend alone."
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The stream orders the kernels, so each may use the workspace as it likes. */
enum { GPU_WORKSPACE_BYTES = 4 << 20 };

enum { CUBLAS_WORKSPACE_BYTES = 32 << 20 }; /* what cuBLAS recommends for Hopper */

/* The shared memory that a block can have on Hopper and on any GPU, and the side of a real tile on
 * Hopper. */
enum { HOPPER_SHARED_BYTES = 227 << 10, PORTABLE_SHARED_BYTES = 99 << 10, LARGE_TILE = 128 };

/* The largest order for flag_gpu_small_trsm. Older GPUs have the shared memory for half of it. */
enum { SMALL_TRIANGLE = 256 };

/* The largest real order for flag_gpu_wide_trsm. The complex one is half of it. */
enum { WIDE_TRIANGLE = 128 };

/* The most that a fused LU or QR panel takes. Each block needs a multiprocessor. */
enum { PANEL_WIDTH = 128, PANEL_ROWS_PER_BLOCK = 512, PANEL_MOST_BLOCKS = 128 };

/* The columns that flag_gpu_qr_sweep takes in one pass. */
enum { QR_SWEEP_WIDTH = 8 };

/* The most threads that carry pageable memory across the bus. */
enum { MOST_STAGING_THREADS = 8 };

/* Pinned memory of one of them, in two halves with an event each. It is made when first needed. */
typedef struct flag_staging_buffer {
    char *memory;
    cudaEvent_t crossed[2];
} flag_staging_buffer;

/* The blocks of a cluster talk by st.async, which came with CUDA 12.1. */
enum { HAS_ASYNCHRONOUS_STORES = CUDART_VERSION >= 12010 };

/* What both the card and the code that runs on it can do. */
typedef struct flag_gpu_properties {
    int multiprocessors;
    bool large_tiles; /* Hopper's matrix instruction and shared memory */
    bool clusters, memory_pools, fast_double;
} flag_gpu_properties;

typedef struct flag_scratch {
    cudaMemPool_t pool; /* NULL on a card that has none */
    struct flag_scratch_block *blocks;
} flag_scratch;

typedef struct flag_gpu {
    flag_gpu_properties has;
    cudaStream_t stream, own_stream;
    cudaEvent_t handover;     /* orders a new stream behind the old one */
    cudaStream_t side_stream; /* of high priority, for the pivots of OP_QR_STEPS */
    cudaEvent_t progress[2];  /* of the stream and the side stream */
    cudaEvent_t signals[MOST_SIGNALS];
    flag_scratch scratch; /* kept by the parent */
    cublasHandle_t cublas;
    const struct flag_gpu
        *cublas_user; /* the lane that the handle is set up for; kept by the parent */
    void *cublas_workspace;
    void *workspace;
    flag_failure *failure; /* host memory that kernels write, so reading it needs no copy */

    /* Which member of a batch that is to name, as batch/report.cuh says; kept by the parent */
    struct flag_race *race;
    uint64_t batch_steps;
    bool is_in_batch_step;

    flag_staging_buffer staging[MOST_STAGING_THREADS];
    int cluster_blocks; /* the most that a panel's cluster can have; 0 until the first one */
} flag_gpu;

static inline flag_gpu *flag_gpu_of(const flag_device *device)
{
    return (flag_gpu *)device->state;
}

/* The state of the parent, if the device is a lane beside one. */
static inline flag_gpu *flag_gpu_root(const flag_device *device)
{
    return flag_gpu_of(device->parent != NULL ? device->parent : device);
}

static inline bool flag_gpu_runs_as_hopper(const flag_device *device)
{
    return flag_gpu_of(device)->has.large_tiles && device->kernels != FLAG_KERNELS_PORTABLE;
}

static inline bool flag_gpu_panel_fits(const flag_device *device, flag_view a)
{
    return a.n <= a.m && a.n <= PANEL_WIDTH && a.m <= device->advice.panel_rows;
}

/* The columns that a recursive leaf factors first. */
static inline FLAG_Dim flag_gpu_left_part(flag_view a)
{
    if (a.n > a.m)
        return a.m;
    return a.n > PANEL_WIDTH ? (a.n / PANEL_WIDTH + 1) / 2 * PANEL_WIDTH : a.n / 2;
}

/* common.c. These translate a result, and note its cause in the device. */
FLAG_Error flag_gpu_check(flag_device *device, cudaError_t result);
FLAG_Error flag_gpu_check_cublas(flag_device *device, cublasStatus_t result);

/* Sets the handle of cuBLAS up for this device, unless it is. */
FLAG_Error flag_gpu_take_cublas(flag_device *device);

bool flag_gpu_is_capturing(cudaStream_t stream);

/* properties.c: fills in the device's number, name and properties, and makes it the current one. */
FLAG_Error flag_gpu_identify(flag_device *device);

/* architecture.cu: that of the code which runs on the current device, as in compute_90. */
cudaError_t flag_gpu_compiled_architecture(int *architecture);

/* scratch.c. The parent opens and closes. Trimming, after a wait, frees what is idle. */
cudaError_t flag_gpu_open_scratch(const flag_device *device);
void flag_gpu_close_scratch(const flag_device *device);
cudaError_t flag_gpu_take_scratch(const flag_device *device, size_t bytes, void **data);
void flag_gpu_release_scratch(const flag_device *device, void *data);
void flag_gpu_trim_scratch(const flag_device *device);

/* memory.c */
void *flag_gpu_allocate(flag_device *device, flag_memory memory, size_t bytes);
void flag_gpu_release(flag_device *device, flag_memory memory, void *data);
FLAG_Error flag_gpu_measure(flag_device *device, size_t *free_bytes, size_t *total_bytes);
int flag_gpu_locate(const void *data);
void flag_gpu_prefetch(flag_device *device, const void *data, size_t bytes);

/* transfer.c: the backend's `move` */
FLAG_Error flag_gpu_move(flag_device *device, flag_direction direction, flag_view host,
                         flag_view resident);

/* A move between views that are stored by columns, through pinned memory. The host's
   part of it is done on return. */
FLAG_Error flag_gpu_move_staged(flag_device *device, flag_direction direction, flag_view host,
                                flag_view resident, flag_region region);
void flag_gpu_close_staging(flag_gpu *gpu);

/* batch/report.cu. After a wait that has found a failure, the second names its member, if any. */
cudaError_t flag_gpu_open_race(flag_gpu *gpu);
FLAG_Error flag_gpu_end_race(flag_device *device, flag_failure *failure);

/* clock.c */
bool flag_gpu_mark(flag_device *device, flag_mark *mark);
double flag_gpu_elapsed(flag_mark from, flag_mark to);
void flag_gpu_unmark(flag_mark mark);
void flag_gpu_annotate(const char *name);

/* Small kernels. The last two are OP_GEMM for a 1 x 1 c, and OP_GEMM or OP_SYRK of depth 1. */
flag_kernel flag_gpu_map, flag_gpu_convert, flag_gpu_reduce, flag_gpu_sqrt, flag_gpu_dot,
    flag_gpu_rank_one;

/* OP_TRMM */
flag_kernel flag_gpu_trmm;

/* OP_GEMM and OP_SYRK with a small result, on Hopper */
flag_kernel flag_gpu_small_product;

/* The kernels on tiles: OP_GEMM and OP_SYRK; OP_CHOL */
flag_kernel flag_gpu_tiled_product, flag_gpu_tiled_chol;

/* OP_GEMM and OP_SYRK for a device with `low_precision`, if they fit */
flag_kernel flag_gpu_low_precision_product;
bool flag_gpu_low_precision_fits(const flag_op *op);

/* OP_TRSM with a small triangle; with many right-hand sides too; with a few, if they fit */
flag_kernel flag_gpu_small_trsm, flag_gpu_wide_trsm, flag_gpu_trsv;
bool flag_gpu_trsv_fits(const flag_op *op);

/* OP_TRSM with a large triangle, in one launch, if it fits */
flag_kernel flag_gpu_thin_trsm;
bool flag_gpu_thin_trsm_fits(const flag_op *op);

/* OP_LU; the same for a tall panel, with the rows left where they are; OP_CHECK */
flag_kernel flag_gpu_lu, flag_gpu_lu_panel, flag_gpu_check_pivots;

/* OP_PERMUTE without merged steps, also on a batch; the same for one matrix by whole columns, with
   or without, if it fits */
flag_kernel flag_gpu_gather, flag_gpu_scatter;
bool flag_gpu_scatter_fits(const flag_op *op);

/* OP_QR; the same for a panel that fits; the same in one slower launch; OP_QR_STEPS */
flag_kernel flag_gpu_qr, flag_gpu_qr_panel, flag_gpu_qr_sweep, flag_gpu_qr_steps;

/* OP_QR_PIV */
flag_kernel flag_gpu_qr_piv;
bool flag_gpu_fuses_pivoting(const flag_device *device, const flag_op *op);

/* OP_QR_PIV and OP_QR_RANK with at most a block for each member, and whether that is fast */
flag_kernel flag_gpu_batch_qr_piv;
bool flag_gpu_pivots_together(flag_view a);

/* The step of factored.h for NO_FACTORS, if it fits */
FLAG_Error flag_gpu_batch_lstsq(flag_device *device, const flag_factored_op *op);
bool flag_gpu_batch_lstsq_fits(const flag_device *device, const flag_factored_op *op);

/* OP_COLUMN_NORMS, OP_COLUMN_DOTS and OP_DOWNDATE; the last for a batch */
flag_kernel flag_gpu_norms, flag_gpu_batch_downdate;

/* For a matrix or a batch: the guards; OP_WEIGH_ROWS; OP_PAD and OP_PICK; a `shifted` OP_LU */
flag_kernel flag_gpu_guard, flag_gpu_weigh_rows, flag_gpu_members, flag_gpu_shifted_lu;

/* The plane rotations, likewise */
flag_kernel flag_gpu_givens_rows, flag_gpu_givens_columns, flag_gpu_givens_apply;

/* OP_TRINV and OP_TTMM */
flag_kernel flag_gpu_triangle;

/* The banded operations */
flag_kernel flag_gpu_band_reduce, flag_gpu_band_gemm, flag_gpu_band_factor, flag_gpu_band_unswap,
    flag_gpu_band_solve, flag_gpu_band_sweep, flag_gpu_tridiagonal;

/* OP_TRIDIAGONAL in partitions; the same, or an OP_SOLVE with `pivoting` if it fits, by LU */
flag_kernel flag_gpu_partitioned_tridiagonal, flag_gpu_pivoted_solve;
bool flag_gpu_pivoted_solve_fits(const flag_op *op);

/* Beyond this order, one thread takes longer over a tridiagonal system than its partitions do. */
enum { LONGEST_PIVOTED = 20 };

flag_kernel *flag_gpu_for_band_batch(const flag_op *op); /* NULL leaves it to batch/choice.c */
bool flag_gpu_band_sweep_fits(const flag_op *op);
bool flag_gpu_fuses_band(const flag_device *device, const flag_op *op);

/* The banded leaves in a sliding window, and whether an operation suits that or the tiles */
flag_kernel flag_gpu_window;
bool flag_gpu_window_fits(const flag_device *device, const flag_op *op);
bool flag_gpu_tiled_chol_fits(const flag_device *device, const flag_op *op);

/* The steps of simplex.h, stepwise.h, cg.h and accuracy.h */
FLAG_Error flag_gpu_accuracy(flag_device *device, const struct flag_accuracy_op *op);
FLAG_Error flag_gpu_simplex(flag_device *device, const struct flag_simplex_op *op);
FLAG_Error flag_gpu_stepwise(flag_device *device, const struct flag_stepwise_op *op);
FLAG_Error flag_gpu_cg(flag_device *device, const struct flag_cg_op *op);
FLAG_Error flag_gpu_teach(flag_device *device, const struct flag_cg_kernels *kernels,
                          const flag_op *op);

/* The backend's `list` */
FLAG_Error flag_gpu_list(flag_device *device, const flag_op *ops, int count);

/* Any operation on a batch */
flag_kernel flag_gpu_batch;

/* The `first_member` of a lone matrix that runs as a batch, and so fails as a matrix does */
enum { NO_MEMBER = -1 };

/* single.c: OP_CHOL and OP_TRSM, and whether they keep a type out of double precision */
flag_kernel flag_gpu_lone_chol, flag_gpu_lone_trsm;
bool flag_gpu_avoids_double(const flag_device *device, FLAG_Datatype type);

/* The backend's `factored` and `fuses_factored` */
FLAG_Error flag_gpu_factored(flag_device *device, const flag_factored_op *op);
bool flag_gpu_fuses_factored(const flag_device *device, const flag_factored_op *op);

/* Any product, by cuBLAS. Of those on a batch, only an OP_GEMM that needs no copy. */
flag_kernel flag_gpu_cublas;
bool flag_gpu_cublas_takes_batch(const flag_op *op);

/* choice.c: the faster of the above for a shape */
flag_kernel flag_gpu_gemm, flag_gpu_gemmt, flag_gpu_syrk, flag_gpu_trsm, flag_gpu_permute;
flag_advice flag_gpu_advice(const flag_gpu *gpu);

#ifdef __cplusplus
}
#endif

#endif
