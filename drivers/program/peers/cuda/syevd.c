/* cuSOLVER's eigenvalues, of a Hermitian matrix or a pencil. */
#include "forms.h"

/* For TYPED_CALL. */
#define cusolverDnCsyevjBatched cusolverDnCheevjBatched
#define cusolverDnZsyevjBatched cusolverDnZheevjBatched
#define cusolverDnCsyevjBatched_bufferSize cusolverDnCheevjBatched_bufferSize
#define cusolverDnZsyevjBatched_bufferSize cusolverDnZheevjBatched_bufferSize
#define cusolverDnCsygvd cusolverDnChegvd
#define cusolverDnZsygvd cusolverDnZhegvd
#define cusolverDnCsygvd_bufferSize cusolverDnChegvd_bufferSize
#define cusolverDnZsygvd_bufferSize cusolverDnZhegvd_bufferSize

enum { OF_A, OF_L, OF_B };

/* ---- Where each may win ---- */

static bool is_few(const Forms *f)
{
    enum { COLUMNS_PER_MEMBER = 128 };
    return f->call->count == 1 || f->call->count <= f->call->n / COLUMNS_PER_MEMBER;
}

static bool is_batch_or_modest(const Forms *f)
{
    enum { LARGEST_ALONE = 2048 };
    return f->call->count > 1 || f->call->n <= LARGEST_ALONE;
}

static bool is_tiny(const Forms *f)
{
    return f->call->n <= LARGEST_JACOBI_MEMBER;
}

/* ---- One matrix ---- */

/* The arguments that the generic routines start with. */
#define GENERIC(k)                                                                                 \
    s->handle, s->params, f->job, f->call->uplo, s->n, s->type, forms_operand(f, OF_A, k), s->ld,  \
        f->real_type, forms_operand(f, OF_L, k), s->type

static cusolverStatus_t measure_syevd(const Forms *f, Solver *s)
{
    return cusolverDnXsyevd_bufferSize(GENERIC(0), &s->device_bytes, &s->host_bytes);
}

static cusolverStatus_t syevd(const Forms *f, const Solver *s, int k)
{
    return cusolverDnXsyevd(GENERIC(k), s->device_work, s->device_bytes, s->host_work,
                            s->host_bytes, s->info);
}

static cusolverStatus_t measure_syev_batched(const Forms *f, Solver *s)
{
    return cusolverDnXsyevBatched_bufferSize(GENERIC(0), &s->device_bytes, &s->host_bytes,
                                             f->chunk);
}

static cusolverStatus_t syev_batched(const Forms *f, const Solver *s, int k)
{
    return cusolverDnXsyevBatched(GENERIC(k), s->device_work, s->device_bytes, s->host_work,
                                  s->host_bytes, f->call->infos, forms_members(f, k));
}

#define TYPED(k)                                                                                   \
    s->handle, f->job, f->call->uplo, s->n, forms_operand(f, OF_A, k), s->ld,                      \
        forms_operand(f, OF_L, k)

static cusolverStatus_t measure_syevj(const Forms *f, Solver *s)
{
    return TYPED_CALL(s, syevjBatched_bufferSize, TYPED(0), &s->elements, f->syevj, f->chunk);
}

static cusolverStatus_t syevj(const Forms *f, const Solver *s, int k)
{
    return TYPED_CALL(s, syevjBatched, TYPED(k), s->device_work, s->elements, f->call->infos,
                      f->syevj, forms_members(f, k));
}

static const char *open_hermitian(const Problem *problem, bool vectors, void **state)
{
    static const Form forms[] = {
        {"Xsyevd", is_few, measure_syevd, syevd, false},
        {"XsyevBatched", is_batch_or_modest, measure_syev_batched, syev_batched, true},
        {"syevjBatched", is_tiny, measure_syevj, syevj, true},
        {0}};
    const char *cause = forms_open(problem, vectors, 0, state);
    return cause ? cause : forms_offer(*state, forms);
}

static const char *eig_open(const Problem *problem, void **state)
{
    return open_hermitian(problem, true, state);
}

static const char *values_open(const Problem *problem, void **state)
{
    return open_hermitian(problem, false, state);
}

/* ---- A pencil ---- */

#define PENCIL(k)                                                                                  \
    s->handle, CUSOLVER_EIG_TYPE_1, f->job, f->call->uplo, s->n, forms_operand(f, OF_A, k), s->ld, \
        forms_operand(f, OF_B, k), f->call->x[OF_B].ld, forms_operand(f, OF_L, k)

static cusolverStatus_t measure_sygvd(const Forms *f, Solver *s)
{
    return TYPED_CALL(s, sygvd_bufferSize, PENCIL(0), &s->elements);
}

static cusolverStatus_t sygvd(const Forms *f, const Solver *s, int k)
{
    return TYPED_CALL(s, sygvd, PENCIL(k), s->device_work, s->elements, s->info);
}

/* The addresses of the members from k on. */
static void *array_from(const Forms *f, int place, int k)
{
    return (void **)f->call->x[place].array + k;
}

/* A := inv(L) A or A inv(L), or the same with L^H, for the factor L of B. */
static cusolverStatus_t divide(const Forms *f, cublasSideMode_t side, bool adjoint, int k)
{
    const Call *c = f->call;
    const bool as_stored = adjoint == (c->uplo == CUBLAS_FILL_MODE_UPPER);
    return BLAS_CALL(c->type, trsmBatched, c->blas.handle, side, c->uplo,
                     as_stored ? CUBLAS_OP_N : CUBLAS_OP_C, CUBLAS_DIAG_NON_UNIT, c->n, c->n,
                     blas_one(c->type), array_from(f, OF_B, k), c->x[OF_B].ld,
                     array_from(f, OF_A, k), c->x[OF_A].ld, forms_members(f, k))
               ? CUSOLVER_STATUS_EXECUTION_FAILED
               : CUSOLVER_STATUS_SUCCESS;
}

/* cuSOLVER has no routine for a batch of pencils. A has both its triangles. */
static cusolverStatus_t composed(const Forms *f, const Solver *s, int k)
{
    const Call *c = f->call;
    cusolverStatus_t status =
        TYPED_CALL(s, potrfBatched, s->handle, c->uplo, c->n, array_from(f, OF_B, k), c->x[OF_B].ld,
                   c->infos, forms_members(f, k));
    if (!status)
        status = divide(f, CUBLAS_SIDE_LEFT, false, k);
    if (!status)
        status = divide(f, CUBLAS_SIDE_RIGHT, true, k);
    if (!status)
        status = syev_batched(f, s, k);
    return status ? status : divide(f, CUBLAS_SIDE_LEFT, true, k);
}

static const char *general_open(const Problem *problem, void **state)
{
    static const Form forms[] = {{"sygvd", is_few, measure_sygvd, sygvd, false},
                                 {"potrfBatched + trsmBatched + XsyevBatched", is_batch_or_modest,
                                  measure_syev_batched, composed, true},
                                 {0}};
    const char *cause = forms_open(problem, true, WANTS_BLAS | WANTS_ARRAYS, state);
    return cause ? cause : forms_offer(*state, forms);
}

const Peer cusolver_eig_peers[] = {PEER_OF_FORMS("eig", eig_open, NULL, NULL),
                                   PEER_OF_FORMS("eig-values", values_open, NULL, NULL),
                                   PEER_OF_FORMS("eig-general", general_open, NULL, NULL)};
