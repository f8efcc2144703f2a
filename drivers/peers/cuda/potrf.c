/* cuSOLVER's Cholesky factorization, through each of its two interfaces. Its status stays on the
   device and costs it no time: a failure shows in the residual. */
#include <cusolverDn.h>
#include <stdlib.h>

#include "plugin.h"

typedef enum Interface { GENERIC, TYPED, INTERFACES } Interface;

typedef struct State {
    cusolverDnHandle_t handle;
    cusolverDnParams_t params;
    cudaStream_t stream;
    Interface interface;

    cudaDataType type;
    cublasFillMode_t uplo;
    int n, ld; /* no GPU holds a square matrix whose order overflows an int */
    void *A;

    void *device_work, *host_work;
    size_t device_bytes, host_bytes; /* for the generic interface */
    int elements;                    /* for the typed one */
    int *info;
} State;

static const char *failure(cusolverStatus_t status)
{
    static char cause[64];
    if (status == CUSOLVER_STATUS_SUCCESS)
        return NULL;
    snprintf(cause, sizeof cause, "cuSOLVER returned status %d", (int)status);
    return cause;
}

static cudaDataType cuda_type(FLAG_Datatype type)
{
    switch (type) {
    case FLAG_FLOAT:
        return CUDA_R_32F;
    case FLAG_DOUBLE:
        return CUDA_R_64F;
    case FLAG_COMPLEX:
        return CUDA_C_32F;
    default:
        return CUDA_C_64F;
    }
}

/* Calls cusolverDn<letter><routine> for the state's type. */
#define TYPED_CALL(s, routine, ...)                                                                \
    ((s)->type == CUDA_R_32F   ? cusolverDnS##routine(__VA_ARGS__)                                 \
     : (s)->type == CUDA_R_64F ? cusolverDnD##routine(__VA_ARGS__)                                 \
     : (s)->type == CUDA_C_32F ? cusolverDnC##routine(__VA_ARGS__)                                 \
                               : cusolverDnZ##routine(__VA_ARGS__))

static cusolverStatus_t start_cusolver(State *s)
{
    cusolverStatus_t status = cusolverDnCreate(&s->handle);
    if (!status)
        status = cusolverDnSetStream(s->handle, s->stream);
    if (!status)
        status = cusolverDnCreateParams(&s->params);
    if (!status)
        status = cusolverDnXpotrf_bufferSize(s->handle, s->params, s->uplo, s->n, s->type, s->A,
                                             s->ld, s->type, &s->device_bytes, &s->host_bytes);
    /* The typed interface counts its workspace in an int, and may refuse a large matrix. */
    if (!status &&
        TYPED_CALL(s, potrf_bufferSize, s->handle, s->uplo, s->n, s->A, s->ld, &s->elements))
        s->elements = -1;
    return status;
}

static const char *allocate_workspace(State *s, size_t element_bytes)
{
    const size_t typed_bytes = s->elements > 0 ? (size_t)s->elements * element_bytes : 1;
    s->host_work = malloc(s->host_bytes + 1);
    if (!s->host_work)
        return "out of host memory";
    const cudaError_t error =
        cudaMalloc(&s->device_work, s->device_bytes > typed_bytes ? s->device_bytes : typed_bytes);
    return cuda_failure(error ? error : cudaMalloc((void **)&s->info, sizeof *s->info));
}

static const char *potrf_open(const Problem *problem, void **state)
{
    State *s = *state = malloc(sizeof *s);
    if (!s)
        return "out of host memory";
    const FLAG_Obj A = problem->A;
    *s = (State){
        .stream = FLAG_Get_stream(),
        .type = cuda_type(FLAG_Obj_datatype(A)),
        .uplo = problem->uplo == FLAG_LOWER_TRIANGULAR ? CUBLAS_FILL_MODE_LOWER
                                                       : CUBLAS_FILL_MODE_UPPER,
        .n = (int)FLAG_Obj_length(A),
        .ld = (int)FLAG_Obj_col_stride(A),
        .A = FLAG_Obj_buffer_at_view(A),
    };
    const char *cause = failure(start_cusolver(s));
    return cause ? cause : allocate_workspace(s, FLAG_Obj_datatype_size(FLAG_Obj_datatype(A)));
}

static bool potrf_choose(void *state, int form, char name[static PEER_NAME_BYTES])
{
    State *s = state;
    if (form >= INTERFACES || (form == TYPED && s->elements < 0))
        return false;
    s->interface = (Interface)form;
    snprintf(name, PEER_NAME_BYTES, "cusolver %s %s", form == GENERIC ? "Xpotrf" : "potrf",
             s->uplo == CUBLAS_FILL_MODE_LOWER ? "lower" : "upper");
    return true;
}

static const char *potrf_run(void *state)
{
    const State *s = state;
    const cusolverStatus_t status =
        s->interface == GENERIC
            ? cusolverDnXpotrf(s->handle, s->params, s->uplo, s->n, s->type, s->A, s->ld, s->type,
                               s->device_work, s->device_bytes, s->host_work, s->host_bytes,
                               s->info)
            : TYPED_CALL(s, potrf, s->handle, s->uplo, s->n, s->A, s->ld, s->device_work,
                         s->elements, s->info);
    return status ? failure(status) : cuda_failure(cudaStreamSynchronize(s->stream));
}

static void potrf_close(void *state)
{
    State *s = state;
    if (!s)
        return;
    cudaFree(s->info);
    cudaFree(s->device_work);
    free(s->host_work);
    if (s->params)
        cusolverDnDestroyParams(s->params);
    if (s->handle)
        cusolverDnDestroy(s->handle);
    free(s);
}

const Peer cusolver_potrf_peer = {"chol", NULL, potrf_open, potrf_choose, potrf_run, potrf_close};
