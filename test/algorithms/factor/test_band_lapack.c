/* Bands against the machine's LAPACK: the factors are the same, and pass either way. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/band_factor.h"
#include "support/factor/lapack.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"

typedef void gbtrf_routine(const int *m, const int *n, const int *kl, const int *ku, void *ab,
                           const int *ld, int *ipiv, int *info);
typedef void gbtrs_routine(const char *trans, const int *n, const int *kl, const int *ku,
                           const int *nrhs, void *ab, const int *ld, int *ipiv, void *b,
                           const int *ldb, int *info, size_t trans_length);
typedef void pbtrf_routine(const char *uplo, const int *n, const int *kd, void *ab, const int *ld,
                           int *info, size_t uplo_length);
typedef void pbtrs_routine(const char *uplo, const int *n, const int *kd, const int *nrhs, void *ab,
                           const int *ld, void *b, const int *ldb, int *info, size_t uplo_length);

/* A band as LAPACK takes it. `upper` counts the fill too. */
typedef struct array {
    int m, n, kl, ku, upper, ld;
    void *ab;
    int *ipiv;
} array;

static array exported(const band_case *c)
{
    const band_size size = c->A.size;
    array a = {(int)size.m, (int)size.n, (int)size.kl, (int)size.ku, .ab = NULL};
    if (c->kind == BAND_CHOL)
        *(c->uplo == FLAG_LOWER_TRIANGULAR ? &a.ku : &a.kl) = 0;
    a.upper = c->kind == BAND_LU ? a.kl + a.ku : a.ku;
    a.ld = a.kl + a.upper + 2;
    a.ab = scratch_memory((size_t)a.ld * (size_t)a.n * type_size(c->type));
    a.ipiv = scratch_memory((size_t)a.n * sizeof *a.ipiv);
    assert_success(FLAG_Copy_band_to_buffer(c->F, a.kl, a.upper, a.ab, a.ld));
    return a;
}

static void export_pivots(const band_case *c, array a)
{
    const FLAG_Obj p = duplicate(c->steps);
    assert_success(FLAG_Shift_pivots_to(FLAG_LAPACK_PIVOTS, p));
    assert_success(FLAG_get_from_Obj(&p, a.ipiv));
}

static const char *uplo_letter(const band_case *c)
{
    return c->uplo == FLAG_LOWER_TRIANGULAR ? "L" : "U";
}

/* Of a case that is not factored yet. */
static array factored_by_lapack(const band_case *c)
{
    const array a = exported(c);
    const int kd = a.kl + a.ku;
    int info = -1;
    if (c->kind == BAND_LU) {
        gbtrf_routine *gbtrf = NULL;
        *(void **)&gbtrf = lapack_routine(c->type, "gbtrf");
        gbtrf(&a.m, &a.n, &a.kl, &a.ku, a.ab, &a.ld, a.ipiv, &info);
    } else {
        pbtrf_routine *pbtrf = NULL;
        *(void **)&pbtrf = lapack_routine(c->type, "pbtrf");
        pbtrf(uplo_letter(c), &a.n, &kd, a.ab, &a.ld, &info, 1);
    }
    assert_int_equal(info, 0);
    return a;
}

static dense solved_by_lapack(const band_case *c, array a, FLAG_Trans trans, dense B)
{
    const int count = (int)B.n, kd = a.kl + a.ku;
    void *b = poisoned_buffer(c->type, B.m * B.n);
    FOR_EACH_ENTRY (i, j, B)
        store(c->type, b, i + j * B.m, at(B, i, j)->value);
    int info = -1;
    if (c->kind == BAND_LU) {
        gbtrs_routine *gbtrs = NULL;
        *(void **)&gbtrs = lapack_routine(c->type, "gbtrs");
        const char *letter = trans == FLAG_NO_TRANSPOSE ? "N" : trans == FLAG_TRANSPOSE ? "T" : "C";
        gbtrs(letter, &a.n, &a.kl, &a.ku, &count, a.ab, &a.ld, a.ipiv, b, &a.n, &info, 1);
    } else {
        pbtrs_routine *pbtrs = NULL;
        *(void **)&pbtrs = lapack_routine(c->type, "pbtrs");
        pbtrs(uplo_letter(c), &a.n, &kd, &count, a.ab, &a.ld, b, &a.n, &info, 1);
    }
    assert_int_equal(info, 0);
    const dense X = filled(B.m, B.n, 0);
    FOR_EACH_ENTRY (i, j, X)
        at(X, i, j)->value = load(c->type, b, i + j * B.m);
    return X;
}

static const band_size sizes[] = {{1, 1, 0, 0},       {30, 30, 0, 4},     {30, 30, 4, 0},
                                  {12, 12, 20, 20},   {300, 300, 1, 1},   {200, 200, 5, 9},
                                  {260, 260, 33, 31}, {330, 330, 70, 70}, {400, 400, 150, 130},
                                  {200, 150, 20, 35}, {150, 200, 35, 20}};

static void for_each_case(void (*check)(const band_case *c))
{
    for (factorization kind = BAND_LU; kind <= BAND_CHOL; kind++)
        for (size_t k = 0; k < COUNT(sizes); k++)
            FOR_EACH_TYPE (type) {
                /* In single precision, rounding could decide between two uniform pivots. */
                const bool uniform =
                    kind == BAND_LU && real_type(type) == FLAG_DOUBLE && sizes[k].kl == sizes[k].ku;
                const band_case c =
                    place_case(kind, type, any_storage(),
                               uniform ? random_band(sizes[k]) : regular_band(kind, sizes[k]));
                assert_success(
                    FLAG_Set_strategy(chance_coin() ? FLAG_STRATEGY_DEVICE : FLAG_STRATEGY_IMP2));
                check(&c);
                scratch_release();
            }
}

/* Elimination amplifies the rounding errors of a uniform band, by far less than the root of epsilon
   allows. A multiplier in the wrong place differs in its first digit. */
static void compare_factors(const band_case *c)
{
    const array theirs = factored_by_lapack(c);
    assert_success(factor_band(c, chance_coin() ? BY_ALGORITHM : BY_BLOCKS, chance_between(2, 40)));
    const array ours = exported(c);
    const diagonals shape = {{ours.m, ours.n, ours.kl, ours.upper}, {0}};
    FOR_EACH_IN_BAND (i, j, shape) {
        const FLAG_Dim place = ours.upper + i - j + j * ours.ld;
        const double complex x = load(c->type, ours.ab, place), y = load(c->type, theirs.ab, place);
        if (!(cabs(x - y) <= sqrt(epsilon(c->type)) * (1 + cabs(y))))
            fail_case("at (%ld, %ld) LAPACK has %g, not %g", i, j, creal(y), creal(x));
    }
    if (c->kind == BAND_LU) {
        export_pivots(c, ours);
        assert_memory_equal(ours.ipiv, theirs.ipiv, (size_t)ours.n * sizeof *ours.ipiv);
    }
}

TEST(the_factors_and_pivots_are_those_of_gbtrf_and_pbtrf)
{
    for_each_case(compare_factors);
}

static void give_factors(const band_case *c)
{
    if (c->A.size.m != c->A.size.n)
        return;
    assert_success(factor_band(c, BY_ALGORITHM, 0));
    const array a = exported(c);
    if (c->kind == BAND_LU)
        export_pivots(c, a);
    const dense B = place(c->type, HOST_COLUMNS, random_dense(a.n, 2))->value;
    const FLAG_Trans last = c->kind == BAND_LU ? FLAG_CONJ_TRANSPOSE : FLAG_NO_TRANSPOSE;
    for (FLAG_Trans trans = FLAG_NO_TRANSPOSE; trans <= last; trans++)
        check_band_product(c->type, trans, c->A, solved_by_lapack(c, a, trans, B), B);
}

TEST(gbtrs_and_pbtrs_take_our_factors)
{
    for_each_case(give_factors);
}

static void take_factors(const band_case *c)
{
    if (c->A.size.m != c->A.size.n)
        return;
    const array a = factored_by_lapack(c);
    assert_success(FLAG_Copy_buffer_to_band(a.kl, a.upper, a.ab, a.ld, c->F));
    if (c->kind == BAND_LU) {
        assert_success(FLAG_Obj_set_from_buffer(a.ipiv, &c->steps));
        assert_success(FLAG_Shift_pivots_to(FLAG_NATIVE_PIVOTS, c->steps));
    }
    const FLAG_Trans trans =
        c->kind == BAND_LU && chance_coin() ? FLAG_TRANSPOSE : FLAG_NO_TRANSPOSE;
    const operand *B = place(c->type, ODD_COLUMNS, random_dense(a.n, chance_coin() ? 1 : 6));
    assert_success(solve_band(c, trans, B->view, B->view));
    check_band_product(c->type, trans, c->A, fetch(B), B->value);
}

TEST(we_solve_with_the_factors_of_gbtrf_and_pbtrf)
{
    for_each_case(take_factors);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(the_factors_and_pivots_are_those_of_gbtrf_and_pbtrf),
        library_test(gbtrs_and_pbtrs_take_our_factors),
        library_test(we_solve_with_the_factors_of_gbtrf_and_pbtrf),
    };
    return RUN_TESTS(tests, argc, argv);
}
