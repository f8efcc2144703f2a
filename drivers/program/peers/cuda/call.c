#include "call.h"

#include <limits.h>
#include <stdlib.h>

static const char *list_members(FLAG_Obj A, Operand *x)
{
    const size_t count = (size_t)FLAG_Obj_member_count(A), bytes = count * sizeof(void *);
    const size_t step = (size_t)x->stride * FLAG_Obj_datatype_size(FLAG_Obj_datatype(A));
    void **addresses = malloc(bytes);
    if (!addresses)
        return "out of host memory";
    for (size_t k = 0; k < count; k++)
        addresses[k] = (char *)x->first + k * step;
    cudaError_t error = cudaMalloc(&x->array, bytes);
    if (!error)
        error = cudaMemcpy(x->array, addresses, bytes, cudaMemcpyHostToDevice);
    free(addresses);
    return cuda_failure(error);
}

static const char *describe(FLAG_Obj A, Wants wants, Operand *x)
{
    const FLAG_Dim ld = FLAG_Obj_col_stride(A);
    if (ld > INT_MAX || FLAG_Obj_width(A) > INT_MAX)
        return "a matrix is too large for its integers";
    *x = (Operand){FLAG_Obj_buffer_at_view(A), NULL, ld > 1 ? (int)ld : 1,
                   FLAG_Obj_member_stride(A)};
    return wants & WANTS_ARRAYS ? list_members(A, x) : NULL;
}

static const char *make_result(Call *call, Wants wants)
{
    if (FLAG_Obj_is_batch(call->problem->A)
            ? FLAG_Obj_create_batch(call->type, call->m, call->n, call->count, &call->result)
            : FLAG_Obj_create(call->type, call->m, call->n, &call->result))
        return FLAG_Status_message();
    const size_t pivots = (size_t)call->count * (size_t)call->n + 1;
    const char *cause = describe(call->result, wants, &call->out);
    return cause ? cause : cuda_failure(cudaMalloc((void **)&call->pivots, pivots * sizeof(int)));
}

const char *call_open(const Problem *problem, const char *name, Wants wants, void **state)
{
    Call *call = *state = malloc(sizeof *call);
    if (!call)
        return "out of host memory";
    *call = (Call){.problem = problem,
                   .stream = FLAG_Get_stream(),
                   .type = problem->type,
                   .uplo = fill_mode(problem->uplo),
                   .m = (int)FLAG_Obj_length(problem->A),
                   .n = (int)FLAG_Obj_width(problem->A),
                   .count = (int)FLAG_Obj_member_count(problem->A)};
    snprintf(call->name, sizeof call->name, "%s %s",
             wants & WANTS_SOLVER ? solver_name() : "cublas", name);

    const char *cause =
        cuda_failure(cudaMalloc((void **)&call->infos, (size_t)call->count * sizeof(int)));
    for (int k = 0; problem->operation->operands[k].name && !cause; k++)
        cause = describe(problem->operand[k], wants, &call->x[k]);
    if (!cause && wants & WANTS_RESULT)
        cause = make_result(call, wants);
    if (!cause && wants & WANTS_SOLVER)
        cause = solver_open(&call->solver, problem->A);
    if (!cause && (wants & WANTS_BLAS || !(wants & WANTS_SOLVER)))
        cause = blas_open(&call->blas);
    return cause;
}

bool call_choose(void *state, int form, char name[static PEER_NAME_BYTES])
{
    if (form == 0)
        snprintf(name, PEER_NAME_BYTES, "%s", ((const Call *)state)->name);
    return form == 0;
}

void call_close(void *state)
{
    Call *call = state;
    if (!call)
        return;
    for (int k = 0; k < FLAG_MAX_OPERANDS; k++)
        cudaFree(call->x[k].array);
    if (call->out.ld > 0)
        FLAG_Obj_free(&call->result);
    cudaFree(call->out.array);
    cudaFree(call->pivots);
    cudaFree(call->infos);
    blas_close(&call->blas);
    solver_close(&call->solver);
    free(call);
}

const char *call_finish(void *state)
{
    const Call *call = state;
    return FLAG_Copy(call->result, call->problem->A) ? FLAG_Status_message() : NULL;
}

void call_start_from_identity(const Call *call)
{
    FLAG_Set_to_identity(call->result);
    FLAG_Get_stream(); /* which puts FLAG's work there */
}

const char *call_wait(const Call *call, cublasStatus_t status)
{
    return status ? cublas_failure(status) : cuda_failure(cudaStreamSynchronize(call->stream));
}
