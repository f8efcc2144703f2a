/* A tour of the kernels of the solvers, for compute-sanitizer. */
#include <math.h>

#include "support/blas/trial.h"
#include "support/element.h"
#include "support/factor/band_batch.h"
#include "support/factor/cholesky.h"
#include "support/factor/system.h"
#include "support/scratch.h"
#include "support/sparse.h"

#ifdef FLAG_WITH_CUDA
/* A is close to a multiple of I, so that few steps do. */
static void try_cg(FLAG_Datatype type, FLAG_Dim width)
{
    enum { N = 150 };
    const double tolerance = 500 * epsilon(type);
    const dense A = with_diagonal(1e4, band_of(width, width, definite(N)));
    const problem s = pose(type, A, random_dense(N, 1));
    const FLAG_Obj matrix = width < N ? FLAG_Obj_as_band(s.A->view, width, width) : s.A->view;
    assert_success(FLAG_Set(FLAG_ZERO, s.X->view));
    assert_success(FLAG_CG(any_uplo(), FLAG_JACOBI, matrix, s.B->view, s.X->view, tolerance,
                           FLAG_CG_DEFAULT_LIMIT, NULL, NULL));
    const dense residual = difference(s.B->value, product(s.A->value, fetch(s.X)));
    assert_that(frobenius_norm(residual) <=
                (tolerance + THRESHOLD * epsilon(type)) * frobenius_norm(s.B->value));
    scratch_release();
}

TEST(fused_conjugate_gradients)
{
    FOR_EACH_TYPE (type) {
        describe_case("%s", type_name(type));
        try_cg(type, 40);
        try_cg(type, 150);
    }
}

TEST(teaching_kernels)
{
    for (FLAG_CG_gemv gemv = FLAG_CG_GEMV_BY_COLUMN; gemv <= FLAG_CG_GEMV_SHARED; gemv++)
        FOR_EACH_TYPE (type) {
            describe_case("%s, gemv %d", type_name(type), gemv);
            const bool is_atomic = gemv == FLAG_CG_GEMV_BY_ROW;
            assert_success(FLAG_Set_CG_kernels(
                gemv, is_atomic ? FLAG_CG_DOT_ATOMIC : FLAG_CG_DOT_REDUCED, 70));
            try_cg(type, 150);
        }
}

static FLAG_Obj doubles(dense A)
{
    return place(FLAG_DOUBLE, ODD_COLUMNS, A)->view;
}

/* Each row bounds the sum of its own unknowns, which reach across several warps. All cost 1 but the
   last of each row, whose gain is the number of the row. */
TEST(simplex_steps)
{
    enum { M = 3, N = 300 };
    const dense A = filled(M, N, 0), c = filled(N, 1, 1), bounds = filled(N, 2, 0);
    for (FLAG_Dim j = 0; j < N; j++) {
        at(A, j % M, j)->value = 1;
        at(bounds, j, 1)->value = INFINITY;
    }
    assign(window(c, N - M, 0, M, 1), MATRIX(M, 1, -1, -2, -3));
    const FLAG_Obj forms[] = {doubles(A), sparse_object(FLAG_DOUBLE, A)};
    const dense rows = MATRIX(M, 2, 1, 2, 1, 2, 2, 2);
    for (size_t k = 0; k < COUNT(forms); k++) {
        FLAG_Simplex_outcome outcome;
        double objective = NAN;
        assert_success(FLAG_Simplex(forms[k], doubles(c), doubles(rows), doubles(bounds),
                                    doubles(c), doubles(filled(M, 1, 0)),
                                    FLAG_SIMPLEX_DEFAULT_LIMIT, &outcome, &objective, NULL));
        assert_that(outcome == FLAG_SIMPLEX_OPTIMAL && fabs(objective + 12) <= 1e-9);
    }
}

/* cuSPARSE has the kernels, but FLAG lays out their operands. */
TEST(sparse_products_and_solves)
{
    enum { M = 70 };
    const dense B = with_diagonal(4, random_sparse(M, M, 2));
    const FLAG_Obj basis = sparse_object(FLAG_DOUBLE, B), x = scratch_object(FLAG_DOUBLE, M, 1);
    const operand *a = place(FLAG_DOUBLE, ODD_COLUMNS,
                             sum(window(B, 0, 3, M, 1), scaled(0.1, random_dense(M, 1))));
    FLAG_Block_LU *lu = NULL;
    assert_success(FLAG_Block_LU_create(basis, NULL, &lu));
    assert_success(FLAG_Block_LU_enter(lu, a->view, x));
    assert_success(FLAG_Block_LU_replace(lu, 3, -1));
    assert_success(FLAG_Block_LU_btran(lu, a->view, x));
    assert_success(FLAG_Block_LU_free(lu));
    assign(window(B, 0, 3, M, 1), a->value);
    check_solution(FLAG_DOUBLE, op(FLAG_TRANSPOSE, B), contents(x), a->value);
}

/* y is one column of X, plus a tenth of another. */
TEST(stepwise_steps)
{
    enum { M = 60, N = 40, STRONG = 17, WEAK = 35 };
    const dense X = random_dense(M, N);
    const dense y = sum(window(X, 0, STRONG, M, 1), scaled(0.1, window(X, 0, WEAK, M, 1)));
    for (FLAG_Stepwise_method how = FLAG_STEPWISE_BACKWARD; how <= FLAG_STEPWISE_FORWARD;
         how += 2) {
        FLAG_Stepwise_path *path = NULL;
        assert_success(FLAG_Stepwise(how, doubles(X), doubles(y), 0, -1, &path));
        const FLAG_Dim first = FLAG_Stepwise_column(path, 0), next = FLAG_Stepwise_column(path, 1);
        assert_success(FLAG_Stepwise_free(path));
        assert_that(first == STRONG && next == WEAK);
    }
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        gpu_test(fused_conjugate_gradients),  gpu_test(teaching_kernels), gpu_test(simplex_steps),
        gpu_test(sparse_products_and_solves), gpu_test(stepwise_steps),
    };
    return RUN_TESTS(tests, argc, argv);
}
