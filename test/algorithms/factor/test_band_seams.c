/* Bands so long that a GPU takes stretches of them side by side. Their columns forget the earlier
   ones quickly, slowly or never. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/band_factor.h"
#include "support/factor/method.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"

enum { N = 6001 };

#define FOR_LU_AND_CHOLESKY(kind) for (factorization kind = BAND_LU; (kind) <= BAND_CHOL; (kind)++)

/* Second differences over k neighbours. The smaller the shift, the longer they remember. */
static diagonals differences(FLAG_Dim n, FLAG_Dim k, double shift)
{
    const diagonals A = filled_band((band_size){n, n, k, k}, -1);
    for (FLAG_Dim j = 0; j < n; j++)
        *band_at(A, j, j) = 2 * (double)k + shift;
    return A;
}

static void check_factors_and_solve(factorization kind, FLAG_Datatype type, diagonals A)
{
    const band_case c = factored_case(kind, type, BAND_STORAGE, A);
    check_band_factors(&c);
    const operand *B = place(type, backend_layout(), random_dense(A.size.n, chance_between(1, 3)));
    assert_success(solve_band(&c, FLAG_NO_TRANSPOSE, B->view, B->view));
    check_band_product(type, FLAG_NO_TRANSPOSE, c.A, fetch(B), B->value);
    scratch_release();
}

TEST(bands_that_remember)
{
    static const double shifts[] = {0, 0x1p-12, 0x1p-4};
    FOR_LU_AND_CHOLESKY(kind)
    for (size_t s = 0; s < COUNT(shifts); s++)
        for (FLAG_Dim k = 1; k <= 27; k *= 3)
            check_factors_and_solve(kind, s == 0 ? FLAG_DOUBLE : any_type(),
                                    differences(k < 27 ? N : N / 2, k, shifts[s]));
}

/* The last has more stretches than a GPU has multiprocessors. */
TEST(uniform_bands_exchange_rows_across_the_seams)
{
    FOR_EACH_TYPE (type)
        check_factors_and_solve(BAND_LU, type, random_band((band_size){N, N, 4, 4}));
    check_factors_and_solve(BAND_LU, FLAG_DOUBLE_COMPLEX,
                            regular_band(BAND_LU, (band_size){900, 900, 50, 5}));
    const FLAG_Dim n = on_gpu() ? 300000 : N;
    check_factors_and_solve(BAND_LU, FLAG_DOUBLE, random_band((band_size){n, n, 1, 1}));
}

static double grade(FLAG_Dim i)
{
    return ldexp(1.0, (int)(i * 37 % 101) - 50);
}

/* Small elements must agree as well as large ones. */
TEST(scaling_by_powers_of_two_only_scales_the_factors)
{
    FOR_LU_AND_CHOLESKY(kind)
    {
        const diagonals A = differences(N, 3, 0x1p-4), S = differences(N, 3, 0x1p-4);
        FOR_EACH_IN_BAND (i, j, S)
            *band_at(S, i, j) *= (kind == BAND_CHOL ? grade(i) : 1) * grade(j);
        const band_case plain = place_case(kind, FLAG_DOUBLE, BAND_STORAGE, A);
        band_case graded = place_case(kind, FLAG_DOUBLE, BAND_STORAGE, S);
        while (graded.uplo != plain.uplo)
            graded = place_case(kind, FLAG_DOUBLE, BAND_STORAGE, S);
        assert_success(factor_band(&plain, BY_ALGORITHM, 0));
        assert_success(factor_band(&graded, BY_ALGORITHM, 0));
        const diagonals F = factors_of(&plain), G = factors_of(&graded);
        for (FLAG_Dim j = 0; j < N; j++)
            assert_that(*band_at(G, j, j) == *band_at(F, j, j) * grade(j));
    }
}

/* Some pivots have no reciprocal in their type, or none that is normal. */
TEST(pivots_may_lie_at_the_ends_of_the_range)
{
    enum { ORDER = 300 };
    FOR_LU_AND_CHOLESKY(kind)
    FOR_EACH_TYPE (type) {
        const diagonals A = filled_band((band_size){ORDER, ORDER, 2, 2}, 0);
        const int ends[] = {is_single(type) ? 126 : 1022, is_single(type) ? -134 : -1030};
        double roots[ORDER];
        for (FLAG_Dim j = 0; j < ORDER; j++) {
            roots[j] = j % 23 == 22 ? ldexp(1, ends[j % 2] / 2) : 1;
            *band_at(A, j, j) = (j > 0 ? 2 : 1) * roots[j] * roots[j];
            if (j > 0) {
                *band_at(A, j, j - 1) =
                    (kind == BAND_CHOL ? roots[j] : roots[j - 1]) * roots[j - 1];
                *band_at(A, j - 1, j) = (kind == BAND_CHOL ? roots[j - 1] : roots[j]) * roots[j];
            }
        }
        const band_case c = factored_case(kind, type, BAND_STORAGE, A);
        const diagonals F = factors_of(&c);
        for (FLAG_Dim j = 0; j < ORDER; j++)
            assert_that(*band_at(F, j, j) == (kind == BAND_CHOL ? 1 : roots[j]) * roots[j]);
    }
}

/* The solution is rate^i, from the first row of B alone. */
TEST(a_solution_that_fades_keeps_its_digits)
{
    static const double rates[] = {1, 0.9375};
    for (size_t r = 0; r < COUNT(rates); r++) {
        const diagonals L = filled_band((band_size){N, N, 1, 0}, -rates[r]);
        const dense first = filled(N, 1, 0);
        at(first, 0, 0)->value = 1;
        const operand *B = place(FLAG_DOUBLE, ODD_COLUMNS, first);
        assert_success(FLAG_Tbsm(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_UNIT_DIAG,
                                 place_diagonals(FLAG_DOUBLE, L), B->view));
        const dense X = fetch(B);
        for (FLAG_Dim i = 0; i < N; i++)
            assert_that(cabs(at(X, i, 0)->value / pow(rates[r], (double)i) - 1) <=
                        N * epsilon(FLAG_DOUBLE));
    }
}

TEST(the_first_of_several_failures_is_reported)
{
    FOR_LU_AND_CHOLESKY(kind)
    for (int with_nan = 0; with_nan <= 1; with_nan++) {
        const FLAG_Dim first = chance_between(N / 3, N / 2);
        const diagonals A = regular_band(kind, (band_size){N, N, 2, 2});
        FOR_EACH_IN_BAND (i, j, A)
            if (j == first || j == N - 500)
                *band_at(A, i, j) = with_nan && i == j ? NAN : 0;
        const band_case c = place_case(kind, any_type(), BAND_STORAGE, A);
        assert_failure(factor_band(&c, BY_ALGORITHM, 0),
                       kind == BAND_LU ? FLAG_ERROR_SINGULAR : FLAG_ERROR_NOT_POSITIVE_DEFINITE,
                       first + 1);
    }
}

/* Every stretch but the first would be singular if the band began there. */
TEST(a_wrong_start_leaves_no_failure)
{
    const diagonals A = filled_band((band_size){N, N, 1, 1}, 1);
    for (FLAG_Dim j = 2; j < N; j += 2) {
        *band_at(A, j, j - 1) = 4;
        *band_at(A, j, j) = 0;
        if (j + 1 < N)
            *band_at(A, j + 1, j) = 0;
    }
    *band_at(A, 1, 0) = 0;
    const band_case c = factored_case(BAND_LU, FLAG_DOUBLE, BAND_STORAGE, A);
    check_band_factors(&c);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(bands_that_remember),
        library_test(uniform_bands_exchange_rows_across_the_seams),
        library_test(scaling_by_powers_of_two_only_scales_the_factors),
        library_test(pivots_may_lie_at_the_ends_of_the_range),
        library_test(a_solution_that_fades_keeps_its_digits),
        library_test(the_first_of_several_failures_is_reported),
        library_test(a_wrong_start_leaves_no_failure),
    };
    return RUN_TESTS(tests, argc, argv);
}
