/* The thin and the shallow product, the tiled SYR2K and the expanding panel, around the edges of
   their tiles and where their launches change. */
#include <math.h>

#include "support/blas/trial.h"
#include "support/chance.h"
#include "support/element.h"
#include "support/runtime/graph.h"
#include "support/scratch.h"
#include "support/spectral/first_stage.h"

#ifdef FLAG_WITH_CUDA
/* Half of the cases have aligned operands alone, which the kernels load in vectors. */
static void try_product(const char *name, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim k)
{
    trial t = any_trial(find_operation(name), type, 1);
    const bool is_turned = (t.operation->takes & SIDE) && t.side == FLAG_RIGHT;
    t.m = is_turned ? n : m;
    t.n = is_turned ? m : n;
    t.k = k;
    t.alpha = chance_between(0, 3) > 0 ? creal(t.alpha) : t.alpha;
    t.beta = chance_between(0, 3) == 0 ? 0 : t.beta;
    t.last_layout = chance_coin() ? ALIGNED_ROWS : ATTACHED_STRIDED;
    run_trial(t);
}

static FLAG_Dim near(FLAG_Dim unit, int most)
{
    return unit * chance_between(1, most) + chance_between(-1, 1);
}

TEST(symmetric_products_with_few_columns)
{
    assert_success(FLAG_Set_kernels(FLAG_KERNELS_OWN));
    FOR_EACH_TYPE (type)
        for (int i = 0; i < 16; i++) {
            const FLAG_Dim m = i < 12 ? near(32, 9) : near(32, 8) + 384;
            try_product(i % 2 ? "Symm" : "Hemm", type, m, near(16, i < 12 ? 4 : 2), 1);
        }
}

TEST(general_products_with_few_columns_or_little_depth)
{
    assert_success(FLAG_Set_kernels(FLAG_KERNELS_OWN));
    FOR_EACH_TYPE (type)
        for (int i = 0; i < 10; i++) {
            try_product("Gemm", type, near(32, 9), near(8, 4), near(32, 30) + 96);
            try_product("Gemm", type, near(32, 7), near(32, 7), near(16, 3));
            const FLAG_Dim n = near(32, 7);
            try_product("Gemmt", type, n, n, near(16, 8));
        }
}

TEST(updates_of_rank_2k)
{
    for (FLAG_Kernels kernels = FLAG_KERNELS_OWN; kernels <= FLAG_KERNELS_PORTABLE; kernels++) {
        assert_success(FLAG_Set_kernels(kernels));
        FOR_EACH_TYPE (type)
            for (int i = 0; i < 18; i++) {
                const FLAG_Dim n = near(32, 10);
                try_product(i % 2 ? "Syr2k" : "Her2k", type, n, n, near(16, 5) + (i < 9 ? 0 : 96));
            }
    }
}

/* Blocks without a chunk, with one and with two */
static const FLAG_Dim heights[] = {32, 45, 256, 257, 2100, 4500, 8192, 8300};

TEST(random_panels_of_each_height)
{
    FOR_EACH_TYPE (type)
        for (size_t h = 0; h < COUNT(heights); h++) {
            const FLAG_Dim m = heights[h], n = h % 2 ? 32 : chance_between(1, 32);
            describe_case("%s, %ld x %ld", type_name(type), m, n);
            try_expanded_panel(type, backend_layout(), random_dense(m, n));
            scratch_release();
        }
}

enum { NEARLY_DEPENDENT, DEPENDENT, ZERO, TRIANGLE, GRADED, BEYOND_SQUARES, PANEL_KINDS };

/* The guard takes some of these, and refuses the others. */
static dense hard_panel(int kind, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    const dense A = random_dense(m, n), x = random_dense(m, 1);
    const double closeness = exp2((double)-chance_between(0, 14));
    const double range = is_single(type) ? 100 : kind == GRADED ? 440 : 990;
    FOR_EACH_ENTRY (i, j, A) {
        double complex *a = &at(A, i, j)->value;
        if (kind == NEARLY_DEPENDENT || kind == DEPENDENT)
            *a = at(x, i, 0)->value + (kind == DEPENDENT ? j % 3 == 0 : closeness) * *a;
        else if (kind == ZERO || kind == TRIANGLE)
            *a = kind == ZERO || i > j ? 0 : *a / (double)n + (i == j);
        else
            *a *= exp2(range * (double)(j % 3 - 1));
    }
    return A;
}

TEST(hard_panels)
{
    FOR_EACH_TYPE (type)
        for (int i = 0; i < 3 * PANEL_KINDS; i++) {
            const int kind = i < 2 * PANEL_KINDS ? i % PANEL_KINDS : NEARLY_DEPENDENT;
            const FLAG_Dim m = i == DEPENDENT ? 8200 : chance_between(32, 900);
            const FLAG_Dim n = chance_coin() ? 32 : chance_between(2, 31);
            describe_case("%s, kind %d, %ld x %ld", type_name(type), kind, m, n);
            try_expanded_panel(type, backend_layout(), hard_panel(kind, type, m, n));
            scratch_release();
        }
}

TEST(few_multiprocessors_take_longer_shares)
{
    FOR_EACH_TYPE (type)
        for (int count = 1; count <= 7; count += 3) {
            use_multiprocessors(count);
            try_expanded_panel(type, backend_layout(), random_dense((FLAG_Dim)250 * count, 32));
            try_expanded_panel(type, backend_layout(),
                               hard_panel(DEPENDENT, type, (FLAG_Dim)200 * count, 32));
            scratch_release();
            use_multiprocessors(count);
            assert_success(FLAG_Set_kernels(FLAG_KERNELS_OWN));
            try_product("Hemm", type, near(32, 4) + 256, 32, 1);
        }
}

/* The band of a reduced A, as a whole matrix. */
static FLAG_Obj upper_band_of(FLAG_Obj A, FLAG_Dim k)
{
    const FLAG_Obj B = duplicate(A);
    const FLAG_Dim rest = FLAG_Obj_width(A) - k;
    FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, B);
    FLAG_Triangularize(FLAG_LOWER_TRIANGULAR, FLAG_NONUNIT_DIAG,
                       FLAG_Obj_view(B, 0, k, rest, rest));
    return B;
}

static void assert_similar(FLAG_Obj A, FLAG_Obj B)
{
    const double bound = THRESHOLD * epsilon(FLAG_Obj_datatype(A)) * norm_by(FLAG_Norm_frob, A) *
                         sqrt((double)FLAG_Obj_length(A));
    assert_success(FLAG_Axpy(FLAG_MINUS_ONE, A, B));
    assert_that(norm_by(FLAG_Norm_frob, B) <= bound);
}

/* From these orders on, the defaults begin with variant 2. */
TEST(large_reductions_defer_their_first_updates)
{
    enum { K = 32, HERMITIAN_ORDER = 4750, GENERAL_ORDER = 1950 };
    const FLAG_Datatype type = FLAG_DOUBLE_COMPLEX;
    const FLAG_Uplo upper = FLAG_UPPER_TRIANGULAR;
    FLAG_Obj A = random_object(type, HERMITIAN_ORDER, HERMITIAN_ORDER), F = duplicate(A);
    FLAG_Obj t = scratch_object(type, HERMITIAN_ORDER - K, 1);
    assert_success(FLAG_Hermitian_to_band(upper, F, K, t));
    FLAG_Obj B = upper_band_of(F, K);
    FLAG_Hermitianize(upper, A);
    FLAG_Hermitianize(upper, B);
    FLAG_Hermitian_to_band_apply_Q(FLAG_LEFT, upper, FLAG_NO_TRANSPOSE, F, K, t, B);
    FLAG_Hermitian_to_band_apply_Q(FLAG_RIGHT, upper, FLAG_CONJ_TRANSPOSE, F, K, t, B);
    assert_similar(A, B);
    scratch_release();

    A = random_object(type, GENERAL_ORDER, GENERAL_ORDER);
    F = duplicate(A);
    t = scratch_object(type, GENERAL_ORDER - K, 1);
    const FLAG_Obj tu = scratch_object(type, GENERAL_ORDER, 1);
    assert_success(FLAG_General_to_band(F, K, tu, t));
    B = upper_band_of(F, K);
    FLAG_QR_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, F, tu, B);
    FLAG_General_to_band_apply_V(FLAG_RIGHT, FLAG_CONJ_TRANSPOSE, F, K, t, B);
    assert_similar(A, B);
}

TEST(a_graph_of_a_reduction_repeats_its_bits)
{
    enum { N = 700, K = 32 };
    cudaStream_t stream = scratch_stream();
    assert_success(FLAG_Set_context(scratch_context(FLAG_BACKEND_CUDA)));
    assert_success(FLAG_Set_stream(stream));
    const FLAG_Obj A = random_object(FLAG_DOUBLE, N, N), F = duplicate(A), G = duplicate(A);
    const FLAG_Obj t = scratch_object(FLAG_DOUBLE, N - K, 1);
    assert_success(FLAG_Hermitian_to_band(FLAG_LOWER_TRIANGULAR, F, K, t));

    begin_capture(stream);
    FLAG_Copy(A, G);
    cudaGraphExec_t graph =
        end_capture(stream, FLAG_Hermitian_to_band(FLAG_LOWER_TRIANGULAR, G, K, t));
    for (int replay = 0; replay < 2; replay++) {
        assert_cuda(cudaGraphLaunch(graph, stream));
        assert_success(FLAG_Axpy(FLAG_MINUS_ONE, F, G));
        assert_that(norm_by(FLAG_Max_abs_value, G) == 0);
    }
}

TEST(a_nan_leaves_the_earlier_columns_of_a_panel_right)
{
    FOR_EACH_TYPE (type) {
        const dense value = random_dense(600, 32);
        at(value, 500, 20)->value = NAN;
        const FLAG_Obj A = duplicate(place(type, ODD_COLUMNS, value)->view);
        assert_success(
            FLAG_QR_panel_expanded(A, scratch_object(type, 32, 1), scratch_object(type, 600, 64)));
        assert_that(isfinite(max_norm(window(contents(A), 0, 0, 600, 20))));
        assert_that(isnan(max_norm(window(contents(A), 20, 20, 1, 1))));
    }
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {gpu_test(symmetric_products_with_few_columns),
                                       gpu_test(general_products_with_few_columns_or_little_depth),
                                       gpu_test(updates_of_rank_2k),
                                       gpu_test(random_panels_of_each_height),
                                       gpu_test(hard_panels),
                                       gpu_test(few_multiprocessors_take_longer_shares),
                                       gpu_test(large_reductions_defer_their_first_updates),
                                       gpu_test(a_graph_of_a_reduction_repeats_its_bits),
                                       gpu_test(a_nan_leaves_the_earlier_columns_of_a_panel_right)};
    return RUN_TESTS(tests, argc, argv);
}
