/* cuBLAS's own routines for the operations of operations/blas.c. */
#include <stdlib.h>

#include "peers/blas_problem.h"
#include "plugin.h"

typedef struct State {
    Blas blas;
    const Problem *problem;
    BlasProblem x;
    FLAG_Dim members;
    char *first[3];
    size_t member_bytes[3];
} State;

static const char *open_routine(const Problem *problem, void **opaque)
{
    State *state = *opaque = calloc(1, sizeof *state);
    if (!state)
        return "out of host memory";
    state->problem = problem;
    state->x = blas_problem(problem);
    state->members = FLAG_Obj_member_count(problem->A);
    for (int k = 0; k < state->x.operands; k++) {
        state->first[k] = FLAG_Obj_buffer_at_view(problem->operand[k]);
        state->member_bytes[k] = (size_t)FLAG_Obj_member_stride(problem->operand[k]) *
                                 FLAG_Obj_datatype_size(problem->type);
    }
    return blas_open(&state->blas);
}

static bool choose(void *opaque, int form, char name[static PEER_NAME_BYTES])
{
    const State *state = opaque;
    snprintf(name, PEER_NAME_BYTES, "cublas %s", state->problem->operation->name);
    return form == 0;
}

static cublasStatus_t call(cublasHandle_t handle, const BlasProblem *x, const void *A, void *B,
                           void *C)
{
    const cublasFillMode_t uplo = x->upper ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
    const cublasOperation_t as_L = x->upper ? CUBLAS_OP_T : CUBLAS_OP_N;
    const void *one = x->one;
    const int64_t lda = x->ld[0], ldb = x->ld[1], ldc = x->ld[2];
    switch (x->routine) {
    case GEMM:
        return BLAS_CALL(x->type, gemm_64, handle, CUBLAS_OP_N, CUBLAS_OP_N, x->m, x->n, x->k, one,
                         A, lda, B, ldb, one, C, ldc);
    case SYMM:
        return BLAS_CALL(x->type, symm_64, handle, CUBLAS_SIDE_LEFT, uplo, x->m, x->n, one, A, lda,
                         B, ldb, one, C, ldc);
    case SYRK:
        return BLAS_CALL(x->type, syrk_64, handle, uplo, CUBLAS_OP_N, x->n, x->k, one, A, lda, one,
                         B, ldb);
    case SYR2K:
        return BLAS_CALL(x->type, syr2k_64, handle, uplo, CUBLAS_OP_N, x->n, x->k, one, A, lda, B,
                         ldb, one, C, ldc);
    case TRMM:
        return BLAS_CALL(x->type, trmm_64, handle, CUBLAS_SIDE_LEFT, uplo, as_L,
                         CUBLAS_DIAG_NON_UNIT, x->m, x->n, one, A, lda, B, ldb, B, ldb);
    default:
        return BLAS_CALL(x->type, trsm_64, handle, CUBLAS_SIDE_LEFT, uplo, as_L,
                         CUBLAS_DIAG_NON_UNIT, x->m, x->n, one, A, lda, B, ldb);
    }
}

static void *member_of(const State *s, int operand, FLAG_Dim member)
{
    return s->first[operand] ? s->first[operand] + (size_t)member * s->member_bytes[operand] : NULL;
}

static const char *run(void *opaque)
{
    const State *s = opaque;
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    for (FLAG_Dim k = 0; k < s->members && !status; k++)
        status =
            call(s->blas.handle, &s->x, member_of(s, 0, k), member_of(s, 1, k), member_of(s, 2, k));
    return status ? cublas_failure(status) : cuda_failure(cudaStreamSynchronize(s->blas.stream));
}

static void close_routine(void *opaque)
{
    State *state = opaque;
    if (state)
        blas_close(&state->blas);
    free(state);
}

/* clang-format off */
#define PEER(name) {name, .open = open_routine, choose, run, close_routine}
/* clang-format on */

const Peer cublas_peers[BLAS_ROUTINES] = {EACH_BLAS_ROUTINE(PEER)};
