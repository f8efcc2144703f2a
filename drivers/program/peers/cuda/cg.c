/* Conjugate gradients in cuBLAS calls alone. The product is GEMV or SYMV. The scalars come back to
   the CPU, or else stay on the device while a graph takes several steps at a time. */
#include <stdlib.h>

#include "plugin.h"

enum { GRAPH_STEPS = 4 };

/* The scalars on the device. */
enum { ONE, MINUS_ONE, ZERO, RHO, OLD_RHO, CURVATURE, QUOTIENT, SCALARS };

typedef struct State {
    Blas blas;
    const Problem *problem;
    int n, ld;
    const double *A, *b;
    double *x, *s, *p, *q; /* s = A x - b, which saves a change of sign */
    double *scalars;
    cudaGraphExec_t graphs[2];
    bool symmetric, replays;
    FLAG_Dim steps;
    cublasStatus_t status; /* the first failure */
} State;

static void check(State *s, cublasStatus_t status)
{
    s->status = s->status ? s->status : status;
}

/* y := A v + beta y */
static void multiply(State *s, const double *one, const double *v, const double *beta, double *y)
{
    cublasHandle_t h = s->blas.handle;
    check(s, s->symmetric
                 ? cublasDsymv(h, CUBLAS_FILL_MODE_LOWER, s->n, one, s->A, s->ld, v, 1, beta, y, 1)
                 : cublasDgemv(h, CUBLAS_OP_T, s->n, s->n, one, s->A, s->ld, v, 1, beta, y, 1));
}

/* A triangular solve of order 1 is the one division that cuBLAS has. */
static void divide(State *s, double *k, int numerator, int denominator)
{
    if (!s->replays) {
        k[QUOTIENT] = k[numerator] / k[denominator];
        return;
    }
    check(s, cublasDcopy(s->blas.handle, 1, k + numerator, 1, k + QUOTIENT, 1));
    check(s, cublasDtrsv(s->blas.handle, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT,
                         1, k + denominator, 1, k + QUOTIENT, 1));
}

/* The two places for rho take turns. */
static void step(State *s, double *k, bool is_odd)
{
    cublasHandle_t h = s->blas.handle;
    const int n = s->n, rho = is_odd ? OLD_RHO : RHO, next = is_odd ? RHO : OLD_RHO;
    multiply(s, k + ONE, s->p, k + ZERO, s->q);
    check(s, cublasDdot(h, n, s->p, 1, s->q, 1, k + CURVATURE));
    divide(s, k, rho, CURVATURE);
    check(s, cublasDaxpy(h, n, k + QUOTIENT, s->p, 1, s->x, 1));
    check(s, cublasDaxpy(h, n, k + QUOTIENT, s->q, 1, s->s, 1));
    check(s, cublasDdot(h, n, s->s, 1, s->s, 1, k + next));
    divide(s, k, next, rho);
    check(s, cublasDgeam(h, CUBLAS_OP_N, CUBLAS_OP_N, n, 1, k + QUOTIENT, s->p, n, k + MINUS_ONE,
                         s->s, n, s->p, n));
}

static const char *capture(State *s)
{
    cudaGraph_t graph = NULL;
    check(s, cublasSetPointerMode(s->blas.handle, CUBLAS_POINTER_MODE_DEVICE));
    const char *cause =
        cuda_failure(cudaStreamBeginCapture(s->blas.stream, cudaStreamCaptureModeThreadLocal));
    for (int k = 0; k < GRAPH_STEPS && !cause; k++)
        step(s, s->scalars, k % 2);
    if (!cause)
        cause = cuda_failure(cudaStreamEndCapture(s->blas.stream, &graph));
    if (!cause) {
        cause = cuda_failure(cudaGraphInstantiate(&s->graphs[s->symmetric], graph, 0));
        cudaGraphDestroy(graph);
    }
    check(s, cublasSetPointerMode(s->blas.handle, CUBLAS_POINTER_MODE_HOST));
    return cause ? cause : cublas_failure(s->status);
}

static const char *cg_open(const Problem *problem, void **state)
{
    State *s = *state = calloc(1, sizeof *s);
    if (!s)
        return "out of host memory";
    if (FLAG_Obj_datatype(problem->A) != FLAG_DOUBLE)
        return "it takes type d alone";
    s->problem = problem;
    s->n = (int)FLAG_Obj_length(problem->A);
    s->ld = (int)FLAG_Obj_col_stride(problem->A);
    s->A = FLAG_Obj_buffer_at_view(problem->A);
    s->b = FLAG_Obj_buffer_at_view(problem_operand(problem, "b"));
    s->x = FLAG_Obj_buffer_at_view(problem_operand(problem, "x"));

    const char *cause = blas_open(&s->blas);
    double **const parts[] = {&s->s, &s->p, &s->q, &s->scalars};
    for (int k = 0; k < 4 && !cause; k++)
        cause =
            cuda_failure(cudaMalloc((void **)parts[k], ((size_t)s->n + SCALARS) * sizeof(double)));
    s->replays = true;
    for (int k = 0; k < 2 && !cause; k++) {
        s->symmetric = k;
        cause = capture(s);
    }
    return cause;
}

static bool cg_choose(void *state, int form, char name[static PEER_NAME_BYTES])
{
    State *s = state;
    s->symmetric = form % 2;
    s->replays = form >= 2;
    snprintf(name, PEER_NAME_BYTES, "CG on cublas %s%s", s->symmetric ? "symv" : "gemv",
             s->replays ? ", in a graph" : "");
    return form < 4;
}

/* Leaves the last rho in k. */
static cudaError_t replay(State *s, double *k)
{
    cudaStream_t stream = s->blas.stream;
    cudaError_t result = s->steps > 0 ? cudaSuccess
                                      : cudaMemcpyAsync(s->scalars, k, SCALARS * sizeof *k,
                                                        cudaMemcpyHostToDevice, stream);
    if (!result)
        result = cudaGraphLaunch(s->graphs[s->symmetric], stream);
    if (!result)
        result =
            cudaMemcpyAsync(k + RHO, s->scalars + RHO, sizeof *k, cudaMemcpyDeviceToHost, stream);
    return result ? result : cudaStreamSynchronize(stream);
}

static const char *cg_run(void *state)
{
    State *s = state;
    cublasHandle_t h = s->blas.handle;
    double k[SCALARS] = {[ONE] = 1, [MINUS_ONE] = -1}, squares = 0;
    check(s, cublasDdot(h, s->n, s->b, 1, s->b, 1, &squares));
    check(s, cublasDcopy(h, s->n, s->b, 1, s->s, 1));
    multiply(s, k + ONE, s->x, k + MINUS_ONE, s->s);
    check(s, cublasDgeam(h, CUBLAS_OP_N, CUBLAS_OP_N, s->n, 1, k + MINUS_ONE, s->s, s->n, k + ZERO,
                         s->s, s->n, s->p, s->n));
    check(s, cublasDdot(h, s->n, s->s, 1, s->s, 1, k + RHO));

    const double target =
        iteration_tolerance(s->problem->A) * iteration_tolerance(s->problem->A) * squares;
    cudaError_t result = cudaSuccess;
    for (s->steps = 0; k[s->steps % 2 ? OLD_RHO : RHO] > target && s->steps < 100 + 10L * s->n &&
                       !s->status && !result;
         s->steps += s->replays ? GRAPH_STEPS : 1) {
        if (s->replays)
            result = replay(s, k);
        else
            step(s, k, s->steps % 2);
    }
    return s->status ? cublas_failure(s->status)
                     : cuda_failure(result ? result : cudaStreamSynchronize(s->blas.stream));
}

static const char *cg_finish(void *state)
{
    const State *s = state;
    return FLAG_Set(FLAG_Scalar((double)s->steps), problem_operand(s->problem, "steps"))
               ? FLAG_Status_message()
               : NULL;
}

static void cg_close(void *state)
{
    State *s = state;
    if (!s)
        return;
    for (int k = 0; k < 2 && s->graphs[k]; k++)
        cudaGraphExecDestroy(s->graphs[k]);
    double *const parts[] = {s->s, s->p, s->q, s->scalars};
    for (int k = 0; k < 4; k++)
        cudaFree(parts[k]);
    blas_close(&s->blas);
    free(s);
}

const Peer cublas_cg_peer = {"cg", NULL, cg_open, cg_choose, cg_run, cg_close, .finish = cg_finish};
