/* Products in single precision on narrower tensor cores are as accurate as SGEMM, element by
   element. */
#include <float.h>
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/cholesky.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"

#ifdef FLAG_WITH_CUDA
#define FOR_EACH_SINGLE_TYPE(type)                                                                 \
    FOR_EACH_TYPE (type)                                                                           \
        if (is_single(type))

/* FLAG_KERNELS_AUTO splits a product of this size. */
enum { M = 1300, N = 1310, DEPTH = 256 };

typedef struct errors {
    double largest, typical;
} errors;

static FLAG_Obj multiplied(FLAG_Kernels kernels, FLAG_Obj A, FLAG_Obj B)
{
    const FLAG_Obj C = scratch_object(FLAG_Obj_datatype(A), FLAG_Obj_length(A), FLAG_Obj_width(B));
    assert_success(FLAG_Set_kernels(kernels));
    assert_success(FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, A, B, FLAG_ZERO, C));
    return C;
}

/* In epsilons of the magnitudes of each element's own terms, or of the least normal number. */
static errors errors_of(FLAG_Obj product, dense exact)
{
    const dense C = contents(FLAG_Obj_view(product, 0, 0, exact.m, exact.n));
    errors found = {0};
    FOR_EACH_ENTRY (i, j, C) {
        const entry *x = at(exact, i, j);
        const double error =
            cabs(at(C, i, j)->value - x->value) / fmax(x->gauge, FLT_MIN) / FLT_EPSILON;
        assert_that(isfinite(error));
        found.largest = fmax(found.largest, error);
        found.typical = hypot(found.typical, error / sqrt((double)(C.m * C.n)));
    }
    return found;
}

/* An M x depth or N x depth matrix that starts with the rows of A, in either order of the columns
 */
static FLAG_Obj extended(FLAG_Datatype type, FLAG_Dim m, dense A, bool reversed)
{
    const dense ordered = copy_of(A);
    FOR_EACH_ENTRY (i, j, A)
        *at(ordered, i, j) = *at(A, i, reversed ? A.n - 1 - j : j);
    const FLAG_Obj whole = random_object(type, m, A.n);
    assert_success(FLAG_Scal(FLAG_Scalar(0x1p-100), whole));
    assert_success(
        FLAG_Copy(place(type, ODD_COLUMNS, ordered)->view, FLAG_Obj_view(whole, 0, 0, A.m, A.n)));
    return whole;
}

/* The errors in a b^T. SGEMM's depend on the order of the terms, so each has the worse of two. */
static errors errors_by(FLAG_Kernels kernels, FLAG_Datatype type, dense a, dense b, dense exact)
{
    errors worse = {0};
    for (int reversed = 0; reversed <= 1; reversed++) {
        const FLAG_Obj A = extended(type, M, a, reversed), B = extended(type, N, b, reversed);
        const errors found = errors_of(multiplied(kernels, A, FLAG_Obj_transposed(B)), exact);
        worse = (errors){fmax(worse.largest, found.largest), fmax(worse.typical, found.typical)};
    }
    return worse;
}

static void check_against_sgemm(const char *what, FLAG_Datatype type, dense a, dense b)
{
    describe_case("%s, %s", type_name(type), what);
    const dense exact = product(place(type, ODD_COLUMNS, a)->value,
                                op(FLAG_TRANSPOSE, place(type, ODD_COLUMNS, b)->value));
    const errors ours = errors_by(FLAG_KERNELS_AUTO, type, a, b, exact);
    const errors theirs = errors_by(FLAG_KERNELS_CUBLAS, type, a, b, exact);
    describe_case("%s, %s: errors of %.3g and at most %.3g, against %.3g and %.3g", type_name(type),
                  what, ours.typical, ours.largest, theirs.typical, theirs.largest);
    assert_that(ours.typical <= theirs.typical && ours.largest <= theirs.largest);
    scratch_release();
}

/* Element (i, j) is random, times 2^(first + i by_row + j by_column), give or take `spread`. */
static dense graded(FLAG_Dim m, FLAG_Dim n, double first, double by_row, double by_column,
                    int spread)
{
    const dense A = random_dense(m, n);
    FOR_EACH_ENTRY (i, j, A)
        at(A, i, j)->value *= exp2(first + (double)i * by_row + (double)j * by_column +
                                   (double)chance_between(-spread, spread));
    return A;
}

TEST(graded_and_scaled_operands)
{
    static const struct {
        const char *what;
        double of_a, by_row, in_a, of_b, by_column, in_b;
        int spread;
    } cases[] = {{"uniform", 0, 0, 0, 0, 0, 0, 0},
                 {"graded rows and columns", 30, -0.7, 0, 30, -1.3, 0, 0},
                 {"opposite grades in depth", 100, 0, -0.8, -104, 0, 0.8, 0},
                 {"terms that fall", 0, 0, -0.1, 0, 0, -0.1, 0},
                 {"terms that fall steeply", 0, 0, -0.5, 0, 0, -0.5, 0},
                 {"scattered exponents", 0, 0, 0, 0, 0, 0, 10},
                 {"widely scattered exponents", 0, 0, 0, 0, 0, 0, 35},
                 {"all exponents of a", 127, -2.1, 0, -10, 0, 0, 0},
                 {"subnormal a", -130, -0.1, 0, 90, 0, 0, 0},
                 {"subnormal results", -66, -0.1, 0, -66, 0, 0, 0},
                 {"results near overflow", 61, 0, 0, 61, 0, 0, 0}};
    FOR_EACH_SINGLE_TYPE(type)
    for (size_t k = 0; k < COUNT(cases); k++)
        check_against_sgemm(
            cases[k].what, type,
            graded(130, DEPTH, cases[k].of_a, cases[k].by_row, cases[k].in_a, cases[k].spread),
            graded(70, DEPTH, cases[k].of_b, cases[k].by_column, cases[k].in_b, cases[k].spread));
}

static dense positive(dense A)
{
    FOR_EACH_ENTRY (i, j, A)
        at(A, i, j)->value = cabs(at(A, i, j)->value);
    return A;
}

TEST(long_sums_of_one_sign)
{
    for (FLAG_Dim depth = DEPTH; depth <= 16384; depth *= 8)
        for (int spread = 0; spread <= 8; spread += 8)
            check_against_sgemm("one sign", FLAG_FLOAT,
                                positive(graded(40, depth, 0, 0, 0, spread)),
                                positive(graded(40, depth, 0, 0, 0, spread)));
}

TEST(a_power_of_two_keeps_every_bit)
{
    FOR_EACH_SINGLE_TYPE(type)
    {
        const operand *A = place(type, ALIGNED_ROWS, graded(130, DEPTH, -40, 0, 0, 108));
        const operand *B = place(type, ODD_COLUMNS, scaled(2, identity(DEPTH, DEPTH)));
        assert_that(distance(contents(multiplied(FLAG_KERNELS_OWN, A->view, B->view)),
                             scaled(2, A->value)) == 0);
        scratch_release();
    }
}

/* The tensor cores must not round an overflow of the scaled parts down to a finite number. */
TEST(lone_large_terms_are_kept)
{
    for (int exponent = 70; exponent <= 126; exponent += 2) {
        const dense a = filled(40, DEPTH, 0), b = filled(DEPTH, 40, exp2(exponent / 2.0));
        at(a, 0, 0)->value = exp2(exponent / 2.0);
        at(a, 0, DEPTH - 1)->value = exponent % 4 == 0 ? 0 : -exp2(exponent / 2.0 - 1);
        const operand *A = place(FLAG_FLOAT, ODD_COLUMNS, a), *B = place(FLAG_FLOAT, ODD_ROWS, b);
        describe_case("2^%d", exponent);
        assert_that(
            distance(contents(multiplied(FLAG_KERNELS_OWN, A->view, B->view)), product(a, b)) == 0);
        scratch_release();
    }
}

TEST(infinities_and_nan_reach_what_they_reach_in_sgemm)
{
    const dense a = random_dense(260, DEPTH), b = random_dense(DEPTH, 140);
    at(a, 3, 7)->value = INFINITY;
    at(a, a.m - 1, DEPTH - 1)->value = NAN;
    at(a, 9, 0)->value = FLT_MAX;
    at(b, 0, 1)->value = 2;
    at(b, 7, 2)->value = 0;
    at(b, 200, 5)->value = -INFINITY;
    const operand *A = place(FLAG_FLOAT, ODD_COLUMNS, a), *B = place(FLAG_FLOAT, ODD_ROWS, b);
    const dense ours = contents(multiplied(FLAG_KERNELS_OWN, A->view, B->view));
    const dense theirs = contents(multiplied(FLAG_KERNELS_CUBLAS, A->view, B->view));
    FOR_EACH_ENTRY (i, j, ours) {
        const double x = creal(at(ours, i, j)->value), y = creal(at(theirs, i, j)->value);
        describe_case("element (%d, %d) is %g for %g", (int)i, (int)j, x, y);
        assert_that(isfinite(y) ? fabs(x - y) <= 1e-4 * fmax(1, fabs(y))
                                : x == y || (isnan(x) && isnan(y)));
    }
}

/* ---- Many tiles ---- */

/* C := C - A B^H, or the lower triangle of C - A A^H */
static void check_as_cublas(FLAG_Obj A, FLAG_Obj B, FLAG_Obj C, bool is_update)
{
    const FLAG_Obj results[] = {C, duplicate(C)};
    for (int k = 0; k < 2; k++) {
        assert_success(FLAG_Set_kernels(k == 0 ? FLAG_KERNELS_AUTO : FLAG_KERNELS_CUBLAS));
        assert_success(is_update ? FLAG_Herk(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE,
                                             FLAG_MINUS_ONE, A, FLAG_ONE, results[k])
                                 : FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_CONJ_TRANSPOSE, FLAG_MINUS_ONE,
                                             A, B, FLAG_ONE, results[k]));
    }
    const double size = norm_by(FLAG_Max_abs_value, results[1]);
    assert_success(FLAG_Axpy(FLAG_MINUS_ONE, results[0], results[1]));
    assert_that(norm_by(FLAG_Max_abs_value, results[1]) <= 4 * THRESHOLD * FLT_EPSILON * size);
    scratch_release();
}

/* Blocks take runs of shallow tiles, and the parts of deep factors do not all fit in scratch
   memory. Large numbers send the tiles of one tile row to double precision. */
TEST(runs_of_tiles_and_pieces_of_products)
{
    static const FLAG_Dim sizes[][2] = {{6001, 130}, {11003, 2001}};
    FOR_EACH_SINGLE_TYPE(type)
    for (size_t k = 0; k < 8 * COUNT(sizes); k++) {
        const FLAG_Dim m = sizes[k / 8][0] / (is_complex(type) ? 2 : 1), depth = sizes[k / 8][1];
        const bool is_update = k & 1, by_rows = k & 2, is_large = k & 4;
        describe_case("%s, case %zu", type_name(type), k);
        const FLAG_Obj A = random_object(type, m, depth), C = random_object(type, m, m);
        const FLAG_Obj B = FLAG_Obj_transposed(random_object(type, depth, m));
        if (is_large)
            assert_success(FLAG_Scal(FLAG_Scalar(is_update ? 0x1p40 : 0x1p80),
                                     FLAG_Obj_view(A, m / 2, 0, 9, depth)));
        check_as_cublas(A, B, by_rows ? FLAG_Obj_transposed(C) : C, is_update);
    }
}

/* The L2 cache, which adds most tiles, would flush them to zero. */
TEST(an_update_keeps_subnormal_numbers)
{
    const FLAG_Obj A = random_object(FLAG_FLOAT, M, DEPTH), C = scratch_object(FLAG_FLOAT, M, M);
    assert_success(FLAG_Set(FLAG_Scalar(0x1p-70), A));
    assert_success(FLAG_Set(FLAG_Scalar(0x1p-140), C));
    assert_success(FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_TRANSPOSE, FLAG_ONE, A, A, FLAG_ONE, C));
    assert_that(distance(contents(C), filled(M, M, (DEPTH + 1) * 0x1p-140)) == 0);
}

TEST(cholesky_by_panels)
{
    enum { ORDER = 9001 };
    FOR_EACH_SINGLE_TYPE(type)
    FOR_EACH_UPLO (uplo) {
        const FLAG_Obj A = positive_definite_object(type, ORDER), F = duplicate(A);
        const FLAG_Obj B = random_object(type, ORDER, 1), X = duplicate(B);
        assert_success(FLAG_Chol(uplo, F));
        assert_success(FLAG_Chol_solve(uplo, F, B, X));
        const double size = norm_by(FLAG_Norm_inf, A) * norm_by(FLAG_Max_abs_value, X);
        assert_success(
            FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A, X, FLAG_ONE, B));
        assert_that(norm_by(FLAG_Max_abs_value, B) <= THRESHOLD * FLT_EPSILON * size);

        assert_success(FLAG_Set(FLAG_MINUS_ONE, FLAG_Obj_view(A, 3500, 3500, 1, 1)));
        assert_error(FLAG_Chol(uplo, A), FLAG_ERROR_NOT_POSITIVE_DEFINITE, "column 3501");
        scratch_release();
    }
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        gpu_test(graded_and_scaled_operands),
        gpu_test(long_sums_of_one_sign),
        gpu_test(a_power_of_two_keeps_every_bit),
        gpu_test(lone_large_terms_are_kept),
        gpu_test(infinities_and_nan_reach_what_they_reach_in_sgemm),
        gpu_test(runs_of_tiles_and_pieces_of_products),
        gpu_test(an_update_keeps_subnormal_numbers),
        gpu_test(cholesky_by_panels),
    };
    return RUN_TESTS(tests, argc, argv);
}
