/* The three blocked Cholesky variants as the paper's "LAPACK-style" codes: indices, raw pointers
   and cuBLAS calls, with each diagonal block factored on the CPU as under imp2. That one step goes
   through a host context of FLAG's, so that both sides of the comparison run the same libflame. */
#include <stdlib.h>

#include "plugin.h"

typedef struct State {
    Blas blas;
    const char *cause; /* of the first failure in a run */

    bool single;
    int64_t n, nb, ld, element_bytes;
    char *A;

    FLAG_Context *cpu;
    void *pinned; /* for one diagonal block */
    FLAG_Datatype type;
} State;

/* Calls cublas<letter><routine>_64 for the state's type, unless the run has failed. */
#define BLAS(s, routine, ...)                                                                      \
    ((s)->cause =                                                                                  \
         (s)->cause                                                                                \
             ? (s)->cause                                                                          \
             : cublas_failure((s)->single ? cublasS##routine##_64((s)->blas.handle, __VA_ARGS__)   \
                                          : cublasD##routine##_64((s)->blas.handle, __VA_ARGS__)))

static void *at(const State *s, int64_t i, int64_t j)
{
    return s->A + (i + j * s->ld) * s->element_bytes;
}

static const void *one(const State *s, int sign)
{
    static const float floats[] = {-1, 1};
    static const double doubles[] = {-1, 1};
    return s->single ? (const void *)&floats[sign > 0] : (const void *)&doubles[sign > 0];
}

/* ---- The updates ---- */

/* B := B tril(L)^-T, where B is m x n. */
static void solve(State *s, int64_t m, int64_t n, const void *L, void *B)
{
    if (m > 0 && n > 0)
        BLAS(s, trsm, CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_T, CUBLAS_DIAG_NON_UNIT,
             m, n, one(s, +1), L, s->ld, B, s->ld);
}

/* C := C - A A^T, where A is n x k. */
static void subtract_square(State *s, int64_t n, int64_t k, const void *A, void *C)
{
    if (n > 0 && k > 0)
        BLAS(s, syrk, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, n, k, one(s, -1), A, s->ld, one(s, +1),
             C, s->ld);
}

/* C := C - A B^T, where C is m x n and A has k columns. */
static void subtract_product(State *s, int64_t m, int64_t n, int64_t k, const void *A,
                             const void *B, void *C)
{
    if (m > 0 && k > 0)
        BLAS(s, gemm, CUBLAS_OP_N, CUBLAS_OP_T, m, n, k, one(s, -1), A, s->ld, B, s->ld, one(s, +1),
             C, s->ld);
}

static const char *factor_on_cpu(const State *s, int64_t b)
{
    FLAG_Obj block;
    FLAG_Obj_create_without_buffer(s->type, b, b, &block);
    FLAG_Obj_attach_buffer(s->pinned, 1, b, &block);
    FLAG_Chol_leaf(block);
    FLAG_Obj_free(&block);
    const FLAG_Error error = FLAG_Status();
    FLAG_Status_clear();
    return error ? FLAG_Error_string(error) : NULL;
}

/* The upload needs no wait: the next download queues behind it. */
static void factor(State *s, int64_t b, void *A11)
{
    const size_t column = (size_t)(b * s->element_bytes),
                 pitch = (size_t)(s->ld * s->element_bytes);
    if (!s->cause)
        s->cause = cuda_failure(cudaMemcpy2DAsync(s->pinned, column, A11, pitch, column, (size_t)b,
                                                  cudaMemcpyDeviceToHost, s->blas.stream));
    if (!s->cause)
        s->cause = cuda_failure(cudaStreamSynchronize(s->blas.stream));
    if (!s->cause)
        s->cause = factor_on_cpu(s, b);
    if (!s->cause)
        s->cause = cuda_failure(cudaMemcpy2DAsync(A11, pitch, s->pinned, column, column, (size_t)b,
                                                  cudaMemcpyHostToDevice, s->blas.stream));
}

/* ---- The variants. A11 is the block of order b at (k, k), and `rest` rows lie below it. ---- */

typedef void Iteration(State *s, int64_t k, int64_t b, int64_t rest);

static void bordered(State *s, int64_t k, int64_t b, int64_t rest)
{
    (void)rest;
    solve(s, b, k, at(s, 0, 0), at(s, k, 0));
    subtract_square(s, b, k, at(s, k, 0), at(s, k, k));
    factor(s, b, at(s, k, k));
}

static void left_looking(State *s, int64_t k, int64_t b, int64_t rest)
{
    subtract_square(s, b, k, at(s, k, 0), at(s, k, k));
    factor(s, b, at(s, k, k));
    subtract_product(s, rest, b, k, at(s, k + b, 0), at(s, k, 0), at(s, k + b, k));
    solve(s, rest, b, at(s, k, k), at(s, k + b, k));
}

static void right_looking(State *s, int64_t k, int64_t b, int64_t rest)
{
    factor(s, b, at(s, k, k));
    solve(s, rest, b, at(s, k, k), at(s, k + b, k));
    subtract_square(s, rest, b, at(s, k + b, k), at(s, k + b, k + b));
}

static const char *run_loop(State *s, Iteration *iteration)
{
    FLAG_Context *const callers = FLAG_Get_context();
    FLAG_Set_context(s->cpu);
    s->cause = NULL;
    for (int64_t k = 0; k < s->n && !s->cause; k += s->nb) {
        const int64_t b = s->n - k < s->nb ? s->n - k : s->nb;
        iteration(s, k, b, s->n - k - b);
    }
    FLAG_Set_context(callers);
    const char *late = cuda_failure(cudaStreamSynchronize(s->blas.stream));
    return s->cause ? s->cause : late;
}

static const char *run_var1(void *state)
{
    return run_loop(state, bordered);
}

static const char *run_var2(void *state)
{
    return run_loop(state, left_looking);
}

static const char *run_var3(void *state)
{
    return run_loop(state, right_looking);
}

/* ---- The state ---- */

static const char *loops_open(const Problem *problem, void **state)
{
    State *s = *state = calloc(1, sizeof *s);
    if (!s)
        return "out of host memory";
    if (FLAG_Obj_is_complex(problem->A) || problem->uplo != FLAG_LOWER_TRIANGULAR)
        return "the raw calls are for the types s and d, and the lower triangle";
    s->type = FLAG_Obj_datatype(problem->A);
    s->single = s->type == FLAG_FLOAT;
    s->element_bytes = (int64_t)FLAG_Obj_datatype_size(s->type);
    s->n = FLAG_Obj_length(problem->A);
    s->nb = problem->nb < s->n ? problem->nb : s->n;
    s->ld = FLAG_Obj_col_stride(problem->A);
    s->A = FLAG_Obj_buffer_at_view(problem->A);

    const FLAG_Error error = FLAG_Context_create(FLAG_BACKEND_HOST, -1, &s->cpu);
    if (error)
        return FLAG_Error_string(error);
    const size_t bytes = (size_t)((s->nb * s->nb + 1) * s->element_bytes);
    const char *cause = cuda_failure(cudaHostAlloc(&s->pinned, bytes, cudaHostAllocDefault));
    return cause ? cause : blas_open(&s->blas);
}

static bool loops_choose(void *state, int form, char name[static PEER_NAME_BYTES])
{
    (void)state;
    snprintf(name, PEER_NAME_BYTES, "raw cublas");
    return form == 0;
}

static void loops_close(void *state)
{
    State *s = state;
    if (!s)
        return;
    blas_close(&s->blas);
    if (s->pinned)
        cudaFreeHost(s->pinned);
    if (s->cpu)
        FLAG_Context_free(s->cpu);
    free(s);
}

const Peer cublas_chol_peers[] = {
    {"chol", "blk_var1", loops_open, loops_choose, run_var1, .close = loops_close},
    {"chol", "blk_var2", loops_open, loops_choose, run_var2, .close = loops_close},
    {"chol", "blk_var3", loops_open, loops_choose, run_var3, .close = loops_close},
};
