/* Wide and long bands on a GPU, checked there by their solutions, and bands in graphs. */
#include <math.h>

#include "support/element.h"
#include "support/factor/band_factor.h"
#include "support/factor/method.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/runtime/graph.h"
#include "support/scratch.h"

#ifdef FLAG_WITH_CUDA
/* A square band with its factors, of which the case has the size alone in host memory. */
typedef struct problem {
    band_case c;
    FLAG_Obj A;
    double diagonal; /* 0 if it is uniform like the rest */
} problem;

/* Cholesky's matrix is the Hermitian one that its half stands for. A long uniform band is close to
   singular, so it gets a diagonal too. */
static problem make_problem(factorization kind, FLAG_Datatype type, FLAG_Dim n, FLAG_Dim w)
{
    problem s = {.c = {kind, type, BAND_STORAGE, any_uplo(), .A.size = {n, n, w, w}}};
    s.A = scratch_band(type, n, n, w, w);
    s.c.F = scratch_band(type, n, n, w, w);
    s.c.steps = scratch_object(kind == BAND_LU ? FLAG_INT : type, n, 1);
    assert_success(FLAG_Band_random(s.A));
    if (kind == BAND_CHOL || w < 8) {
        s.diagonal = kind == BAND_CHOL ? ceil(3 * sqrt(2.0 * (double)w + 1) + 2) : 0.75;
        void *diagonal = poisoned_buffer(type, n);
        for (FLAG_Dim j = 0; j < n; j++)
            store(type, diagonal, j, s.diagonal);
        assert_success(FLAG_Copy_buffer_to_band(0, 0, diagonal, 1, s.A));
    }
    assert_success(FLAG_Band_copy(s.A, s.c.F));
    return s;
}

/* B := B + alpha op(A) X */
static void add_product(const problem *s, FLAG_Trans trans, double alpha, FLAG_Obj X, FLAG_Obj B)
{
    if (s->c.kind != BAND_CHOL) {
        assert_success(FLAG_Gbmm(trans, FLAG_Scalar(alpha), s->A, X, FLAG_ONE, B));
        return;
    }
    const FLAG_Dim w = s->c.A.size.kl, kl = s->c.uplo == FLAG_LOWER_TRIANGULAR ? w : 0;
    const FLAG_Obj half = FLAG_Obj_as_band(s->A, kl, w - kl);
    assert_success(FLAG_Gbmm(FLAG_NO_TRANSPOSE, FLAG_Scalar(alpha), half, X, FLAG_ONE, B));
    assert_success(FLAG_Gbmm(FLAG_CONJ_TRANSPOSE, FLAG_Scalar(alpha), half, X, FLAG_ONE, B));
    assert_success(FLAG_Axpy(FLAG_Scalar(-alpha * s->diagonal), X, B));
}

/* Their solutions are uniform, so that an error anywhere shows in the residual. */
static FLAG_Obj right_hand_sides(const problem *s, FLAG_Trans trans, FLAG_Dim count)
{
    const FLAG_Obj X = scratch_object(s->c.type, s->c.A.size.n, count);
    const FLAG_Obj B = scratch_object(s->c.type, s->c.A.size.n, count);
    assert_success(FLAG_Random_matrix(X));
    assert_success(FLAG_Set(FLAG_ZERO, B));
    add_product(s, trans, 1, X, B);
    return B;
}

/* As check_band_product. */
static void check_residual(const problem *s, FLAG_Trans trans, FLAG_Obj B, FLAG_Obj X)
{
    const FLAG_Obj R = duplicate(B), norm = scratch_object(real_type(s->c.type), 1, 1);
    double size = NAN;
    add_product(s, trans, -1, X, R);
    assert_success(FLAG_Band_norm1(s->A, norm));
    assert_success(FLAG_Obj_get_scalar(norm, &size, NULL));
    size *= epsilon(s->c.type) * sqrt(2.0 * (double)s->c.A.size.kl + 1);
    const double error = norm_by(FLAG_Max_abs_value, R) / size;
    const double largest = norm_by(FLAG_Max_abs_value, X);
    if (!(error <= THRESHOLD * largest && isfinite(largest)))
        fail_case("the scaled residual is %g, with a solution of %g", error, largest);
}

static void try_solve(const problem *s, FLAG_Trans trans, FLAG_Dim count)
{
    const FLAG_Obj B = right_hand_sides(s, trans, count), X = duplicate(B);
    assert_success(solve_band(&s->c, trans, X, X));
    check_residual(s, trans, B, X);
}

/* The types take turns, so that each factorization meets them all. */
static void try_size(FLAG_Dim n, FLAG_Dim w, FLAG_Dim most_sides, size_t turn)
{
    FOR_EACH_FACTORIZATION (kind) {
        const problem s = make_problem(kind, FLAG_FLOAT + (turn + kind) % 4, n, w);
        assert_success(factor_band(&s.c, BY_ALGORITHM, 0));
        try_solve(&s, FLAG_NO_TRANSPOSE, 1);
        try_solve(&s, kind == BAND_LU ? FLAG_CONJ_TRANSPOSE : FLAG_NO_TRANSPOSE, most_sides);
        scratch_release();
    }
}

TEST(wide_bands)
{
    static const FLAG_Dim widths[] = {300, 511, 512, 1100, 2048};
    for (size_t k = 0; k < COUNT(widths); k++)
        try_size(3 * widths[k] + 2001, widths[k], k % 2 == 0 ? 200 : 3, k);
}

TEST(long_bands)
{
    static const FLAG_Dim sizes[][2] = {
        {300000, 1}, {100001, 4}, {40000, 16}, {20000, 33}, {20000, 100}};
    for (size_t k = 0; k < COUNT(sizes); k++)
        try_size(sizes[k][0], sizes[k][1], k % 2 == 0 ? 3 : 40, k);
}

TEST(portable_kernels)
{
    static const FLAG_Dim widths[] = {2, 32, 129, 600};
    assert_success(FLAG_Set_kernels(FLAG_KERNELS_PORTABLE));
    for (size_t k = 0; k < COUNT(widths); k++)
        try_size(3000, widths[k], 40, k);
}

TEST(the_hybrid)
{
    assert_success(FLAG_Set_strategy(FLAG_STRATEGY_IMP2));
    try_size(3000, 700, 3, 1);
}

static FLAG_Error factor_and_solve(const problem *s, FLAG_Obj B, FLAG_Obj X)
{
    const FLAG_Error error = factor_band(&s->c, BY_ALGORITHM, 0);
    return error != FLAG_SUCCESS ? error : solve_band(&s->c, FLAG_NO_TRANSPOSE, B, X);
}

static void replay(const problem *s, cudaStream_t stream, FLAG_Dim count)
{
    const FLAG_Obj B = right_hand_sides(s, FLAG_NO_TRANSPOSE, count), X = duplicate(B);
    assert_success(factor_and_solve(s, B, X));
    assert_success(FLAG_Sync());

    begin_capture(stream);
    cudaGraphExec_t runnable = end_capture(stream, factor_and_solve(s, B, X));

    assert_success(FLAG_Band_copy(s->A, s->c.F));
    assert_success(FLAG_Set(FLAG_ZERO, X));
    assert_cuda(cudaGraphLaunch(runnable, stream));
    assert_success(FLAG_Sync());
    check_residual(s, FLAG_NO_TRANSPOSE, B, X);

    const FLAG_Dim n = s->c.A.size.n;
    assert_success(FLAG_Band_copy(scratch_band(s->c.type, n, n, 0, 0), s->c.F));
    assert_cuda(cudaGraphLaunch(runnable, stream));
    assert_failure(FLAG_Sync(),
                   s->c.kind == BAND_CHOL ? FLAG_ERROR_NOT_POSITIVE_DEFINITE : FLAG_ERROR_SINGULAR,
                   1);
}

TEST(a_captured_factorization_and_solve_replay_with_their_true_status)
{
    cudaStream_t stream = scratch_stream();
    assert_success(FLAG_Set_context(scratch_context(FLAG_BACKEND_CUDA)));
    assert_success(FLAG_Set_stream(stream));
    assert_success(FLAG_Set_async(true));
    FOR_EACH_FACTORIZATION (kind) {
        const problem narrow = make_problem(kind, FLAG_DOUBLE, 1500, 8);
        replay(&narrow, stream, 1);
        const problem wide = make_problem(kind, FLAG_DOUBLE, 1500, 400);
        replay(&wide, stream, 40);
    }
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        gpu_test(wide_bands),
        gpu_test(long_bands),
        gpu_test(portable_kernels),
        gpu_test(the_hybrid),
        gpu_test(a_captured_factorization_and_solve_replay_with_their_true_status),
    };
    return RUN_TESTS(tests, argc, argv);
}
