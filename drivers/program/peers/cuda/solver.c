#include "solver.h"

#include <limits.h>
#include <stdlib.h>

const char *solver_name(void)
{
    static char name[48];
    int major = 0, minor = 0, patch = 0;
    cusolverGetProperty(MAJOR_VERSION, &major);
    cusolverGetProperty(MINOR_VERSION, &minor);
    cusolverGetProperty(PATCH_LEVEL, &patch);
    snprintf(name, sizeof name, "cusolver %d.%d.%d", major, minor, patch);
    return name;
}

const char *solver_failure(cusolverStatus_t status)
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

const char *solver_open(Solver *s, FLAG_Obj A)
{
    *s = (Solver){
        .stream = FLAG_Get_stream(),
        .type = cuda_type(FLAG_Obj_datatype(A)),
        .element_bytes = FLAG_Obj_datatype_size(FLAG_Obj_datatype(A)),
        .m = (int)FLAG_Obj_length(A),
        .n = (int)FLAG_Obj_width(A),
        .ld = (int)FLAG_Obj_col_stride(A),
        .A = FLAG_Obj_buffer_at_view(A),
        .matrix = A,
        .members = FLAG_Obj_member_count(A),
    };
    if (FLAG_Obj_width(A) > INT_MAX || FLAG_Obj_col_stride(A) > INT_MAX)
        return "the matrix is too large for cuSOLVER's integers";

    cusolverStatus_t status = cusolverDnCreate(&s->handle);
    if (!status)
        status = cusolverDnSetStream(s->handle, s->stream);
    return solver_failure(status ? status : cusolverDnCreateParams(&s->params));
}

const char *solver_allocate(Solver *s)
{
    const size_t typed_bytes = s->elements > 0 ? (size_t)s->elements * s->element_bytes : 1;
    s->host_work = malloc(s->host_bytes + 1);
    if (!s->host_work)
        return "out of host memory";
    const cudaError_t error =
        cudaMalloc(&s->device_work, s->device_bytes > typed_bytes ? s->device_bytes : typed_bytes);
    return cuda_failure(error ? error : cudaMalloc((void **)&s->info, sizeof *s->info));
}

const char *solver_make_wide_pivots(int64_t **wide, size_t count)
{
    return cuda_failure(cudaMalloc((void **)wide, (count + 1) * sizeof **wide));
}

/* A row number fits the low half of a wide pivot, which comes first in a GPU's memory. */
const char *solver_narrow_pivots(const Solver *s, const int64_t *wide, int *pivots, size_t count)
{
    if (count == 0)
        return NULL;
    const cudaError_t error =
        cudaMemcpy2DAsync(pivots, sizeof *pivots, wide, sizeof *wide, sizeof *pivots, count,
                          cudaMemcpyDeviceToDevice, s->stream);
    return cuda_failure(error ? error : cudaStreamSynchronize(s->stream));
}

const char *solver_wait(const Solver *s, cusolverStatus_t status)
{
    return status ? solver_failure(status) : cuda_failure(cudaStreamSynchronize(s->stream));
}

void solver_close(Solver *s)
{
    cudaFree(s->info);
    cudaFree(s->device_work);
    free(s->host_work);
    if (s->params)
        cusolverDnDestroyParams(s->params);
    if (s->handle)
        cusolverDnDestroy(s->handle);
}
