/* A tour of the kernels of bands, for compute-sanitizer. */
#include <math.h>

#include "support/blas/trial.h"
#include "support/element.h"
#include "support/factor/band_batch.h"
#include "support/factor/system.h"
#include "support/scratch.h"

#ifdef FLAG_WITH_CUDA
TEST(band_products_and_norms)
{
    FOR_EACH_TYPE (type)
        for (FLAG_Dim sides = 1; sides <= 5; sides += 4) {
            describe_case("%s, %ld sides", type_name(type), sides);
            const diagonals D = random_band((band_size){300, 290, 7, 40});
            const FLAG_Obj A = place_diagonals(type, D);
            const operand *X = place(type, ODD_COLUMNS, random_dense(290, sides));
            const operand *B = place(type, ODD_COLUMNS, filled(300, sides, 0));
            assert_success(FLAG_Gbmm(FLAG_NO_TRANSPOSE, FLAG_ONE, A, X->view, FLAG_ZERO, B->view));
            check_band_product(type, FLAG_NO_TRANSPOSE, D, X->value, fetch(B));
            const double norm = one_norm(unpacked_band(D));
            assert_that(fabs(norm_by(FLAG_Band_norm1, A) - norm) <=
                        THRESHOLD * epsilon(type) * norm);
            scratch_release();
        }
}

/* In a window by one warp, and with one and two rows to a lane, and then by a relay, tiles or
 * panels. */
TEST(band_factorizations)
{
    static const band_size sizes[] = {
        {70, 70, 5, 4}, {60, 60, 23, 4}, {45, 45, 26, 3}, {100, 100, 66, 20}};
    FOR_EACH_FACTORIZATION (kind)
        FOR_EACH_TYPE (type)
            for (size_t i = 0; i < COUNT(sizes); i++) {
                const band_case c =
                    factored_case(kind, type, BAND_STORAGE, regular_band(kind, sizes[i]));
                check_band_factors(&c);
                scratch_release();
            }
}

/* In stretches side by side, with the solves of each reach, and whole in one launch. */
TEST(band_solves)
{
    static const band_size sizes[] = {{700, 700, 1, 1}, {70, 70, 30, 9}, {170, 170, 100, 9}};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        const FLAG_Datatype type = i % 2 == 0 ? FLAG_DOUBLE : FLAG_COMPLEX;
        const factorization last = i == 0 ? BAND_CHOL : BAND_LU;
        for (factorization kind = BAND_LU; kind <= last; kind++) {
            const band_case c =
                factored_case(kind, type, BAND_STORAGE, regular_band(kind, sizes[i]));
            const FLAG_Obj B = random_object(type, sizes[i].n, 2), X = duplicate(B);
            assert_success(solve_band(&c, FLAG_NO_TRANSPOSE, B, X));
            check_band_product(type, FLAG_NO_TRANSPOSE, c.A, contents(X), contents(B));
            if (i < 2 && kind == BAND_LU) {
                assert_success(FLAG_Band_solve(FLAG_TRANSPOSE, place_diagonals(type, c.A), B, X));
                check_band_product(type, FLAG_TRANSPOSE, c.A, contents(X), contents(B));
            }
        }
        scratch_release();
    }
}

/* Second differences never forget, and start anew in long stretches. */
TEST(narrow_bands)
{
    const diagonals D = filled_band((band_size){600, 600, 1, 1}, -1);
    for (FLAG_Dim j = 0; j < D.size.n; j++)
        *band_at(D, j, j) = 2;
    const band_case c = factored_case(BAND_CHOL, FLAG_DOUBLE, BAND_STORAGE, D);
    check_band_factors(&c);
    FOR_EACH_TYPE (type) {
        const diagonals A = random_diagonals(50, 4, 4);
        const FLAG_Obj B = random_object(type, 50, 2), X = duplicate(B);
        assert_success(FLAG_Band_solve(FLAG_NO_TRANSPOSE, place_diagonals(type, A), B, X));
        check_band_product(type, FLAG_NO_TRANSPOSE, A, contents(X), contents(B));
        scratch_release();
    }
}

TEST(band_batches)
{
    FOR_EACH_TYPE (type) {
        FOR_EACH_FACTORIZATION (kind)
            try_band_batch(kind, type, INTERLEAVED_BANDS, (band_size){40, 40, 3, 2}, 2);
        for (FLAG_Dim k = 2; k <= 4; k += 2) {
            const diagonals D = random_diagonals(300, k, k);
            const FLAG_Obj A = place_bands(type, ATTACHED_BANDS, &D, 1, 0);
            const FLAG_Obj X = random_batch(type, 300, 1, 1, false);
            const dense B = contents(FLAG_Obj_member(X, 0));
            assert_success(FLAG_Band_solve(FLAG_NO_TRANSPOSE, A, X, X));
            check_band_product(type, FLAG_NO_TRANSPOSE, D, contents(FLAG_Obj_member(X, 0)), B);
        }
        for (FLAG_Dim n = 12; n < 5000; n *= 20) {
            const tridiagonals s = random_tridiagonals(type, n, 1, 3, n == 240);
            assert_success(solve_tridiagonals(s));
            check_tridiagonal(s, 2);
        }
    }
}

TEST(a_band_found_in_a_dense_matrix)
{
    enum { N = 40 };
    FOR_EACH_TYPE (type) {
        describe_case("%s", type_name(type));
        const dense A = with_diagonal(10, band_of(2, 3, random_dense(N, N)));
        const problem s = pose(type, A, random_dense(N, 1));
        assert_success(
            FLAG_Solve(FLAG_METHOD_BAND, FLAG_NO_REFINE, s.A->view, s.B->view, s.X->view, NULL));
        check_solution(type, s.A->value, fetch(s.X), s.B->value);
        scratch_release();
    }
}

TEST(partitioned_bands)
{
    enum { N = 300 };
    FOR_EACH_TYPE (type)
        for (FLAG_Dim half = 3; half <= 15; half += 12) {
            describe_case("%s, half-width %ld", type_name(type), half);
            const diagonals A = random_diagonals(N, half, half);
            const operand *B = place(type, ODD_COLUMNS, random_dense(N, 2));
            assert_success(FLAG_Band_solve_partitioned(FLAG_NO_TRANSPOSE, place_diagonals(type, A),
                                                       B->view, B->view));
            check_band_product(type, FLAG_NO_TRANSPOSE, A, fetch(B), B->value);
            scratch_release();
        }
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        gpu_test(band_products_and_norms),
        gpu_test(band_factorizations),
        gpu_test(band_solves),
        gpu_test(narrow_bands),
        gpu_test(band_batches),
        gpu_test(a_band_found_in_a_dense_matrix),
        gpu_test(partitioned_bands),
    };
    return RUN_TESTS(tests, argc, argv);
}
