/* The indefinite factorization against the machine's LAPACK, in whose storage it is the same. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/lapack.h"
#include "support/factor/ldl_factors.h"
#include "support/harness.h"
#include "support/scratch.h"

typedef void sytrf_routine(const char *uplo, const int *n, void *a, const int *ld, int *ipiv,
                           void *work, const int *lwork, int *info, size_t uplo_length);

/* Holds the operands against what LAPACK makes of the same matrix. */
static void compare(const ldl_case *c)
{
    const int n = (int)c->A->value.m;
    void *a = poisoned_buffer(c->type, (FLAG_Dim)n * n), *work = poisoned_buffer(c->type, n);
    int *ipiv = poisoned_buffer(FLAG_INT, n), info = 0;
    FOR_EACH_ENTRY (i, j, c->A->value)
        store(c->type, a, i + j * n, at(c->A->value, i, j)->value);
    const char *stem =
        scratch_text("%strf%s", c->conj == FLAG_CONJUGATE && is_complex(c->type) ? "he" : "sy",
                     c->pivoting == FLAG_ROOK ? "_rook" : "");
    sytrf_routine *sytrf = NULL;
    *(void **)&sytrf = lapack_routine(c->type, stem);
    sytrf(c->uplo == FLAG_LOWER_TRIANGULAR ? "L" : "U", &n, a, &n, ipiv, work, &n, &info, 1);
    assert_that(info == 0);

    const dense F = fetch(c->A), p = fetch(c->p);
    FOR_EACH_ENTRY (i, j, F) {
        const bool is_stored = c->uplo == FLAG_LOWER_TRIANGULAR ? i >= j : i <= j;
        assert_that(at(p, j, 0)->value == ipiv[j]);
        assert_that(!is_stored || cabs(at(F, i, j)->value - load(c->type, a, i + j * n)) <=
                                      sqrt(epsilon(c->type)) * n);
    }
}

static void try_round_trip(ldl_case c, FLAG_Dim n)
{
    place_ldl(&c, any_layout(), random_dense(n, n));
    const FLAG_Obj A = c.A->view, e = c.e->view, p = c.p->view;
    if (c.uplo == FLAG_UPPER_TRIANGULAR)
        assert_success(FLAG_LDL_flip(c.uplo, A));
    assert_success(factor_ldl(&c, LDL_DEFAULT));
    const dense F = triangular(c.uplo, FLAG_NONUNIT_DIAG, fetch(c.A));
    const dense subdiagonal = fetch(c.e), pivots = fetch(c.p);

    assert_success(FLAG_LDL_to_LAPACK(c.uplo, c.pivoting, A, e, p));
    compare(&c);
    FLAG_Set(FLAG_ONE, e);
    assert_success(FLAG_LDL_from_LAPACK(c.uplo, c.pivoting, A, e, p));
    assert_that(distance(F, triangular(c.uplo, FLAG_NONUNIT_DIAG, fetch(c.A))) == 0.0);
    assert_that(distance(subdiagonal, fetch(c.e)) == 0.0 && distance(pivots, fetch(c.p)) == 0.0);
    scratch_release();
}

/* In single precision rounding could turn a choice among many, so those matrices are small. */
TEST(the_factors_are_those_of_lapack)
{
    FOR_EACH_TYPE (type)
        FOR_EACH_UPLO (uplo)
            FOR_EACH_CONJ(conj)
    FOR_EACH_PIVOTING(pivoting)
    {
        const ldl_case c = {type, uplo, conj, pivoting, .A = NULL};
        try_round_trip(c, is_single(type) ? 13 : chance_between(62, 80));
        place_in_any_batches();
        try_round_trip(c, chance_between(1, 12));
    }
}

TEST(impossible_pivots_are_reported)
{
    static const double pivots[][3] = {{1, 2, 4}, {1, 1, 3}, {0, 2, 3}, {1, -3, 3}, {1, 2, -3}};
    for (size_t k = 0; k < COUNT(pivots); k++) {
        ldl_case c = any_ldl(any_type());
        c.uplo = FLAG_LOWER_TRIANGULAR;
        place_ldl(&c, backend_layout(), random_dense(3, 3));
        c.p = place(FLAG_INT, backend_layout(), from_rows(3, 1, pivots[k]));
        assert_success(FLAG_LDL_from_LAPACK(c.uplo, c.pivoting, c.A->view, c.e->view, c.p->view));
        assert_error(FLAG_Status(), FLAG_ERROR_ARGUMENT, "pivot");
        fetch(c.A);
        scratch_release();
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {library_test(the_factors_are_those_of_lapack),
                                       library_test(impossible_pivots_are_reported)};
    return RUN_TESTS(tests, argc, argv);
}
