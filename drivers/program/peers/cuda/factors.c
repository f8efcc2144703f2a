/* What cuSOLVER makes of factors: solutions, inverses and Q. */
#include "call.h"

/* For TYPED_CALL. */
#define cusolverDnCorgqr cusolverDnCungqr
#define cusolverDnZorgqr cusolverDnZungqr
#define cusolverDnCorgqr_bufferSize cusolverDnCungqr_bufferSize
#define cusolverDnZorgqr_bufferSize cusolverDnZungqr_bufferSize

/* Queues the work on member k. */
typedef cusolverStatus_t Step(const Call *c, const Solver *s, int k);

/* Puts the workspace that the routine needs in the solver. */
typedef cusolverStatus_t Measure(const Call *c, Solver *s);

static void *operand_at(const Call *c, int place, int k)
{
    return member_address(c->problem->operand[place], k);
}

static const char *open_routine(const Problem *problem, const char *name, Wants wants,
                                Measure *measure, void **state)
{
    const char *cause = call_open(problem, name, WANTS_SOLVER | wants, state);
    Call *c = *state;
    if (!cause && measure && c->n > 0)
        cause = solver_failure(measure(c, &c->solver));
    return cause ? cause : solver_allocate(&c->solver);
}

static const char *run_in_turn(const Call *c, Step *step)
{
    cusolverStatus_t status = CUSOLVER_STATUS_SUCCESS;
    for (int k = 0; k < c->count && c->n > 0 && !status; k++)
        status = step(c, &c->solver, k);
    return solver_wait(&c->solver, status);
}

/* ---- Solving ---- */

static cusolverStatus_t potrs(const Call *c, const Solver *s, int k)
{
    return TYPED_CALL(s, potrs, s->handle, c->uplo, c->n, right_sides_of(c->problem),
                      operand_at(c, 0, k), s->ld, operand_at(c, 1, k), c->x[1].ld, s->info);
}

static cusolverStatus_t getrs(const Call *c, const Solver *s, int k)
{
    return TYPED_CALL(s, getrs, s->handle, CUBLAS_OP_N, c->n, right_sides_of(c->problem),
                      operand_at(c, 0, k), s->ld, operand_at(c, 1, k), operand_at(c, 2, k),
                      c->x[2].ld, s->info);
}

/* ---- LU without pivoting, and the inverses ---- */

static cusolverStatus_t measure_getrf(const Call *c, Solver *s)
{
    return TYPED_CALL(s, getrf_bufferSize, s->handle, c->m, c->n, s->A, s->ld, &s->elements);
}

/* It has pivots only along with a result. */
static cusolverStatus_t getrf(const Call *c, const Solver *s, int k)
{
    return TYPED_CALL(s, getrf, s->handle, c->m, c->n, operand_at(c, 0, k), s->ld, s->device_work,
                      c->pivots, s->info);
}

/* cuSOLVER has no getri. */
static cusolverStatus_t getri(const Call *c, const Solver *s, int k)
{
    if (k == 0)
        call_start_from_identity(c);
    const cusolverStatus_t status = getrf(c, s, k);
    return status ? status
                  : TYPED_CALL(s, getrs, s->handle, CUBLAS_OP_N, c->n, c->n, operand_at(c, 0, k),
                               s->ld, c->pivots, member_address(c->result, k), c->out.ld, s->info);
}

static cusolverStatus_t measure_trtri(const Call *c, Solver *s)
{
    return cusolverDnXtrtri_bufferSize(s->handle, c->uplo, CUBLAS_DIAG_NON_UNIT, c->n, s->type,
                                       s->A, s->ld, &s->device_bytes, &s->host_bytes);
}

static cusolverStatus_t trtri(const Call *c, const Solver *s, int k)
{
    return cusolverDnXtrtri(s->handle, c->uplo, CUBLAS_DIAG_NON_UNIT, c->n, s->type,
                            operand_at(c, 0, k), s->ld, s->device_work, s->device_bytes,
                            s->host_work, s->host_bytes, s->info);
}

static cusolverStatus_t measure_potri(const Call *c, Solver *s)
{
    int of_potrf = 0;
    cusolverStatus_t status =
        TYPED_CALL(s, potrf_bufferSize, s->handle, c->uplo, c->n, s->A, s->ld, &of_potrf);
    if (!status)
        status =
            TYPED_CALL(s, potri_bufferSize, s->handle, c->uplo, c->n, s->A, s->ld, &s->elements);
    s->elements = of_potrf > s->elements ? of_potrf : s->elements;
    return status;
}

static cusolverStatus_t potri(const Call *c, const Solver *s, int k)
{
    void *const A = operand_at(c, 0, k);
    const cusolverStatus_t status = TYPED_CALL(s, potrf, s->handle, c->uplo, c->n, A, s->ld,
                                               s->device_work, s->elements, s->info);
    return status ? status
                  : TYPED_CALL(s, potri, s->handle, c->uplo, c->n, A, s->ld, s->device_work,
                               s->elements, s->info);
}

/* ---- Q ---- */

static cusolverStatus_t measure_orgqr(const Call *c, Solver *s)
{
    return TYPED_CALL(s, orgqr_bufferSize, s->handle, c->m, c->n, c->n, s->A, s->ld, c->x[1].first,
                      &s->elements);
}

static cusolverStatus_t orgqr(const Call *c, const Solver *s, int k)
{
    return TYPED_CALL(s, orgqr, s->handle, c->m, c->n, c->n, operand_at(c, 0, k), s->ld,
                      operand_at(c, 1, k), s->device_work, s->elements, s->info);
}

/* clang-format off */
#define PEER(step, operation, name, wants, measure) \
    static const char *step##_open(const Problem *problem, void **state) \
    { \
        return open_routine(problem, name, wants, measure, state); \
    } \
    static const char *step##_run(void *state) \
    { \
        return run_in_turn(state, step); \
    } \
    const Peer cusolver_##step##_in_turn = {operation, NULL, step##_open, call_choose, step##_run, \
        call_close, .finish = (wants) & WANTS_RESULT ? call_finish : NULL};

PEER(potrs, "solve-chol", "potrs",                         0,            NULL)
PEER(getrs, "solve-lu",   "getrs",                         0,            NULL)
PEER(getrf, "lu-nopiv",   "getrf without pivots",          0,            measure_getrf)
PEER(getri, "inverse",    "getrf + getrs on the identity", WANTS_RESULT, measure_getrf)
PEER(trtri, "trinv",      "Xtrtri",                        0,            measure_trtri)
PEER(potri, "spdinv",     "potrf + potri",                 0,            measure_potri)
PEER(orgqr, "form-q",     "orgqr",                         0,            measure_orgqr)
/* clang-format on */
