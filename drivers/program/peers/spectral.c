/* LAPACK's eigenvalues and SVD, by divide and conquer. The complex routines take one more
   workspace, of real numbers. */
#include <limits.h>

#include "copies.h"
#include "measure/operation.h"

/* Fortran passes the length of a text after the other arguments. */
#define WORK void *work, const int *elements
#define REALS void *reals, const int *real_count
#define INTEGERS int *integers, const int *integer_count, int *info, size_t, size_t
#define HERMITIAN const char *job, const char *uplo, const int *n, void *A, const int *ld
#define GENERAL                                                                                    \
    const char *job, const int *m, const int *n, void *A, const int *ld, void *s, void *U,         \
        const int *ldu, void *VH, const int *ldv

typedef void Syevd(HERMITIAN, void *l, WORK, INTEGERS);
typedef void Heevd(HERMITIAN, void *l, WORK, REALS, INTEGERS);
typedef void Sygvd(const int *type, HERMITIAN, void *B, const int *ldb, void *l, WORK, INTEGERS);
typedef void Hegvd(const int *type, HERMITIAN, void *B, const int *ldb, void *l, WORK, REALS,
                   INTEGERS);
typedef void RealGesdd(GENERAL, WORK, int *integers, int *info, size_t);
typedef void ComplexGesdd(GENERAL, WORK, void *reals, int *integers, int *info, size_t);

static const char failed[] = "it does not converge, or refuses its arguments";

static bool is_complex(const Problem *problem)
{
    return FLAG_Obj_is_complex(problem->A);
}

/* The real routines need none of the reals. */
static const char *open_routine(const Problem *problem, const char *stem, Step *step, double reals,
                                double integers, void **state)
{
    const char *cause = copies_open(problem, stem, step, state);
    Copies *c = *state;
    if (cause || reals > INT_MAX)
        return cause ? cause : "its workspace is too large for LAPACK's integers";
    c->real_count = is_complex(problem) ? (int)reals : 0;
    c->integer_count = (int)integers;
    c->reals = allocate((size_t)c->real_count, sizeof(double));
    c->integers = allocate((size_t)c->integer_count, sizeof *c->integers);
    return copies_make_workspace(c);
}

/* ---- Eigenvalues ---- */

static const char *open_hermitian(const Problem *problem, const char *stem, Step *step,
                                  void **state)
{
    const double n = (double)problem->shape.n;
    return open_routine(problem, stem, step, 1 + 5 * n + 2 * n * n, 3 + 5 * n, state);
}

static const char *heevd(const Copies *c, void *const *x)
{
    const char *job = operand_is_result(c->problem->operation->operands) ? "V" : "N";
    int info = 0;
    if (is_complex(c->problem))
        ((Heevd *)c->routine.function)(job, c->uplo, &c->n, x[0], c->ld, x[1], c->work,
                                       &c->elements, c->reals, &c->real_count, c->integers,
                                       &c->integer_count, &info, 1, 1);
    else
        ((Syevd *)c->routine.function)(job, c->uplo, &c->n, x[0], c->ld, x[1], c->work,
                                       &c->elements, c->integers, &c->integer_count, &info, 1, 1);
    return info == 0 ? NULL : failed;
}

static const char *heevd_open(const Problem *problem, void **state)
{
    return open_hermitian(problem, is_complex(problem) ? "heevd" : "syevd", heevd, state);
}

static const char *hegvd(const Copies *c, void *const *x)
{
    const int type = 1;
    int info = 0;
    if (is_complex(c->problem))
        ((Hegvd *)c->routine.function)(&type, "V", c->uplo, &c->n, x[0], c->ld, x[2], &c->ld[2],
                                       x[1], c->work, &c->elements, c->reals, &c->real_count,
                                       c->integers, &c->integer_count, &info, 1, 1);
    else
        ((Sygvd *)c->routine.function)(&type, "V", c->uplo, &c->n, x[0], c->ld, x[2], &c->ld[2],
                                       x[1], c->work, &c->elements, c->integers, &c->integer_count,
                                       &info, 1, 1);
    return info == 0 ? NULL : failed;
}

static const char *hegvd_open(const Problem *problem, void **state)
{
    return open_hermitian(problem, is_complex(problem) ? "hegvd" : "sygvd", hegvd, state);
}

/* ---- The SVD. V^H goes, without padding, to the copy of V. ---- */

enum { OF_U = 2, OF_V };

static int steps_of(const Copies *c)
{
    return c->m < c->n ? c->m : c->n;
}

static const char *gesdd(const Copies *c, void *const *x)
{
    const char *job = c->operands > OF_U ? "S" : "N";
    const int ldv = steps_of(c) > 1 ? steps_of(c) : 1, *ldu = x[OF_U] ? &c->ld[OF_U] : c->ld;
    int info = 0;
    if (is_complex(c->problem))
        ((ComplexGesdd *)c->routine.function)(job, &c->m, &c->n, x[0], c->ld, x[1], x[OF_U], ldu,
                                              x[OF_V], &ldv, c->work, &c->elements, c->reals,
                                              c->integers, &info, 1);
    else
        ((RealGesdd *)c->routine.function)(job, &c->m, &c->n, x[0], c->ld, x[1], x[OF_U], ldu,
                                           x[OF_V], &ldv, c->work, &c->elements, c->integers, &info,
                                           1);
    return info == 0 ? NULL : failed;
}

static const char *gesdd_open(const Problem *problem, void **state)
{
    const double k = (double)FLAG_Obj_min_dim(problem->A),
                 longer = (double)FLAG_Obj_max_dim(problem->A);
    return open_routine(problem, "gesdd", gesdd, 1 + k * fmax(5 * k + 7, 2 * (longer + k) + 1),
                        1 + 8 * k, state);
}

static const char *gesdd_finish(void *state)
{
    const Copies *c = state;
    const FLAG_Obj V = c->problem->operand[OF_V];
    copies_finish(state);
    for (FLAG_Dim k = 0; k < FLAG_Obj_member_count(V) && steps_of(c) > 0; k++)
        require(FLAG_Copy_buffer_to_object(FLAG_CONJ_TRANSPOSE, steps_of(c), c->n,
                                           c->copy[OF_V] + (size_t)k * c->member_bytes[OF_V], 1,
                                           steps_of(c), 0, 0,
                                           FLAG_Obj_is_batch(V) ? FLAG_Obj_member(V, k) : V));
    return NULL;
}

const Peer spectral_peers[SPECTRAL_ROUTINES] = {
    PEER_ON_COPIES("eig", heevd_open),
    PEER_ON_COPIES("eig-values", heevd_open),
    PEER_ON_COPIES("eig-general", hegvd_open),
    PEER_ON_COPIES("svd-values", gesdd_open),
    {"svd", NULL, gesdd_open, choose_threads, copies_run, copies_close, gesdd_finish,
     .prepare = copies_prepare},
};
