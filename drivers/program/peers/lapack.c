/* The peers on the CPU: the machine's LAPACK. */
#include "blas_problem.h"
#include "copies.h"
#include "sytrf_form.h"

/* Fortran passes the length of a text after the other arguments. */
typedef void Potrf(const char *uplo, const int *n, void *A, const int *ld, int *info, size_t);
typedef void Potrs(const char *uplo, const int *n, const int *nrhs, const void *A, const int *ld,
                   void *B, const int *ldb, int *info, size_t);
typedef void Getrf(const int *m, const int *n, void *A, const int *ld, int *pivots, int *info);
typedef void Getrs(const char *trans, const int *n, const int *nrhs, const void *A, const int *ld,
                   const int *pivots, void *B, const int *ldb, int *info, size_t);
typedef void Getri(const int *n, void *A, const int *ld, const int *pivots, void *work,
                   const int *elements, int *info);
typedef void Sytrf(const char *uplo, const int *n, void *A, const int *ld, int *pivots, void *work,
                   const int *elements, int *info, size_t);
typedef void Trtri(const char *uplo, const char *diag, const int *n, void *A, const int *ld,
                   int *info, size_t, size_t);
typedef void Geqrf(const int *m, const int *n, void *A, const int *ld, void *tau, void *work,
                   const int *elements, int *info);
typedef void Orgqr(const int *m, const int *n, const int *k, void *A, const int *ld,
                   const void *tau, void *work, const int *elements, int *info);
typedef void Gels(const char *trans, const int *m, const int *n, const int *nrhs, void *A,
                  const int *ld, void *B, const int *ldb, void *work, const int *elements,
                  int *info, size_t);
typedef void Gtsv(const int *n, const int *nrhs, void *dl, void *d, void *du, void *B,
                  const int *ldb, int *info);

static const char indefinite[] = "the matrix is not positive definite",
                  singular[] = "the matrix is singular", refused[] = "it refuses its arguments";

static const char *open_with_workspace(const Problem *problem, const char *stem, Step *step,
                                       void **state)
{
    const char *cause = copies_open(problem, stem, step, state);
    return cause ? cause : copies_make_workspace(*state);
}

/* ---- Cholesky ---- */

/* potri has the arguments of potrf. */
static const char *on_triangle(const Copies *c, const Routine *routine, void *A)
{
    int info = 0;
    ((Potrf *)routine->function)(c->uplo, &c->n, A, c->ld, &info, 1);
    return info == 0 ? NULL : indefinite;
}

static const char *potrf(const Copies *c, void *const *x)
{
    return on_triangle(c, &c->routine, x[0]);
}

static const char *potrf_open(const Problem *problem, void **state)
{
    const char *cause = copies_open(problem, "potrf", potrf, state);
    Copies *c = *state;
    c->routine.variety = problem->uplo == FLAG_LOWER_TRIANGULAR ? " lower" : " upper";
    return cause;
}

static const char *potrs(const Copies *c, void *const *x)
{
    const int columns = right_sides_of(c->problem);
    int info = 0;
    ((Potrs *)c->routine.function)(c->uplo, &c->n, &columns, x[0], c->ld, x[1], &c->ld[1], &info,
                                   1);
    return info == 0 ? NULL : refused;
}

static const char *potrs_open(const Problem *problem, void **state)
{
    return copies_open(problem, "potrs", potrs, state);
}

static const char *potri(const Copies *c, void *const *x)
{
    const char *cause = on_triangle(c, &c->first, x[0]);
    return cause ? cause : on_triangle(c, &c->routine, x[0]);
}

static const char *potri_open(const Problem *problem, void **state)
{
    const char *cause = copies_open(problem, "potri", potri, state);
    Copies *c = *state;
    c->routine.variety = " after potrf";
    return cause ? cause : routine_find(&c->first, problem->type, "potrf");
}

/* ---- LU ---- */

static const char *factor_lu(const Copies *c, const Routine *routine, void *const *x)
{
    int info = 0;
    ((Getrf *)routine->function)(&c->m, &c->n, x[0], c->ld, x[1], &info);
    return info == 0 ? NULL : singular;
}

static const char *getrf(const Copies *c, void *const *x)
{
    return factor_lu(c, &c->routine, x);
}

static const char *getrf_open(const Problem *problem, void **state)
{
    return copies_open(problem, "getrf", getrf, state);
}

static const char *getrs(const Copies *c, void *const *x)
{
    const int columns = right_sides_of(c->problem);
    int info = 0;
    ((Getrs *)c->routine.function)("N", &c->n, &columns, x[0], c->ld, x[1], x[2], &c->ld[2], &info,
                                   1);
    return info == 0 ? NULL : refused;
}

static const char *getrs_open(const Problem *problem, void **state)
{
    return copies_open(problem, "getrs", getrs, state);
}

/* It asks for its workspace before it has found getrf. */
static const char *getri(const Copies *c, void *const *x)
{
    if (c->first.function && factor_lu(c, &c->first, x))
        return singular;
    int info = 0;
    ((Getri *)c->routine.function)(&c->n, x[0], c->ld, x[1], c->work, &c->elements, &info);
    return info == 0 ? NULL : singular;
}

static const char *getri_open(const Problem *problem, void **state)
{
    const char *cause = open_with_workspace(problem, "getri", getri, state);
    Copies *c = *state;
    c->routine.variety = " after getrf";
    return cause ? cause : routine_find(&c->first, problem->type, "getrf");
}

static const char *trtri(const Copies *c, void *const *x)
{
    int info = 0;
    ((Trtri *)c->routine.function)(c->uplo, "N", &c->n, x[0], c->ld, &info, 1, 1);
    return info == 0 ? NULL : singular;
}

static const char *trtri_open(const Problem *problem, void **state)
{
    return copies_open(problem, "trtri", trtri, state);
}

/* ---- LDL ---- */

static const char *sytrf(const Copies *c, void *const *x)
{
    int info = 0;
    ((Sytrf *)c->routine.function)(c->uplo, &c->n, x[0], c->ld, x[2], c->work, &c->elements, &info,
                                   1);
    return info == 0 ? NULL : singular;
}

static const char *sytrf_open(const Problem *problem, void **state)
{
    return open_with_workspace(problem, sytrf_is_hermitian(problem) ? "hetrf" : "sytrf", sytrf,
                               state);
}

static void sytrf_prepare(void *state)
{
    sytrf_prepare_problem(((const Copies *)state)->problem);
    copies_prepare(state);
}

static const char *sytrf_finish(void *state)
{
    copies_finish(state);
    return sytrf_finish_problem(((const Copies *)state)->problem);
}

/* ---- QR ---- */

static const char *geqrf(const Copies *c, void *const *x)
{
    int info = 0;
    if (c->m > 0 && c->n > 0)
        ((Geqrf *)c->routine.function)(&c->m, &c->n, x[0], c->ld, x[1], c->work, &c->elements,
                                       &info);
    return info == 0 ? NULL : refused;
}

static const char *geqrf_open(const Problem *problem, void **state)
{
    return open_with_workspace(problem, "geqrf", geqrf, state);
}

static const char *orgqr(const Copies *c, void *const *x)
{
    int info = 0;
    ((Orgqr *)c->routine.function)(&c->m, &c->n, &c->n, x[0], c->ld, x[1], c->work, &c->elements,
                                   &info);
    return info == 0 ? NULL : refused;
}

static const char *orgqr_open(const Problem *problem, void **state)
{
    return open_with_workspace(problem, FLAG_Obj_is_complex(problem->A) ? "ungqr" : "orgqr", orgqr,
                               state);
}

static const char *gels(const Copies *c, void *const *x)
{
    const int columns = 1;
    int info = 0;
    ((Gels *)c->routine.function)("N", &c->m, &c->n, &columns, x[0], c->ld, x[2], &c->ld[2],
                                  c->work, &c->elements, &info, 1);
    return info == 0 ? NULL : "the matrix does not have full rank";
}

static const char *gels_open(const Problem *problem, void **state)
{
    return open_with_workspace(problem, "gels", gels, state);
}

/* ---- Three diagonals ---- */

static const char *gtsv(const Copies *c, void *const *x)
{
    const int columns = 1;
    char *const below = (char *)x[0] + (c->m > 0 ? FLAG_Obj_datatype_size(c->problem->type) : 0);
    int info = 0;
    ((Gtsv *)c->routine.function)(&c->m, &columns, below, x[1], x[2], x[3], &c->ld[3], &info);
    return info == 0 ? NULL : singular;
}

static const char *gtsv_open(const Problem *problem, void **state)
{
    return copies_open(problem, "gtsv", gtsv, state);
}

#define PEER(operation, routine) &(const Peer)PEER_ON_COPIES(operation, routine##_open)

/* clang-format off */
#define LDL_PEER(operation) \
    &(const Peer){operation, NULL, sytrf_open, choose_threads, copies_run, copies_close, \
                  sytrf_finish, .prepare = sytrf_prepare}

const Peer *const lapack_peers[] = {
    PEER("chol", potrf), PEER("solve-chol", potrs), PEER("spdinv", potri),
    PEER("lu", getrf),   PEER("solve-lu", getrs),   PEER("inverse", getri), PEER("trinv", trtri),
    LDL_PEER("ldl"),     LDL_PEER("ldl-sym"),
    PEER("qr", geqrf),   PEER("form-q", orgqr),     PEER("lstsq", gels),
    PEER("tridiagonal", gtsv), &band_peers[0], &band_peers[1], &band_peers[2],
    &spectral_peers[0], &spectral_peers[1], &spectral_peers[2], &spectral_peers[3],
    &spectral_peers[4],
    BLAS_PEERS(blas_peers),
    NULL,
};
/* clang-format on */
