/* The operations of bench/blocks.c by cuBLAS, in double precision. Results stay on the device. */
#include "bench/blocks.h"

#include <stdio.h>
#include <stdlib.h>

#include "plugin.h"

typedef struct State {
    Blas blas;
    const struct Form *form;
    const char *operation;
    int m, n, kl, ku;
    int ld;          /* of the first operand, and of a second one of its shape */
    double *data[3]; /* the operands */
    FLAG_Obj ones;
    const double *unit; /* their elements */
} State;

typedef struct Form {
    const char *operation, *name;
    cublasStatus_t (*run)(const State *s);
    cublasPointerMode_t scalars;
} Form;

static const double one = 1, zero = 0;

/* From the first element to the last, with what lies between the columns. */
static int64_t span(const State *s)
{
    return (int64_t)(s->n - 1) * s->ld + s->m;
}

static double *column(const State *s, int operand, int j)
{
    return s->data[operand] + (int64_t)j * s->ld;
}

/* ---- Dense matrices ---- */

static cublasStatus_t scale_rows(const State *s)
{
    return cublasDdgmm(s->blas.handle, CUBLAS_SIDE_LEFT, s->m, s->n, s->data[0], s->ld, s->data[1],
                       1, s->data[0], s->ld);
}

static cublasStatus_t scale_one_column(const State *s)
{
    return cublasDdgmm_64(s->blas.handle, CUBLAS_SIDE_LEFT, span(s), 1, s->data[0], span(s),
                          s->data[1], 1, s->data[0], span(s));
}

static cublasStatus_t each_norm(const State *s)
{
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    for (int j = 0; j < s->n && !status; j++)
        status = cublasDnrm2(s->blas.handle, s->m, column(s, 0, j), 1, s->data[1] + j);
    return status;
}

static cublasStatus_t each_dot(const State *s)
{
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    for (int j = 0; j < s->n && !status; j++)
        status = cublasDdot(s->blas.handle, s->m, column(s, 0, j), 1, column(s, 1, j), 1,
                            s->data[2] + j);
    return status;
}

static cublasStatus_t batched_gemv(const State *s)
{
    return cublasDgemvStridedBatched(s->blas.handle, CUBLAS_OP_T, s->m, 1, &one, s->data[0], s->ld,
                                     s->ld, s->data[1], 1, s->ld, &zero, s->data[2], 1, 1, s->n);
}

static cublasStatus_t batched_gemm(const State *s)
{
    return cublasDgemmStridedBatched(s->blas.handle, CUBLAS_OP_T, CUBLAS_OP_N, 1, 1, s->m, &one,
                                     s->data[0], s->ld, s->ld, s->data[1], s->ld, s->ld, &zero,
                                     s->data[2], 1, 1, s->n);
}

static cublasStatus_t sum_diagonal(const State *s)
{
    return cublasDdot(s->blas.handle, s->n, s->data[0], s->ld + 1, s->unit, 1, s->data[1]);
}

/* ---- Bands, which are square and have zeros beyond them ---- */

static cublasStatus_t scale_storage(const State *s)
{
    return cublasDscal_64(s->blas.handle, span(s), &BLOCK_ALPHA, s->data[0], 1);
}

static cublasStatus_t add_storage(const State *s)
{
    return cublasDaxpy_64(s->blas.handle, span(s), &BLOCK_ALPHA, s->data[1], 1, s->data[0], 1);
}

/* A := beta A + alpha B, on LAPACK's array of diagonals. Its first and its last column reach beyond
   the storage, and so are shorter. */
static cublasStatus_t combine_diagonals(const State *s, double beta, double alpha, const double *B)
{
    const int64_t ld = s->ld + 1;
    const struct {
        int64_t start, rows, columns;
    } parts[] = {{0, s->kl + 1, 1},
                 {ld - s->ku, s->kl + s->ku + 1, s->n - 2},
                 {(s->n - 1) * ld - s->ku, s->ku + 1, 1}};
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    for (int k = 0; k < 3 && !status; k++) {
        double *A = s->data[0] + parts[k].start;
        status =
            cublasDgeam_64(s->blas.handle, CUBLAS_OP_N, CUBLAS_OP_N, parts[k].rows,
                           parts[k].columns, &beta, A, ld, &alpha, B + parts[k].start, ld, A, ld);
    }
    return status;
}

static cublasStatus_t scale_diagonals(const State *s)
{
    return combine_diagonals(s, BLOCK_ALPHA, 0, s->data[0]);
}

static cublasStatus_t add_diagonals(const State *s)
{
    return combine_diagonals(s, 1, BLOCK_ALPHA, s->data[1]);
}

static cublasStatus_t shift_diagonal(const State *s)
{
    return cublasDaxpy(s->blas.handle, s->n, &BLOCK_ALPHA, s->unit, 1, s->data[0], s->ld + 1);
}

/* ---- The peers ---- */

static const Form forms[] = {
    {"diag", "dgmm", scale_rows, CUBLAS_POINTER_MODE_HOST},
    {"product", "dgmm on one column", scale_one_column, CUBLAS_POINTER_MODE_HOST},
    {"norms", "nrm2 for each column", each_norm, CUBLAS_POINTER_MODE_DEVICE},
    {"dots", "dot for each column", each_dot, CUBLAS_POINTER_MODE_DEVICE},
    {"dots", "gemvStridedBatched", batched_gemv, CUBLAS_POINTER_MODE_HOST},
    {"dots", "gemmStridedBatched", batched_gemm, CUBLAS_POINTER_MODE_HOST},
    {"trace", "dot with ones", sum_diagonal, CUBLAS_POINTER_MODE_DEVICE},
    {"band_scal", "scal on the storage", scale_storage, CUBLAS_POINTER_MODE_HOST},
    {"band_scal", "geam on the diagonals", scale_diagonals, CUBLAS_POINTER_MODE_HOST},
    {"band_axpy", "axpy on the storage", add_storage, CUBLAS_POINTER_MODE_HOST},
    {"band_axpy", "geam on the diagonals", add_diagonals, CUBLAS_POINTER_MODE_HOST},
    {"band_shift", "axpy with ones", shift_diagonal, CUBLAS_POINTER_MODE_HOST},
    {0},
};

static const char *block_open(const Problem *problem, void **state)
{
    State *s = *state = calloc(1, sizeof *s);
    if (!s)
        return "out of host memory";
    if (problem->type != FLAG_DOUBLE)
        return "the building blocks need type d";
    s->operation = problem->operation->name;
    s->m = (int)FLAG_Obj_length(problem->A);
    s->n = (int)FLAG_Obj_width(problem->A);
    s->kl = (int)FLAG_Obj_lower_width(problem->A);
    s->ku = (int)FLAG_Obj_upper_width(problem->A);
    s->ld = (int)FLAG_Obj_col_stride(problem->A);
    for (int k = 0; problem->operation->operands[k].name; k++)
        s->data[k] = FLAG_Obj_buffer_at_view(problem->operand[k]);
    if (FLAG_Obj_create(FLAG_DOUBLE, s->n, 1, &s->ones) || FLAG_Set(FLAG_ONE, s->ones))
        return FLAG_Status_message();
    s->unit = FLAG_Obj_buffer_at_view(s->ones);
    return blas_open(&s->blas);
}

static bool block_choose(void *state, int number, char name[static PEER_NAME_BYTES])
{
    State *s = state;
    for (const Form *form = forms; form->name; form++) {
        if (strcmp(form->operation, s->operation) == 0 && number-- == 0) {
            s->form = form;
            snprintf(name, PEER_NAME_BYTES, "cublas %s", form->name);
            return cublasSetPointerMode(s->blas.handle, form->scalars) == CUBLAS_STATUS_SUCCESS;
        }
    }
    return false;
}

static const char *block_run(void *state)
{
    const State *s = state;
    const cublasStatus_t status = s->form->run(s);
    return status ? cublas_failure(status) : cuda_failure(cudaStreamSynchronize(s->blas.stream));
}

static void block_close(void *state)
{
    State *s = state;
    if (!s)
        return;
    blas_close(&s->blas);
    if (s->unit)
        FLAG_Obj_free(&s->ones);
    free(s);
}

const Peer cublas_block_peer = {.operation = BLOCK_PEER,
                                .open = block_open,
                                .choose = block_choose,
                                .run = block_run,
                                .close = block_close};
