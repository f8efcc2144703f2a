/* The routines for batches: Cholesky from cuSOLVER, and the others from cuBLAS. Most take arrays of
   the members' addresses, which are made beforehand. */
#include "call.h"

/* The member `open` of a peer. */
#define OPEN(routine, name, wants)                                                                 \
    static const char *routine##_open(const Problem *problem, void **state)                        \
    {                                                                                              \
        return call_open(problem, name, WANTS_ARRAYS | (wants), state);                            \
    }

/* A routine says in *refusal which argument it refuses. */
static const char *wait_unless(const Call *c, cublasStatus_t status, const int *refusal)
{
    return *refusal ? "it refuses its arguments" : call_wait(c, status);
}

/* geqrf, gels and getri give a member to one thread block, and would take seconds for a few large
   ones, which a loop does in milliseconds. */
static bool suits_one_block(Shape shape)
{
    enum { LARGE = 384, COLUMNS_PER_MEMBER = 8 };
    const FLAG_Dim order = shape.m < shape.n ? shape.m : shape.n;
    return shape.m * shape.n < (FLAG_Dim)LARGE * LARGE ||
           COLUMNS_PER_MEMBER * shape.members > order;
}

/* B := inv(op(T)) B, for that triangle of the first operand and so many columns. */
static cublasStatus_t substitute(const Call *c, cublasFillMode_t uplo, cublasOperation_t op,
                                 const Operand *B, int columns)
{
    return BLAS_CALL(c->type, trsmBatched, c->blas.handle, CUBLAS_SIDE_LEFT, uplo, op,
                     CUBLAS_DIAG_NON_UNIT, c->n, columns, blas_one(c->type), c->x[0].array,
                     c->x[0].ld, B->array, B->ld, c->count);
}

/* ---- Cholesky ---- */

static cusolverStatus_t potrf(const Call *c)
{
    return TYPED_CALL(&c->solver, potrfBatched, c->solver.handle, c->uplo, c->n, c->x[0].array,
                      c->x[0].ld, c->infos, c->count);
}

OPEN(potrf, "potrfBatched", WANTS_SOLVER)
static const char *potrf_run(void *state)
{
    const Call *c = state;
    return solver_wait(&c->solver, potrf(c));
}

/* The size k is the second of a solve. */
static bool has_one_right_side(Shape shape)
{
    return shape.more[1] == 1;
}

OPEN(potrs, "potrsBatched", WANTS_SOLVER)
static const char *potrs_run(void *state)
{
    const Call *c = state;
    const Solver *s = &c->solver;
    return solver_wait(s, TYPED_CALL(s, potrsBatched, s->handle, c->uplo, c->n, 1, c->x[0].array,
                                     c->x[0].ld, c->x[1].array, c->x[1].ld, c->infos, c->count));
}

static cublasStatus_t substitute_twice(const Call *c, const Operand *B, int columns)
{
    const bool lower = c->uplo == CUBLAS_FILL_MODE_LOWER;
    const cublasStatus_t status =
        substitute(c, c->uplo, lower ? CUBLAS_OP_N : CUBLAS_OP_C, B, columns);
    return status ? status : substitute(c, c->uplo, lower ? CUBLAS_OP_C : CUBLAS_OP_N, B, columns);
}

OPEN(two_trsm, "trsmBatched twice", 0)
static const char *two_trsm_run(void *state)
{
    const Call *c = state;
    return call_wait(c, substitute_twice(c, &c->x[1], right_sides_of(c->problem)));
}

/* ---- LU ---- */

/* It does not pivot if `pivots` is NULL. */
static cublasStatus_t getrf(const Call *c, const Operand *A, int *pivots)
{
    return BLAS_CALL(c->type, getrfBatched, c->blas.handle, c->n, A->array, A->ld, pivots, c->infos,
                     c->count);
}

/* An operation without pivots has no second operand. */
OPEN(getrf, "getrfBatched", 0)
static const char *getrf_run(void *state)
{
    const Call *c = state;
    return call_wait(c, getrf(c, &c->x[0], c->x[1].first));
}

static const char *getrs(const Call *c, const Operand *A, const int *pivots, const Operand *B,
                         int columns)
{
    int refusal = 0;
    return wait_unless(c,
                       BLAS_CALL(c->type, getrsBatched, c->blas.handle, CUBLAS_OP_N, c->n, columns,
                                 A->array, A->ld, pivots, B->array, B->ld, &refusal, c->count),
                       &refusal);
}

OPEN(getrs, "getrsBatched", 0)
static const char *getrs_run(void *state)
{
    const Call *c = state;
    return getrs(c, &c->x[0], c->x[1].first, &c->x[2], right_sides_of(c->problem));
}

static const char *factor_and_solve(const Call *c, const Operand *A, const Operand *B, int columns)
{
    const char *cause = cublas_failure(getrf(c, A, c->pivots));
    return cause ? cause : getrs(c, A, c->pivots, B, columns);
}

/* cuBLAS and cuSPARSE have nothing for a wide band, which therefore becomes a dense matrix. */
static bool is_nearly_dense(Shape shape)
{
    return shape.n <= 8 * (shape.kl + shape.ku + 1);
}

OPEN(gesv, "getrf + getrsBatched on dense copies", WANTS_RESULT)
static void gesv_prepare(void *state)
{
    const Call *c = state;
    FLAG_Band_copy(c->problem->A, c->result);
}

static const char *gesv_run(void *state)
{
    const Call *c = state;
    return factor_and_solve(c, &c->out, &c->x[2], 1);
}

/* ---- QR ---- */

static bool suits_gels(Shape shape)
{
    return is_tall(shape) && suits_one_block(shape);
}

OPEN(geqrf, "geqrfBatched", 0)
static const char *geqrf_run(void *state)
{
    const Call *c = state;
    int refusal = 0;
    return wait_unless(c,
                       BLAS_CALL(c->type, geqrfBatched, c->blas.handle, c->m, c->n, c->x[0].array,
                                 c->x[0].ld, c->x[1].array, &refusal, c->count),
                       &refusal);
}

OPEN(gels, "gelsBatched", 0)
static const char *gels_run(void *state)
{
    const Call *c = state;
    int refusal = 0;
    return wait_unless(c,
                       BLAS_CALL(c->type, gelsBatched, c->blas.handle, CUBLAS_OP_N, c->m, c->n, 1,
                                 c->x[0].array, c->x[0].ld, c->x[2].array, c->x[2].ld, &refusal,
                                 c->infos, c->count),
                       &refusal);
}

/* ---- Inverses. They get a second matrix for the result, which moves outside their time. ---- */

static bool suits_matinv(Shape shape)
{
    return shape.n <= 32;
}

OPEN(matinv, "matinvBatched", WANTS_RESULT)
static const char *matinv_run(void *state)
{
    const Call *c = state;
    return call_wait(c, BLAS_CALL(c->type, matinvBatched, c->blas.handle, c->n, c->x[0].array,
                                  c->x[0].ld, c->out.array, c->out.ld, c->infos, c->count));
}

OPEN(getri, "getrf + getriBatched", WANTS_RESULT)
static const char *getri_run(void *state)
{
    const Call *c = state;
    const cublasStatus_t status = getrf(c, &c->x[0], c->pivots);
    return call_wait(c, status ? status
                               : BLAS_CALL(c->type, getriBatched, c->blas.handle, c->n,
                                           c->x[0].array, c->x[0].ld, c->pivots, c->out.array,
                                           c->out.ld, c->infos, c->count));
}

OPEN(getrs_inverse, "getrf + getrsBatched on the identity", WANTS_RESULT)
static const char *getrs_inverse_run(void *state)
{
    const Call *c = state;
    call_start_from_identity(c);
    return factor_and_solve(c, &c->x[0], &c->out, c->n);
}

OPEN(trtri, "trsmBatched on the identity", WANTS_RESULT)
static const char *trtri_run(void *state)
{
    const Call *c = state;
    call_start_from_identity(c);
    return call_wait(c, substitute(c, c->uplo, CUBLAS_OP_N, &c->out, c->n));
}

OPEN(potri, "potrfBatched + trsmBatched on the identity", WANTS_SOLVER | WANTS_BLAS | WANTS_RESULT)
static const char *potri_run(void *state)
{
    const Call *c = state;
    call_start_from_identity(c);
    const char *cause = solver_failure(potrf(c));
    return cause ? cause : call_wait(c, substitute_twice(c, &c->out, c->n));
}

/* ---- The BLAS. cuBLAS has no symmetric products for batches, so GEMM takes whole matrices. ----
 */

/* The last operand += A op(B) */
static cublasStatus_t multiply(const Call *c, const BlasProblem *x, const Operand *A,
                               cublasOperation_t op, const Operand *B)
{
    const Operand *C = &c->x[x->operands - 1];
    return BLAS_CALL(c->type, gemmStridedBatched, c->blas.handle, CUBLAS_OP_N, op, (int)x->m,
                     (int)x->n, (int)x->k, x->one, A->first, A->ld, A->stride, B->first, B->ld,
                     B->stride, x->one, C->first, C->ld, C->stride, c->count);
}

static const char *gemm_open(const Problem *problem, void **state)
{
    const char *cause = call_open(problem, "gemmStridedBatched", 0, state);
    if (!cause)
        ((Call *)*state)->product = blas_problem(problem);
    return cause;
}

static const char *gemm_run(void *state)
{
    const Call *c = state;
    const BlasProblem *x = &c->product;
    const Operand *A = &c->x[0], *B = &c->x[x->operands - 2];
    const bool updates = x->routine == SYRK || x->routine == SYR2K;
    cublasStatus_t status = multiply(c, x, A, updates ? CUBLAS_OP_T : CUBLAS_OP_N, B);
    if (!status && x->routine == SYR2K)
        status = multiply(c, x, B, CUBLAS_OP_T, A);
    return call_wait(c, status);
}

static bool has_one_column(Shape shape)
{
    return shape.n == 1;
}

static const char *gemv_open(const Problem *problem, void **state)
{
    return call_open(problem, "gemvStridedBatched", 0, state);
}

static const char *gemv_run(void *state)
{
    const Call *c = state;
    const Operand *A = &c->x[0], *x = &c->x[1], *y = &c->x[2];
    return call_wait(c, BLAS_CALL(c->type, gemvStridedBatched, c->blas.handle, CUBLAS_OP_N, c->m,
                                  c->n, blas_one(c->type), A->first, A->ld, A->stride, x->first, 1,
                                  x->stride, blas_one(c->type), y->first, 1, y->stride, c->count));
}

/* An upper triangle holds the transpose of L. */
OPEN(trsm, "trsmBatched", 0)
static const char *trsm_run(void *state)
{
    const Call *c = state;
    const cublasOperation_t as_L = c->uplo == CUBLAS_FILL_MODE_UPPER ? CUBLAS_OP_T : CUBLAS_OP_N;
    return call_wait(c, substitute(c, c->uplo, as_L, &c->x[1], right_sides_of(c->problem)));
}

/* clang-format off */
#define PEER(name, routine, end, condition) \
    &(const Peer){name, NULL, routine##_open, call_choose, routine##_run, call_close, end, .takes = (condition)}

__attribute__((visibility("default"))) const Peer *const cuda_batch_peers[] = {
    PEER("chol",       potrf,         NULL,        NULL),
    PEER("lu",         getrf,         NULL,        is_square),
    PEER("lu-nopiv",   getrf,         NULL,        is_square),
    PEER("qr",         geqrf,         NULL,        suits_one_block),
    PEER("lstsq",      gels,          NULL,        suits_gels),
    PEER("solve-chol", potrs,         NULL,        has_one_right_side),
    PEER("solve-chol", two_trsm,      NULL,        NULL),
    PEER("solve-lu",   getrs,         NULL,        NULL),
    PEER("inverse",    matinv,        call_finish, suits_matinv),
    PEER("inverse",    getrs_inverse, call_finish, NULL),
    PEER("inverse",    getri,         call_finish, suits_one_block),
    PEER("trinv",      trtri,         call_finish, NULL),
    PEER("spdinv",     matinv,        call_finish, suits_matinv),
    PEER("spdinv",     potri,         call_finish, NULL),
    PEER("spdinv",     getri,         call_finish, suits_one_block),
    PEER("gemm",       gemm,          NULL,        NULL),
    PEER("gemm",       gemv,          NULL,        has_one_column),
    PEER("symm",       gemv,          NULL,        has_one_column),
    PEER("symm",       gemm,          NULL,        NULL),
    PEER("syrk",       gemm,          NULL,        NULL),
    PEER("syr2k",      gemm,          NULL,        NULL),
    PEER("trsm",       trsm,          NULL,        NULL),
    &(const Peer){"band-solve", NULL, gesv_open, call_choose, gesv_run, call_close, NULL, gesv_prepare, .takes = is_nearly_dense},
    &cusparse_band_peer,
    &cusparse_tridiagonal_peer,
    &cusolver_eig_peers[0], &cusolver_eig_peers[1], &cusolver_eig_peers[2],
    &cusolver_small_svd_peers[0], &cusolver_small_svd_peers[1],
    NULL,
};
/* clang-format on */
