/* The CUDA backend's table, and the life and ordering of a device. */
#include <stdio.h>

#include "backend/sylvester.h"
#include "band/kernels.h"
#include "blas/streamed.h"
#include "core/heap.h"
#include "factor/expanded.h"
#include "givens/sequences.h"
#include "gpu.h"
#include "ldl/kernels.h"
#include "lone.h"
#include "solvers/ldl_blocks.h"
#include "spectral/kernels.h"

static FLAG_Error activate(flag_device *device)
{
    int current = -1;
    if (cudaGetDevice(&current) == cudaSuccess && current == device->number)
        return FLAG_SUCCESS;
    return flag_gpu_check(device, cudaSetDevice(device->number));
}

static FLAG_Error use_stream(flag_device *device, cudaStream_t stream)
{
    flag_gpu *gpu = flag_gpu_of(device);
    gpu->stream = stream;
    gpu->cublas_user = NULL;
    return flag_gpu_take_cublas(device);
}

/* What a device shares with the lane beside it. */
static cudaError_t acquire_shared(const flag_device *device)
{
    flag_gpu *gpu = flag_gpu_of(device);
    cudaError_t result = flag_gpu_open_scratch(device);
    if (result == cudaSuccess)
        result = cudaHostAlloc((void **)&gpu->failure, sizeof *gpu->failure, cudaHostAllocMapped);
    if (result == cudaSuccess)
        *gpu->failure = (flag_failure){.code = FLAG_SUCCESS};
    return result == cudaSuccess ? flag_gpu_open_race(gpu) : result;
}

static cudaError_t acquire(const flag_device *device)
{
    flag_gpu *gpu = flag_gpu_of(device);
    const flag_device *parent = device->parent;

    /* A context's stream is a blocking one, so that it follows the caller's work on the default
       stream. A lane beside it has the highest priority, to which CUDA clamps any lower number. */
    cudaError_t result = cudaSetDevice(device->number);
    if (result == cudaSuccess)
        result = parent == NULL ? cudaStreamCreate(&gpu->own_stream)
                                : cudaStreamCreateWithPriority(&gpu->own_stream,
                                                               cudaStreamNonBlocking, INT8_MIN);
    if (result == cudaSuccess)
        result = cudaStreamCreateWithPriority(&gpu->side_stream, cudaStreamNonBlocking, INT8_MIN);
    for (int k = 0; k < 2 && result == cudaSuccess; k++)
        result = cudaEventCreateWithFlags(&gpu->progress[k], cudaEventDisableTiming);
    for (int k = 0; k < MOST_SIGNALS && result == cudaSuccess; k++)
        result = cudaEventCreateWithFlags(&gpu->signals[k], cudaEventDisableTiming);
    if (result == cudaSuccess)
        result = cudaEventCreateWithFlags(&gpu->handover, cudaEventDisableTiming);
    if (result == cudaSuccess)
        result = cudaMalloc(&gpu->workspace, GPU_WORKSPACE_BYTES);
    if (result == cudaSuccess)
        result = cudaMalloc(&gpu->cublas_workspace, CUBLAS_WORKSPACE_BYTES);
    if (parent == NULL)
        return result == cudaSuccess ? acquire_shared(device) : result;
    gpu->cublas = flag_gpu_of(parent)->cublas;
    gpu->failure = flag_gpu_of(parent)->failure;
    return result;
}

static void close_gpu(flag_device *device)
{
    flag_gpu *gpu = flag_gpu_of(device);
    if (device->parent != NULL)
        flag_gpu_of(device->parent)->cublas_user = NULL;
    else if (gpu->cublas != NULL)
        flag_cublas.cublasDestroy(gpu->cublas);
    if (gpu->failure != NULL && device->parent == NULL)
        cudaFreeHost(gpu->failure);
    if (gpu->race != NULL)
        cudaFree(gpu->race);
    flag_gpu_close_staging(gpu);
    if (gpu->cublas_workspace != NULL)
        cudaFree(gpu->cublas_workspace);
    if (gpu->workspace != NULL)
        cudaFree(gpu->workspace);
    if (device->parent == NULL)
        flag_gpu_close_scratch(device);
    for (int k = 0; k < MOST_SIGNALS && gpu->signals[k] != NULL; k++)
        cudaEventDestroy(gpu->signals[k]);
    if (gpu->handover != NULL)
        cudaEventDestroy(gpu->handover);
    for (int k = 0; k < 2 && gpu->progress[k] != NULL; k++)
        cudaEventDestroy(gpu->progress[k]);
    if (gpu->side_stream != NULL)
        cudaStreamDestroy(gpu->side_stream);
    if (gpu->own_stream != NULL)
        cudaStreamDestroy(gpu->own_stream);
    flag_heap_release(gpu);
}

static void name_libraries(flag_device *device)
{
    int runtime = 0;
    int cublas = 0;
    cudaRuntimeGetVersion(&runtime);
    flag_cublas.cublasGetVersion(flag_gpu_of(device)->cublas, &cublas);
    snprintf(device->libraries, sizeof device->libraries, "CUDA %d.%d, cuBLAS %d.%d.%d",
             runtime / 1000, runtime % 1000 / 10, cublas / 10000, cublas / 100 % 100, cublas % 100);
}

static FLAG_Error load_cublas(flag_device *device)
{
    device->fault = flag_cublas_load();
    return device->fault != NULL ? FLAG_ERROR_BACKEND : FLAG_SUCCESS;
}

static FLAG_Error open_gpu(flag_device *device)
{
    flag_gpu *gpu = flag_heap_allocate(sizeof *gpu);
    if (gpu == NULL)
        return flag_gpu_check(device, cudaErrorMemoryAllocation);
    *gpu = (flag_gpu){0};
    device->state = gpu;

    FLAG_Error error = flag_gpu_identify(device);
    if (error == FLAG_SUCCESS)
        error = load_cublas(device);
    if (error == FLAG_SUCCESS)
        error = flag_gpu_check(device, acquire(device));
    if (error == FLAG_SUCCESS && device->parent == NULL)
        error = flag_gpu_check_cublas(device, flag_cublas.cublasCreate(&gpu->cublas));
    if (error == FLAG_SUCCESS)
        error = use_stream(device, gpu->own_stream);
    if (error == FLAG_SUCCESS)
        name_libraries(device);
    else
        close_gpu(device);
    return error;
}

static FLAG_Error wait_for_gpu(flag_device *device, flag_failure *failure)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    FLAG_Error error = flag_gpu_check(device, cudaStreamSynchronize(gpu->stream));
    if (error == FLAG_SUCCESS && gpu->failure->code != FLAG_SUCCESS) {
        *failure = *gpu->failure;
        *gpu->failure = (flag_failure){.code = FLAG_SUCCESS};
        error = flag_gpu_end_race(device, failure);
    }
    if (error == FLAG_SUCCESS && device->parent == NULL)
        flag_gpu_trim_scratch(device);
    return error;
}

/* A graph cannot depend on work outside it, so a capture takes no part in the handover. */
static FLAG_Error set_stream(flag_device *device, void *stream)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    cudaError_t result = cudaSuccess;
    if (stream != gpu->stream && !flag_gpu_is_capturing(gpu->stream) &&
        !flag_gpu_is_capturing(stream)) {
        result = cudaEventRecord(gpu->handover, gpu->stream);
        if (result == cudaSuccess)
            result = cudaStreamWaitEvent(stream, gpu->handover, 0);
    }
    return result == cudaSuccess ? use_stream(device, stream) : flag_gpu_check(device, result);
}

static void *get_stream(const flag_device *device)
{
    return flag_gpu_of(device)->stream;
}

static FLAG_Error signal_lane(flag_device *device, int signal)
{
    const flag_gpu *gpu = flag_gpu_of(device);
    return flag_gpu_check(device, cudaEventRecord(gpu->signals[signal], gpu->stream));
}

static FLAG_Error await_lane(flag_device *device, const flag_device *other, int signal)
{
    cudaEvent_t event = flag_gpu_of(other)->signals[signal];
    return flag_gpu_check(device, cudaStreamWaitEvent(flag_gpu_of(device)->stream, event, 0));
}

static bool fuses_spectral(const flag_device *device, const flag_op *op)
{
    return (op->kind == OP_QR ? flag_gpu_expands_panel : flag_gpu_fuses_spectral)(device, op);
}

const flag_backend flag_cuda_backend = {
    .id = FLAG_BACKEND_CUDA,
    .name = "cuda",

    .open = open_gpu,
    .close = close_gpu,
    .activate = activate,
    .wait = wait_for_gpu,
    .set_stream = set_stream,
    .get_stream = get_stream,

    .signal = signal_lane,
    .await = await_lane,

    .allocate = flag_gpu_allocate,
    .release = flag_gpu_release,
    .measure = flag_gpu_measure,
    .prefetch = flag_gpu_prefetch,
    .locate = flag_gpu_locate,
    .move = flag_gpu_move,
    .move_triangle = flag_gpu_move_staged,

    .mark = flag_gpu_mark,
    .elapsed = flag_gpu_elapsed,
    .unmark = flag_gpu_unmark,
    .annotate = flag_gpu_annotate,

    /* clang-format off */
    .dense = {
        .elementwise = flag_gpu_map,
        .of = {
            [OP_AMAX] = flag_gpu_reduce,
            [OP_ASUM] = flag_gpu_reduce,
            [OP_NORM1] = flag_gpu_reduce,
            [OP_NORM_FROB] = flag_gpu_reduce,
            [OP_MAX_ABS] = flag_gpu_reduce,
            [OP_MAX_SKEW] = flag_gpu_reduce,
            [OP_COLUMN_SUMS] = flag_gpu_reduce,
            [OP_COLUMN_MAXIMA] = flag_gpu_reduce,
            [OP_CONVERT] = flag_gpu_convert,
            [OP_GEMM] = flag_gpu_gemm,
            [OP_GEMMT] = flag_gpu_gemmt,
            [OP_SYMM] = flag_gpu_lone_symm,
            [OP_SYRK] = flag_gpu_syrk,
            [OP_SYR2K] = flag_gpu_syr2k,
            [OP_TRMM] = flag_gpu_trmm,
            [OP_TRSM] = flag_gpu_lone_trsm,
            [OP_PERMUTE] = flag_gpu_permute,
            [OP_REFLECT] = flag_gpu_lone_reflect,
            [OP_QR_STEPS] = flag_gpu_qr_steps,
            [OP_QR_PIV] = flag_gpu_qr_piv,
            [OP_QR_RANK] = flag_gpu_batch_qr_piv,
            [OP_COLUMN_NORMS] = flag_gpu_norms,
            [OP_COLUMN_DOTS] = flag_gpu_norms,
            [OP_DOWNDATE] = flag_gpu_norms,
            [OP_WEIGH_ROWS] = flag_gpu_weigh_rows,
            [OP_PAD] = flag_gpu_members,
            [OP_PICK] = flag_gpu_members,
            [OP_WITHIN] = flag_gpu_guard,
            [OP_DIAGONAL_IN_RANGE] = flag_gpu_guard,
            [OP_NEAR_IDENTITY] = flag_gpu_guard,
            [OP_GIVENS_ROWS] = flag_gpu_givens_rows,
            [OP_GIVENS_COLUMNS] = flag_gpu_givens_columns,
            [OP_GIVENS_APPLY] = flag_gpu_givens_apply,
            [OP_TRIDIAGONAL] = flag_gpu_tridiagonal,
            [OP_TO_TRIDIAGONAL] = flag_gpu_to_tridiagonal,
            [OP_TO_BIDIAGONAL] = flag_gpu_to_bidiagonal,
            [OP_CHASE] = flag_gpu_chase,
            [OP_CHASE_APPLY] = flag_gpu_chase_apply,
            [OP_BISECT] = flag_gpu_bisect,
            [OP_TRIDIAGONAL_EVD] = flag_gpu_tridiagonal_evd,
            [OP_BIDIAGONAL_SVD] = flag_gpu_bidiagonal_svd,
            [OP_HEVD] = flag_gpu_small_hevd,
            [OP_SVD] = flag_gpu_small_svd,
            [OP_LDL] = flag_gpu_ldl,
            [OP_LDL_BLOCKS] = flag_gpu_ldl_blocks,
            [OP_SYLVESTER] = flag_gpu_sylvester,
            [OP_TO_HESSENBERG] = flag_gpu_to_hessenberg,
            [OP_ROTATIONS] = flag_gpu_rotations,
            [OP_CHECK] = flag_gpu_check_pivots,
            [OP_SQRT] = flag_gpu_sqrt,
            [OP_CHOL] = flag_gpu_lone_leaf,
            [OP_LU] = flag_gpu_lone_leaf,
            [OP_QR] = flag_gpu_lone_leaf,
            [OP_TRINV] = flag_gpu_triangle,
            [OP_TTMM] = flag_gpu_triangle,
        }},
    .banded = {
        .elementwise = flag_gpu_map,
        .of = {
            [OP_NORM1] = flag_gpu_band_reduce,
            [OP_MAX_ABS] = flag_gpu_band_reduce,
            [OP_GEMM] = flag_gpu_band_gemm,
            [OP_TRSM] = flag_gpu_band_substitute,
            [OP_ELIMINATE] = flag_gpu_band_substitute,
            [OP_UNSWAP] = flag_gpu_band_unswap,
            [OP_SOLVE] = flag_gpu_any_band_solve,
            [OP_CHOL] = flag_gpu_band_factor,
            [OP_LU] = flag_gpu_band_factor,
            [OP_QR] = flag_gpu_band_factor,
        }},
    /* clang-format on */
    .fuses_band = flag_gpu_fuses_band,
    .fuses_pivoting = flag_gpu_fuses_pivoting,
    .fuses_spectral = fuses_spectral,

    .batch = flag_gpu_batch,
    .factored = flag_gpu_factored,
    .fuses_factored = flag_gpu_fuses_factored,
    .list = flag_gpu_list,

    .simplex = flag_gpu_simplex,
    .stepwise = flag_gpu_stepwise,
    .cg = flag_gpu_cg,
    .accuracy = flag_gpu_accuracy,
    .teach = flag_gpu_teach,
};
