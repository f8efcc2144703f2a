/* The cuBLAS calls that trsm's blk_var2 makes through FLAG, with raw pointers. */
#include <stdlib.h>

#include "plugin.h"

typedef struct State {
    Blas blas;
    int64_t n, nb, ldl, ldb;
    const double *L;
    double *B;
} State;

static const char *loop_open(const Problem *problem, void **state)
{
    State *s = *state = calloc(1, sizeof *s);
    if (!s)
        return "out of host memory";
    if (FLAG_Obj_datatype(problem->A) != FLAG_DOUBLE || problem->nb < 1)
        return "the loop needs type d and a block size";
    s->n = FLAG_Obj_length(problem->A);
    s->nb = problem->nb;
    s->L = FLAG_Obj_buffer_at_view(problem->A);
    s->ldl = FLAG_Obj_col_stride(problem->A);
    s->B = FLAG_Obj_buffer_at_view(problem_operand(problem, "B"));
    s->ldb = FLAG_Obj_col_stride(problem_operand(problem, "B"));

    return blas_open(&s->blas);
}

static bool loop_choose(void *state, int form, char name[static PEER_NAME_BYTES])
{
    (void)state;
    snprintf(name, PEER_NAME_BYTES, "raw cublas trsm and gemm");
    return form == 0;
}

static const char *loop_run(void *state)
{
    const State *s = state;
    const double one = 1, minus_one = -1;
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;

    for (int64_t k = 0; k < s->n && !status; k += s->nb) {
        const int64_t b = s->n - k < s->nb ? s->n - k : s->nb, rest = s->n - k - b;
        const double *L11 = s->L + k + k * s->ldl;
        double *B1 = s->B + k;

        status =
            cublasDtrsm_64(s->blas.handle, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N,
                           CUBLAS_DIAG_NON_UNIT, b, s->n, &one, L11, s->ldl, B1, s->ldb);
        if (!status && rest > 0)
            status = cublasDgemm_64(s->blas.handle, CUBLAS_OP_N, CUBLAS_OP_N, rest, s->n, b,
                                    &minus_one, L11 + b, s->ldl, B1, s->ldb, &one, B1 + b, s->ldb);
    }
    return status ? cublas_failure(status) : cuda_failure(cudaStreamSynchronize(s->blas.stream));
}

static void loop_close(void *state)
{
    State *s = state;
    if (!s)
        return;
    blas_close(&s->blas);
    free(s);
}

const Peer cublas_trsm_loop_peer = {"trsm-loop", NULL,     loop_open,
                                    loop_choose, loop_run, .close = loop_close};
