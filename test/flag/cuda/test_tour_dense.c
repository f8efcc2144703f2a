/* A tour of the kernels of the dense factorizations and solves, for compute-sanitizer. */
#include <math.h>

#include "support/blas/trial.h"
#include "support/element.h"
#include "support/factor/cholesky.h"
#include "support/factor/lu.h"
#include "support/factor/qr.h"
#include "support/factor/system.h"
#include "support/factor/tall.h"
#include "support/scratch.h"
#include "support/spectral/first_stage.h"

#ifdef FLAG_WITH_CUDA
TEST(cholesky)
{
    FOR_EACH_OWN_KERNELS (kernels)
        FOR_EACH_TYPE (type)
            FOR_EACH_UPLO (uplo)
                try_chol(CHOL, type, uplo, ALIGNED_COLUMNS, is_complex(type) ? 135 : 263, 0);
}

TEST(plane_rotations)
{
    FOR_EACH_TYPE (type)
        try_chol_changes(type, FLAG_LOWER_TRIANGULAR, 34, type == FLAG_DOUBLE ? 2 : 1);
    try_chol_changes(FLAG_DOUBLE, FLAG_UPPER_TRIANGULAR, 515, 2); /* a scan in two parts */
    for (FLAG_Datatype type = FLAG_FLOAT; type <= FLAG_DOUBLE_COMPLEX; type += 3)
        try_chol_changes(type, FLAG_LOWER_TRIANGULAR, 34, 17); /* deep pipelines, in passes */
}

TEST(lu_pipelines)
{
    assert_success(FLAG_Set_kernels(FLAG_KERNELS_OWN));
    FOR_EACH_TYPE (type) {
        try_lu(lu_named("piv"), type, ODD_COLUMNS, 100, 18, 0);
        try_lu(lu_named("nopiv"), type, ODD_COLUMNS, 20, 20, 0);
        try_lu(lu_named("piv"), type, ODD_COLUMNS, 520, 10, 0);
    }
    try_lu(lu_named("piv"), FLAG_FLOAT, ODD_COLUMNS, 2050, 9, 0);
}

/* With few multiprocessors, even a short panel is too wide for the pipeline. */
TEST(lu_panels)
{
    FOR_EACH_OWN_KERNELS (kernels)
        FOR_EACH_TYPE (type) {
            use_multiprocessors(3);
            assert_success(FLAG_Set_kernels(kernels));
            try_lu(lu_named("piv"), type, ODD_COLUMNS, 520, is_complex(type) ? 26 : 34, 0);
        }
}

TEST(lu_without_pivoting)
{
    FOR_EACH_TYPE (type)
        try_lu(lu_named("nopiv_leaf"), type, ODD_COLUMNS, 135, 135, 0);
}

TEST(qr_panels)
{
    FOR_EACH_OWN_KERNELS (kernels)
        FOR_EACH_TYPE (type)
            try_qr(qr_named("QR_leaf"), type, ODD_COLUMNS, 300, 40, 0);
}

/* The guard lets the first panel through, and leaves the one with a zero column to the steps. */
TEST(qr_panels_from_their_gram_matrix)
{
    FOR_EACH_TYPE (type) {
        try_qr(qr_named("QR_leaf"), type, ALIGNED_COLUMNS, 1600, is_complex(type) ? 64 : 128, 0);
        const dense input = random_dense(300, 40);
        assign(window(input, 0, 20, input.m, 1), filled(input.m, 1, 0));
        const operand *A = place(type, ODD_COLUMNS, input);
        const operand *t = place_taus(type, ODD_COLUMNS, input);
        assert_success(FLAG_QR_panel(A->view, t->view));
        check_qr(A, t);
        scratch_release();
    }
}

TEST(factorizations_by_columns)
{
    FOR_EACH_TYPE (type) {
        try_chol(UNB_VAR3, type, any_uplo(), ALIGNED_COLUMNS, 3, 0);
        try_lu(lu_named("piv_unb_var5"), type, ODD_COLUMNS, 40, 3, 0);
        try_qr(qr_named("QR_streams"), type, ODD_COLUMNS, 300, 4, 0);
    }
}

/* Between them these loops have each kind of entry. */
TEST(lists_of_small_operations)
{
    FOR_EACH_TYPE (type) {
        try_chol(chol_named("unb_var1"), type, FLAG_LOWER_TRIANGULAR, ODD_COLUMNS, 35, 0);
        try_lu(lu_named("piv_unb_var4"), type, ODD_COLUMNS, 300, 10, 0);
        try_qr(qr_named("QR_unb_var2"), type, ODD_COLUMNS, 70, 4, 0);
        const dense L = triangular(FLAG_LOWER_TRIANGULAR, FLAG_NONUNIT_DIAG, steady_input(10, 10));
        const operand *A = place(type, ODD_COLUMNS, L);
        assert_success(FLAG_Trinv_unb_var4(A->view));
        check_solution(type, A->value, contents(A->view), identity(10, 10));
        scratch_release();
    }
}

TEST(columns_too_tall_for_a_panel)
{
    FOR_EACH_TYPE (type) {
        try_qr(qr_named("QR_leaf"), type, ODD_COLUMNS, 65600, 3, 0);
        try_lu(lu_named("piv"), type, ODD_COLUMNS, 65600, 3, 0);
    }
}

/* The guards let the first matrix through, and stop the one with a zero column. */
TEST(guards_of_choleskyqr2)
{
    enum { M = 300, N = 35 };
    FOR_EACH_TYPE (type)
        for (int scale = 1; scale >= 0; scale--) {
            describe_case("%s, scale %d", type_name(type), scale);
            const dense value = random_dense(M, N);
            scale_column(value, N - 1, scale);
            const operand *A = place(type, ODD_COLUMNS, marked(value));
            const operand *t = place_taus(type, ODD_COLUMNS, A->value);
            assert_success(FLAG_QR_cholqr(A->view, t->view));
            assert_that(was_reconstructed(t->view) == scale);
            check_qr(A, t);
            scratch_release();
        }
}

/* The columns are close to each other, so their norms must be computed again. */
static void pivot_columns(FLAG_Datatype type, FLAG_Strategy strategy, FLAG_Dim m, FLAG_Dim n)
{
    describe_case("%s, %d x %d", type_name(type), (int)m, (int)n);
    const dense noise = scaled(is_single(type) ? 1e-3 : 1e-6, random_dense(m, n));
    const operand *A = place(type, ODD_COLUMNS, sum(filled(m, n, 1), noise));
    const operand *t = place_taus(type, ODD_COLUMNS, A->value);
    const operand *p = place(FLAG_INT, ODD_COLUMNS, filled(n, 1, 0));
    assert_success(FLAG_Set_strategy(strategy));
    assert_success(FLAG_QR_piv(A->view, t->view, p->view, 0, NULL));
    check_qr_factors(type, permuted_on(FLAG_RIGHT, FLAG_TRANSPOSE, fetch(p), A->value), fetch(A),
                     fetch(t));
    scratch_release();
}

/* By the steps of the loop, and by the fused kernel. */
TEST(qr_with_pivoting)
{
    FOR_EACH_TYPE (type) {
        pivot_columns(type, FLAG_STRATEGY_IMP2, 9000, 4);
        pivot_columns(type, FLAG_STRATEGY_DEVICE, 130, 6);
    }
}

static void invert_definite(FLAG_Datatype type, FLAG_Dim n)
{
    describe_case("%s, order %ld", type_name(type), n);
    const FLAG_Uplo uplo = any_uplo();
    const operand *A = place(type, ODD_COLUMNS, definite(n));
    assert_success(FLAG_SPDinv(uplo, A->view));
    check_solution(type, A->value, hermitian(uplo, contents(A->view)), identity(n, n));
    scratch_release();
}

TEST(inverses)
{
    assert_success(FLAG_Set_kernels(FLAG_KERNELS_OWN));
    FOR_EACH_TYPE (type)
        for (FLAG_Dim n = 1; n <= 36; n += 35)
            invert_definite(type, n);
}

TEST(small_matrices_as_batches_of_one)
{
    FOR_EACH_TYPE (type) {
        for (FLAG_Dim n = 3; n <= 36; n += 33) {
            invert_definite(type, n);
            try_lu(lu_named("piv"), type, ODD_COLUMNS, n + 1, n, 0);
            try_qr(qr_named("QR_leaf"), type, ODD_COLUMNS, n + 2, n, 0);
        }
    }
}

TEST(checks_of_pivots)
{
    const dense T = identity(40, 40);
    at(T, 36, 36)->value = at(T, 38, 38)->value = 0;
    FOR_EACH_TYPE (type) {
        const FLAG_Obj A = place(type, ODD_COLUMNS, T)->view;
        assert_failure(FLAG_Trinv(any_uplo(), FLAG_NONUNIT_DIAG, A), FLAG_ERROR_SINGULAR, 37);
    }
}

TEST(checks_for_nan)
{
    FOR_EACH_TYPE (type)
        for (FLAG_Dim members = 0; members <= 2; members += 2) {
            const dense B = filled(40, 70, 1);
            at(B, 39, 69)->value = NAN;
            place_in_batches(members, 0);
            const FLAG_Obj L = place(type, ODD_COLUMNS, identity(40, 40))->view;
            const FLAG_Obj X = place(type, ODD_ROWS, B)->view;
            assert_error(FLAG_Chol_solve(any_uplo(), L, X, X), FLAG_ERROR_SINGULAR, "not finite");
            scratch_release();
        }
}

TEST(solves_in_one_call)
{
    FOR_EACH_TYPE (type) {
        describe_case("%s", type_name(type));
        problem s = pose(type, definite(70), random_dense(70, 1));
        assert_success(
            FLAG_Solve(FLAG_METHOD_AUTO, FLAG_REFINE, s.A->view, s.B->view, s.X->view, &s.report));
        assert_that(FLAG_Report_method(&s.report) == FLAG_METHOD_CHOL);
        check_solution(type, s.A->value, fetch(s.X), s.B->value);
        scratch_release();
    }
}

TEST(mixed_precision)
{
    enum { N = 70 };
    assert_success(FLAG_Set_kernels(FLAG_KERNELS_OWN)); /* for single precision */
    FOR_EACH_DOUBLE_TYPE (type) {
        describe_case("%s", type_name(type));
        problem s = pose(type, random_dense(N, N), random_dense(N, 1));
        assert_success(
            FLAG_Solve_mixed(FLAG_METHOD_LU, s.A->view, s.B->view, s.X->view, &s.report));
        assert_that(figure(&s, FLAG_FIGURE_FELL_BACK) == 0);
        check_solution(type, s.A->value, fetch(s.X), s.B->value);
        scratch_release();
    }
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        gpu_test(cholesky),

        gpu_test(plane_rotations),
        gpu_test(lu_pipelines),
        gpu_test(lu_panels),
        gpu_test(lu_without_pivoting),
        gpu_test(qr_panels),
        gpu_test(qr_panels_from_their_gram_matrix),
        gpu_test(factorizations_by_columns),
        gpu_test(lists_of_small_operations),
        gpu_test(columns_too_tall_for_a_panel),
        gpu_test(guards_of_choleskyqr2),
        gpu_test(qr_with_pivoting),
        gpu_test(inverses),
        gpu_test(small_matrices_as_batches_of_one),
        gpu_test(checks_of_pivots),
        gpu_test(checks_for_nan),
        gpu_test(solves_in_one_call),
        gpu_test(mixed_precision),
    };
    return RUN_TESTS(tests, argc, argv);
}
