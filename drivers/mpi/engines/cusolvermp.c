/* The engine of the CUDA backend. The library has waited for the device before each step, which
   leaves the GPU of its context current. */
#include <cuda_runtime_api.h>
#include <cusolverMp.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "engine.h"

/* Releases before 0.7 make their grid from a communicator of CAL's, not NCCL's. */
enum { OLDEST_VERSION = 700 };

typedef struct solver {
    cudaStream_t stream; /* its own, since cuSOLVERMp cannot take the default one */
    int *info;           /* on the device */
    ncclComm_t comm;
    cusolverMpHandle_t handle;
    cusolverMpGrid_t grid;
    cusolverMpMatrixDescriptor_t A, B; /* of the job that was measured last */
} solver;

/* cuSOLVERMp supports one handle in a process. */
static atomic_flag in_use = ATOMIC_FLAG_INIT;

static bool cuda_ok(flag_report *report, const char *step, cudaError_t result)
{
    if (result == cudaSuccess)
        return true;
    (void)cudaGetLastError();
    const FLAG_Error code =
        result == cudaErrorMemoryAllocation ? FLAG_ERROR_MEMORY : FLAG_ERROR_BACKEND;
    return flag_report_error(report, code, "%s failed: %s", step, cudaGetErrorString(result));
}

static bool nccl_ok(flag_report *report, const char *step, ncclResult_t result)
{
    return result == ncclSuccess ||
           flag_report_error(report, FLAG_ERROR_BACKEND,
                             "%s failed, and needs a GPU for each rank: %s. %s", step,
                             ncclGetErrorString(result), ncclGetLastError(NULL));
}

static const char *status_text(cusolverStatus_t status)
{
    switch (status) {
    case CUSOLVER_STATUS_NOT_INITIALIZED:
        return "not initialized";
    case CUSOLVER_STATUS_ALLOC_FAILED:
        return "too little memory";
    case CUSOLVER_STATUS_INVALID_VALUE:
        return "an invalid value";
    case CUSOLVER_STATUS_ARCH_MISMATCH:
        return "an unsupported GPU";
    case CUSOLVER_STATUS_EXECUTION_FAILED:
        return "a failed launch";
    case CUSOLVER_STATUS_NOT_SUPPORTED:
        return "not supported";
    default:
        return "an internal error";
    }
}

static bool solver_ok(flag_report *report, const char *step, cusolverStatus_t status)
{
    const FLAG_Error code =
        status == CUSOLVER_STATUS_ALLOC_FAILED ? FLAG_ERROR_MEMORY : FLAG_ERROR_BACKEND;
    return status == CUSOLVER_STATUS_SUCCESS ||
           flag_report_error(report, code,
                             "%s failed with status %d, %s; CUSOLVERMP_LOG_LEVEL=1 says more", step,
                             status, status_text(status));
}

/* Each calls a function, and names it if it fails. */
#define CUDA(function, ...) cuda_ok(report, #function, function(__VA_ARGS__))
#define NCCL(function, ...) nccl_ok(report, #function, function(__VA_ARGS__))
#define SOLVER(function, ...) solver_ok(report, #function, function(__VA_ARGS__))

/* All releases have one soname, so the loader takes any. */
static void check_version(const solver *self, flag_report *report)
{
    int version = 0;
    if (SOLVER(cusolverMpGetVersion, self->handle, &version) && version < OLDEST_VERSION)
        flag_report_error(
            report, FLAG_ERROR_BACKEND,
            "cuSOLVERMp 0.%d.%d is loaded, but FLAG needs 0.%d or later; see LD_LIBRARY_PATH",
            version / 100, version % 100, OLDEST_VERSION / 100);
}

static void *open_engine(flag_report *report)
{
    if (atomic_flag_test_and_set(&in_use)) {
        flag_report_error(report, FLAG_ERROR_BACKEND, "cuSOLVERMp serves one grid at a time");
        return NULL;
    }
    solver *self = calloc(1, sizeof *self);
    if (self == NULL) {
        atomic_flag_clear(&in_use);
        flag_report_error(report, FLAG_ERROR_MEMORY, "no host memory for a grid");
        return NULL;
    }
    int device = 0;
    if (CUDA(cudaGetDevice, &device) && CUDA(cudaStreamCreate, &self->stream) &&
        CUDA(cudaMalloc, (void **)&self->info, sizeof *self->info) &&
        SOLVER(cusolverMpCreate, &self->handle, device, self->stream))
        check_version(self, report);
    return self;
}

static bool holds_on_all(MPI_Comm comm, bool here)
{
    int all = here;
    MPI_Allreduce(MPI_IN_PLACE, &all, 1, MPI_INT, MPI_LAND, comm);
    return all != 0;
}

static void connect_ranks(void *state, MPI_Comm comm, int rows, int cols, flag_report *report)
{
    solver *self = state;
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    ncclUniqueId id = {0};
    if (!holds_on_all(comm, rank != 0 || NCCL(ncclGetUniqueId, &id)))
        return;
    MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, comm);

    ncclComm_t joined = NULL;
    const bool here = NCCL(ncclCommInitRank, &joined, rows * cols, id, rank);
    if (holds_on_all(comm, here)) {
        self->comm = joined;
        SOLVER(cusolverMpCreateDeviceGrid, self->handle, &self->grid, self->comm, rows, cols,
               CUSOLVERMP_GRID_MAPPING_COL_MAJOR);
    } else if (here) {
        ncclCommAbort(joined);
    }
}

static void forget_matrices(solver *self)
{
    if (self->A != NULL)
        cusolverMpDestroyMatrixDesc(self->A);
    if (self->B != NULL)
        cusolverMpDestroyMatrixDesc(self->B);
    self->A = self->B = NULL;
}

static void close_engine(void *state)
{
    solver *self = state;
    forget_matrices(self);
    if (self->grid != NULL)
        cusolverMpDestroyGrid(self->grid);
    if (self->handle != NULL)
        cusolverMpDestroy(self->handle);
    if (self->comm != NULL)
        ncclCommDestroy(self->comm);
    if (self->stream != NULL)
        cudaStreamDestroy(self->stream);
    cudaFree(self->info);
    free(self);
    atomic_flag_clear(&in_use);
}

static cudaDataType_t type_of(const flag_job *job)
{
    static const cudaDataType_t types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};
    return types[job->type - FLAG_FLOAT];
}

static bool describe(const solver *self, const flag_job *job, flag_operand A,
                     cusolverMpMatrixDescriptor_t *descriptor, flag_report *report)
{
    return SOLVER(cusolverMpCreateMatrixDesc, descriptor, self->grid, type_of(job), A.m, A.n,
                  job->nb, job->nb, 0, 0, A.ld);
}

/* A routine and its query of the workspace start with the same arguments. */
#define MATRIX(X) job->X.data, 1, 1, self->X
#define POTRF CUBLAS_FILL_MODE_LOWER, job->A.n, MATRIX(A)
#define POTRS CUBLAS_FILL_MODE_LOWER, job->A.n, job->B.n, MATRIX(A), MATRIX(B)
#define GETRF job->A.m, job->A.n, MATRIX(A), job->pivots
#define GETRS CUBLAS_OP_N, job->A.n, job->B.n, MATRIX(A), job->pivots, MATRIX(B)
#define GELS CUBLAS_OP_N, job->A.m, job->A.n, job->B.n, MATRIX(A), MATRIX(B)

#define SIZES type_of(job), &job->work_bytes, &job->host_work_bytes
#define WORK type_of(job), job->work, job->work_bytes, job->host_work, job->host_work_bytes

static void measure(void *state, flag_job *job, flag_report *report)
{
    solver *self = state;
    forget_matrices(self);
    if (!describe(self, job, job->A, &self->A, report) ||
        !describe(self, job, job->B, &self->B, report))
        return;
    switch (job->task) {
    case TASK_CHOL:
        SOLVER(cusolverMpPotrf_bufferSize, self->handle, POTRF, SIZES);
        break;
    case TASK_CHOL_SOLVE:
        SOLVER(cusolverMpPotrs_bufferSize, self->handle, POTRS, SIZES);
        break;
    case TASK_LU:
        SOLVER(cusolverMpGetrf_bufferSize, self->handle, GETRF, SIZES);
        break;
    case TASK_LU_SOLVE:
        SOLVER(cusolverMpGetrs_bufferSize, self->handle, GETRS, SIZES);
        break;
    case TASK_LSTSQ:
        SOLVER(cusolverMpGels_bufferSize, self->handle, GELS, SIZES);
        break;
    }
    if (CUDA(cudaMemsetAsync, self->info, 0, sizeof *self->info, self->stream))
        CUDA(cudaStreamSynchronize, self->stream);
}

static void launch(const solver *self, const flag_job *job, flag_report *report)
{
    switch (job->task) {
    case TASK_CHOL:
        SOLVER(cusolverMpPotrf, self->handle, POTRF, WORK, self->info);
        break;
    case TASK_CHOL_SOLVE:
        SOLVER(cusolverMpPotrs, self->handle, POTRS, WORK, self->info);
        break;
    case TASK_LU:
        SOLVER(cusolverMpGetrf, self->handle, GETRF, WORK, self->info);
        break;
    case TASK_LU_SOLVE:
        SOLVER(cusolverMpGetrs, self->handle, GETRS, WORK, self->info);
        break;
    case TASK_LSTSQ:
        SOLVER(cusolverMpGels, self->handle, GELS, WORK, self->info);
        break;
    }
}

static int run(void *state, const flag_job *job, flag_report *report)
{
    const solver *self = state;
    const flag_report before = *report;
    launch(self, job, report);
    int info = 0;
    /* Even a failed routine may have queued work, which must end before its workspace does. */
    if (CUDA(cudaStreamSynchronize, self->stream))
        CUDA(cudaMemcpy, &info, self->info, sizeof info, cudaMemcpyDeviceToHost);
    if (info > 0) /* the matrix's fault, which cuSOLVERMp also reports as an internal error */
        *report = before;
    return info;
}

const flag_engine FLAG_mpi_engine = {.version = FLAG_VERSION,
                                     .name = "cuSOLVERMp",
                                     .block_size = 1024,
                                     .most_elements = INT64_MAX,
                                     .solves_one_column = true,
                                     .open = open_engine,
                                     .connect = connect_ranks,
                                     .close = close_engine,
                                     .measure = measure,
                                     .run = run};
