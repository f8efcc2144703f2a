/* Cholesky on inputs that break careless implementations. */
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/cholesky.h"
#include "support/harness.h"
#include "support/scratch.h"

static void assert_fails_at(FLAG_Error returned, FLAG_Dim column)
{
    assert_failure(returned, FLAG_ERROR_NOT_POSITIVE_DEFINITE, column);
}

/* The columns before the failure hold their factor, and the other triangle is untouched. */
static void check_failure(int which, FLAG_Datatype type, FLAG_Uplo uplo, dense values, FLAG_Dim nb,
                          FLAG_Dim column)
{
    const layout where = (layout)chance_between(0, values.n > 3 ? ATTACHED_STRIDED : HOST_STRIDED);
    operand *A = place(type, where, triangle_only(uplo, values));
    expect(A, triangle_only(uplo, filled(values.m, values.n, 0)));
    assert_fails_at(factor(which, uplo, A->view, nb), column);
    check_factor(uplo, A, column - 1);
    scratch_release();
}

TEST(a_negative_pivot_fails_after_the_columns_before_it)
{
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        for (int which = 0; which < METHOD_COUNT; which++)
            FOR_EACH_TYPE (type)
                check_failure(which, type, any_uplo(), MATRIX(3, 3, 4, 0, 0, 0, -1, 0, 0, 0, 9),
                              chance_between(1, 3), 2);
    }
}

TEST(a_zero_pivot_fails)
{
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        for (int which = 0; which < METHOD_COUNT; which++) {
            check_failure(which, any_type(), any_uplo(), filled(3, 3, 1), 2, 2);
            check_failure(which, any_type(), any_uplo(), filled(3, 3, 0), 2, 1);
        }
    }
}

static dense identity_with_nan(void)
{
    const dense A = identity(300, 300);
    at(A, 199, 199)->value = NAN;
    return A;
}

TEST(nan_on_the_diagonal_fails_at_its_column)
{
    static const FLAG_Dim block_sizes[] = {7, 64, 199, 200, 1000};
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        for (int which = 0; which < METHOD_COUNT; which++) {
            const size_t count = methods[which].blocked != NULL ? COUNT(block_sizes) : 1;
            for (size_t i = 0; i < count; i++)
                check_failure(which, any_type(), any_uplo(), identity_with_nan(), block_sizes[i],
                              200);
        }
    }
}

/* Every later pivot is bad too, so the first must win over those that other tiles find. */
TEST(the_first_bad_pivot_is_reported_wherever_it_lies)
{
    static const FLAG_Dim columns[] = {1, 16, 17, 32, 33, 64, 65, 128, 129, 257, 270};
    const FLAG_Dim n = 270;
    for (size_t c = 0; c < COUNT(columns); c++)
        FOR_EACH_TYPE (type) {
            const FLAG_Uplo uplo = any_uplo();
            const dense A = positive_definite(uplo, n);
            for (FLAG_Dim i = columns[c] - 1; i < n; i++)
                at(A, i, i)->value = -1;
            check_failure(CHOL, type, uplo, A, 0, columns[c]);
        }
}

TEST(nan_off_the_diagonal_fails_at_its_row)
{
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        for (int which = 0; which < METHOD_COUNT; which++) {
            const dense A = positive_definite(FLAG_LOWER_TRIANGULAR, 40);
            at(A, 36, 2)->value = NAN;
            check_failure(which, any_type(), FLAG_LOWER_TRIANGULAR, A, 16, 37);
        }
    }
}

TEST(the_column_counts_from_a_view_and_through_a_partition)
{
    const FLAG_Obj A = place(FLAG_DOUBLE, ODD_COLUMNS, identity_with_nan())->view;
    FLAG_Obj ATL, ATR, ABL, ABR;
    assert_success(FLAG_Part_2x2(A, &ATL, &ATR, &ABL, &ABR, 190, 190, FLAG_TL));
    assert_fails_at(FLAG_Chol_blk_var3(ABR, 4), 200);
    assert_fails_at(FLAG_Chol(FLAG_LOWER_TRIANGULAR, ABR), 10);
    assert_fails_at(FLAG_Chol_blk_var3(FLAG_Obj_view(A, 195, 195, 9, 9), 4), 5);
}

TEST(the_other_triangle_and_imaginary_parts_of_the_diagonal_are_ignored)
{
    const FLAG_Dim n = 20;
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        for (int which = 0; which < METHOD_COUNT; which++)
            FOR_EACH_UPLO (uplo) {
                const dense values = positive_definite(uplo, n);
                for (FLAG_Dim i = 0; i < n; i++)
                    at(values, i, i)->value += 3 * I;
                const operand *A = place(FLAG_DOUBLE_COMPLEX, ODD_COLUMNS, values);
                assert_success(factor(which, uplo, A->view, 8));
                check_factor(uplo, A, n);
                scratch_release();
            }
    }
}

TEST(huge_and_tiny_matrices_factor)
{
    FOR_EACH_TYPE (type)
        for (int sign = -1; sign <= 1; sign += 2) {
            const double scale = ldexp(1, sign * (is_single(type) ? 90 : 900));
            const FLAG_Uplo uplo = any_uplo();
            const operand *A =
                place(type, ODD_COLUMNS, scaled(scale, positive_definite(uplo, 140)));
            assert_success(factor(CHOL, uplo, A->view, 0));
            check_factor(uplo, A, 140);
            scratch_release();
        }
}

/* L has 2 on its diagonal and 1 below, times a scale whose square is subnormal. */
TEST(subnormal_pivots_have_their_roots)
{
    enum { ORDER = 150 };
    FOR_EACH_TYPE (type) {
        const double scale = ldexp(1, is_single(type) ? -66 : -514);
        const dense given = filled(ORDER, ORDER, 0);
        FOR_EACH_ENTRY (i, j, given)
            at(given, i, j)->value = (i == j ? 5 - (i == 0) : 2 * (i == j + 1)) * scale * scale;
        const operand *A = place(type, ALIGNED_COLUMNS, given);
        assert_success(factor(CHOL, FLAG_LOWER_TRIANGULAR, A->view, 0));
        const dense L = fetch(A);
        FOR_EACH_ENTRY (i, j, L)
            assert_that(cabs((double complex)at(L, i, j)->value / scale -
                             (i == j ? 2 : i == j + 1)) <= THRESHOLD * epsilon(type));
        scratch_release();
    }
}

static int ascending(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Its condition is near 1e14, which inverting even small diagonal blocks does not survive. */
static FLAG_Obj gaussian_kernel_matrix(FLAG_Datatype type)
{
    enum { ORDER = 1024 };
    double x[ORDER];
    for (int i = 0; i < ORDER; i++)
        x[i] = (chance_real() + 1) / 2;
    qsort(x, ORDER, sizeof x[0], ascending);
    const dense A = filled(ORDER, ORDER, 0);
    FOR_EACH_ENTRY (i, j, A)
        at(A, i, j)->value = exp(-(x[i] - x[j]) * (x[i] - x[j]) / 0.02) + (i == j ? 1e-12 : 0);
    return place(type, ALIGNED_COLUMNS, A)->view;
}

static void factor_a_copy(int which, FLAG_Uplo uplo, FLAG_Obj A, FLAG_Dim nb)
{
    const FLAG_Obj F = duplicate(A);
    assert_success(factor(which, uplo, F, nb));
    check_large_factor(uplo, F, duplicate(A));
}

TEST(a_nearly_singular_kernel_matrix_factors)
{
    const FLAG_Obj A = gaussian_kernel_matrix(FLAG_DOUBLE);
    FOR_EACH_KERNELS (kernels) {
        assert_success(FLAG_Set_kernels(kernels));
        FOR_EACH_UPLO (uplo)
            for (int which = BLK_VAR1; which <= CHOL; which++)
                factor_a_copy(which, uplo, A, uplo == FLAG_LOWER_TRIANGULAR ? 128 : 48);
    }
    assert_success(FLAG_Set_kernels(FLAG_KERNELS_AUTO));
    factor_a_copy(CHOL, any_uplo(), gaussian_kernel_matrix(FLAG_DOUBLE_COMPLEX), 0);
    for (FLAG_Strategy strategy = FLAG_STRATEGY_IMP1; strategy <= FLAG_STRATEGY_IMP2; strategy++) {
        assert_success(FLAG_Set_strategy(strategy));
        factor_a_copy(CHOL, any_uplo(), A, 0);
    }
}

/* A(i, j) = min(i, j) is j throughout the lower triangle, and its factor is all ones there. */
static void factor_the_minimum_matrix(int which, FLAG_Uplo uplo, FLAG_Obj A)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    const FLAG_Dim n = FLAG_Obj_length(A);
    const dense counting = filled(n, 1, 0);
    for (FLAG_Dim i = 0; i < n; i++)
        at(counting, i, 0)->value = (double)i + 1;
    const FLAG_Obj ones = place(type, ALIGNED_COLUMNS, filled(n, 1, 1))->view;
    const FLAG_Obj L = uplo == FLAG_LOWER_TRIANGULAR ? A : FLAG_Obj_transposed(A);
    assert_success(FLAG_Set(FLAG_ZERO, L));
    assert_success(FLAG_Ger(FLAG_ONE, ones, place(type, ALIGNED_COLUMNS, counting)->view, L));
    assert_that(norm_by(FLAG_Max_abs_value, FLAG_Obj_view(A, n - 1, n - 1, 1, 1)) == (double)n);

    assert_success(factor(which, uplo, A, 2));
    assert_success(FLAG_Ger(FLAG_MINUS_ONE, ones, ones, A));
    assert_success(FLAG_Triangularize(uplo, FLAG_NONUNIT_DIAG, A));
    assert_that(norm_by(FLAG_Max_abs_value, A) == 0);
}

static const FLAG_Dim HUGE_STRIDE = ((FLAG_Dim)1 << 30) + 1;

static void with_a_huge_stride(FLAG_Datatype type, void *memory)
{
    const FLAG_Obj A = scratch_attached(type, 3, 3, memory, 1, HUGE_STRIDE);
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        for (int which = 0; which < METHOD_COUNT; which++)
            factor_the_minimum_matrix(which, any_uplo(), A);
    }
    scratch_release();
}

/* Only the three pages that hold the columns are ever touched. */
TEST(offsets_beyond_32_bits_in_host_memory)
{
    FOR_EACH_TYPE (type) {
        const size_t bytes = (size_t)(2 * HUGE_STRIDE + 3) * type_size(type);
        void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        assert_that(memory != MAP_FAILED);
        with_a_huge_stride(type, memory);
        assert_that(load(type, memory, 2 * HUGE_STRIDE + 2) == 0);
        munmap(memory, bytes);
    }
}

#ifdef FLAG_WITH_CUDA
/* Skips the test on a GPU that is too small for it. */
static FLAG_Obj huge_object(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    size_t total = 0;
    assert_success(FLAG_Get_memory(NULL, &total));
    if (total / 2 < (size_t)(m * n) * type_size(type))
        skip();
    return scratch_object(type, m, n);
}

TEST(offsets_beyond_32_bits_in_device_memory)
{
    const FLAG_Obj memory = huge_object(FLAG_FLOAT, 2 * HUGE_STRIDE + 3, 1);
    with_a_huge_stride(FLAG_FLOAT, FLAG_Obj_buffer_at_view(memory));
}

TEST(more_elements_than_32_bits_count)
{
    factor_the_minimum_matrix(CHOL, FLAG_LOWER_TRIANGULAR, huge_object(FLAG_DOUBLE, 46341, 46341));
}

TEST(a_failure_in_a_later_step_counts_in_the_whole_matrix)
{
    FOR_EACH_UPLO (uplo) {
        const FLAG_Obj A = positive_definite_object(FLAG_DOUBLE, 9000);
        assert_success(FLAG_Set(FLAG_Scalar(NAN), FLAG_Obj_view(A, 8499, 8499, 1, 1)));
        assert_fails_at(factor(CHOL, uplo, A, 0), 8500);
    }
}
#endif

TEST(bad_arguments_write_nothing)
{
    const FLAG_Uplo lower = FLAG_LOWER_TRIANGULAR;
    const FLAG_Obj A = place(FLAG_DOUBLE, ODD_COLUMNS, positive_definite(lower, 5))->view;
    const FLAG_Obj B = place(FLAG_DOUBLE, ODD_COLUMNS, filled(5, 3, 9))->view;
    const FLAG_Obj X = place(FLAG_DOUBLE, ODD_COLUMNS, filled(4, 3, 9))->view;
    const FLAG_Obj single = place(FLAG_FLOAT, ODD_COLUMNS, filled(5, 3, 9))->view;

    assert_error(FLAG_Chol(lower, B), FLAG_ERROR_SHAPE, "FLAG_Chol:", "A is 5 x 3");
    assert_error(FLAG_Chol((FLAG_Uplo)FLAG_LEFT, A), FLAG_ERROR_ARGUMENT, "FLAG_Chol:", "uplo");
    assert_error(FLAG_Chol(lower, scratch_object(FLAG_INT, 2, 2)), FLAG_ERROR_TYPE, "FLAG_INT");
    assert_error(FLAG_Chol_leaf(B), FLAG_ERROR_SHAPE, "FLAG_Chol_leaf", "5 x 3");
    assert_error(FLAG_Chol_solve(lower, A, B, X), FLAG_ERROR_SHAPE, "FLAG_Chol_solve", "4 x 3");
    assert_error(FLAG_Chol_solve(lower, A, X, X), FLAG_ERROR_SHAPE, "FLAG_Chol_solve", "5 x 5");
    assert_error(FLAG_Chol_solve(lower, A, B, single), FLAG_ERROR_TYPE, "X is FLAG_FLOAT");
    for (int which = BLK_VAR1; which < CHOL; which++)
        for (FLAG_Dim nb = -1; nb <= 0; nb++)
            assert_error(factor(which, lower, A, nb), FLAG_ERROR_ARGUMENT, "block size");
    check_operands();
}

TEST(variants_end_with_an_error_on_matrices_that_are_not_square)
{
    for (int which = 0; which < METHOD_COUNT; which++)
        FOR_EACH_UPLO (uplo) {
            const dense values = with_diagonal(9, filled(5, 3, 1));
            const FLAG_Obj A = place(FLAG_DOUBLE, ODD_COLUMNS, values)->view;
            assert_that(factor(which, uplo, A, 2) != FLAG_SUCCESS);
            FLAG_Status_clear();
        }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_negative_pivot_fails_after_the_columns_before_it),
        library_test(a_zero_pivot_fails),
        library_test(nan_on_the_diagonal_fails_at_its_column),
        library_test(the_first_bad_pivot_is_reported_wherever_it_lies),
        library_test(nan_off_the_diagonal_fails_at_its_row),
        library_test(the_column_counts_from_a_view_and_through_a_partition),
        library_test(the_other_triangle_and_imaginary_parts_of_the_diagonal_are_ignored),
        library_test(huge_and_tiny_matrices_factor),
        library_test(subnormal_pivots_have_their_roots),
        library_test(a_nearly_singular_kernel_matrix_factors),
        library_test(offsets_beyond_32_bits_in_host_memory),
        gpu_test(offsets_beyond_32_bits_in_device_memory),
        gpu_test(more_elements_than_32_bits_count),
        gpu_test(a_failure_in_a_later_step_counts_in_the_whole_matrix),
        library_test(bad_arguments_write_nothing),
        library_test(variants_end_with_an_error_on_matrices_that_are_not_square),
    };
    return RUN_TESTS(tests, argc, argv);
}
