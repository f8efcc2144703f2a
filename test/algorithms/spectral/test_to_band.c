/* The reductions to a band: the defaults, their variants and their panel. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/qr.h"
#include "support/harness.h"
#include "support/scratch.h"
#include "support/spectral/first_stage.h"
#include "support/spectral/spectra.h"

enum { DEFAULT, VARIANT_1, VARIANT_2, WAYS };

static const FLAG_Uplo LOWER = FLAG_LOWER_TRIANGULAR;

/* The order, the bandwidth and the block size of variant 2 */
static const FLAG_Dim shapes[][3] = {{0, 1, 1},  {1, 1, 4},  {2, 1, 1},   {5, INT64_MAX, 2},
                                     {6, 6, 3},  {7, 6, 9},  {13, 1, 5},  {21, 4, INT64_MAX},
                                     {24, 3, 6}, {29, 5, 7}, {43, 32, 64}};

static void try_hermitian(int way, FLAG_Datatype type, FLAG_Uplo uplo, dense value, FLAG_Dim k,
                          FLAG_Dim nb)
{
    const layout where = way == DEFAULT ? any_layout() : backend_layout();
    const operand *A = place(type, where, triangle_only(uplo, value));
    const operand *t = place_taus_from(k, type, where, value);
    assert_success(way == DEFAULT     ? FLAG_Hermitian_to_band(uplo, A->view, k, t->view)
                   : way == VARIANT_1 ? FLAG_Hermitian_to_band_var1(A->view, k, t->view)
                                      : FLAG_Hermitian_to_band_var2(A->view, k, t->view, nb));
    check_hermitian_to_band(uplo, A, k, t);
    scratch_release();
}

static void try_general(int way, FLAG_Datatype type, dense value, FLAG_Dim k, FLAG_Dim nb)
{
    const layout where = way == DEFAULT ? any_layout() : backend_layout();
    const operand *A = place(type, where, value), *tu = place_taus(type, where, value);
    const operand *tv = place_taus_from(k, type, where, value);
    const FLAG_Obj u = tu->view, v = tv->view;
    assert_success(way == DEFAULT     ? FLAG_General_to_band(A->view, k, u, v)
                   : way == VARIANT_1 ? FLAG_General_to_band_var1(A->view, k, u, v)
                                      : FLAG_General_to_band_var2(A->view, k, u, v, nb));
    check_general_to_band(A, k, tu, tv);
    scratch_release();
}

static void try_shapes(bool in_batches)
{
    FOR_EACH_TYPE (type)
        for (size_t s = 0; s < COUNT(shapes); s++)
            for (int way = 0; way < WAYS; way++) {
                const FLAG_Dim n = shapes[s][0], k = shapes[s][1], nb = shapes[s][2];
                describe_case("%s, way %d, order %ld, k = %ld", type_name(type), way, n, k);
                FOR_EACH_UPLO (uplo) {
                    if (in_batches)
                        place_in_any_batches();
                    if (way == DEFAULT || uplo == LOWER)
                        try_hermitian(way, type, uplo, hermitian_of(SPECTRUM_RANDOM, type, n), k,
                                      nb);
                    scratch_release();
                }
                if (in_batches)
                    place_in_any_batches();
                try_general(way, type, random_dense(n + chance_between(0, 2) * 5, n), k, nb);
            }
}

TEST(every_way_takes_every_shape)
{
    try_shapes(false);
}

TEST(the_members_of_a_batch_are_reduced_each)
{
    try_shapes(true);
}

TEST(hard_spectra_are_reduced_accurately)
{
    const FLAG_Dim n = on_gpu() ? 200 : 30, k = on_gpu() ? 32 : 4;
    FOR_EACH_SPECTRUM (kind) {
        const FLAG_Datatype type = any_type();
        const int way = (int)chance_between(0, WAYS - 1);
        describe_case("%s, way %d, %s", type_name(type), way, spectrum_name(kind));
        try_hermitian(way, type, LOWER, hermitian_of(kind, type, n), k, 2 * k);
        try_general(way, type, general_of(kind, type, n + 3, n), k, 2 * k);
    }
}

TEST(the_panels_follow_the_strategy)
{
    FOR_EACH_STRATEGY (strategy) {
        const FLAG_Datatype type = any_type();
        assert_success(FLAG_Set_strategy(strategy));
        try_hermitian(VARIANT_2, type, LOWER, hermitian_of(SPECTRUM_RANDOM, type, 50), 16, 32);
        try_general(VARIANT_2, type, random_dense(50, 40), 16, 32);
    }
}

TEST(one_variant_goes_on_where_another_stops)
{
    enum { N = 23, K = 3, S = 9 };
    const FLAG_Datatype type = FLAG_DOUBLE_COMPLEX;
    const dense H = hermitian_of(SPECTRUM_RANDOM, type, N);
    const operand *A = place(type, ODD_COLUMNS, triangle_only(LOWER, H));
    const operand *t = place_taus_from(K, type, ODD_COLUMNS, H);
    assert_success(FLAG_Hermitian_to_band_var2(A->view, K, FLAG_Obj_view(t->view, 0, 0, S, 1), 6));
    assert_success(FLAG_Hermitian_to_band_var1(FLAG_Obj_view(A->view, S, S, N - S, N - S), K,
                                               FLAG_Obj_view(t->view, S, 0, N - K - S, 1)));
    check_hermitian_to_band(LOWER, A, K, t);

    const operand *G = place(type, ODD_COLUMNS, random_dense(N, N));
    const operand *tu = place_taus(type, ODD_COLUMNS, H);
    assert_success(FLAG_General_to_band_var2(G->view, K, FLAG_Obj_view(tu->view, 0, 0, S, 1),
                                             FLAG_Obj_view(t->view, 0, 0, S, 1), 6));
    assert_success(FLAG_General_to_band_var1(FLAG_Obj_view(G->view, S, S, N - S, N - S), K,
                                             FLAG_Obj_view(tu->view, S, 0, N - S, 1),
                                             FLAG_Obj_view(t->view, S, 0, N - K - S, 1)));
    check_general_to_band(G, K, tu, t);
}

TEST(a_panel_gives_its_q_in_two_factors)
{
    static const FLAG_Dim sizes[][2] = {{0, 3},   {3, 0},    {1, 1},  {4, 7},
                                        {32, 32}, {150, 32}, {90, 40}};
    FOR_EACH_TYPE (type)
        for (size_t s = 0; s < COUNT(sizes); s++) {
            describe_case("%s, %ld x %ld", type_name(type), sizes[s][0], sizes[s][1]);
            try_expanded_panel(type, any_layout(), random_dense(sizes[s][0], sizes[s][1]));
            scratch_release();
        }
}

TEST(bad_arguments_write_nothing)
{
    const FLAG_Obj A = place(FLAG_DOUBLE, ODD_COLUMNS, random_dense(6, 6))->view;
    const FLAG_Obj W = place(FLAG_DOUBLE, ODD_COLUMNS, random_dense(6, 8))->view;
    const FLAG_Obj F = place(FLAG_FLOAT, ODD_COLUMNS, random_dense(4, 1))->view;
    const FLAG_Obj t6 = FLAG_Obj_view(W, 0, 0, 6, 1), t4 = FLAG_Obj_view(W, 0, 1, 4, 1);
    const FLAG_Obj t3 = FLAG_Obj_view(W, 0, 2, 3, 1), t2 = FLAG_Obj_view(W, 0, 3, 2, 1);

    assert_error(FLAG_Hermitian_to_band(LOWER, A, 0, t6), FLAG_ERROR_ARGUMENT, "k is 0");
    assert_error(FLAG_Hermitian_to_band(LOWER, A, 2, t2), FLAG_ERROR_SHAPE, "t must be 4 x 1");
    assert_error(FLAG_Hermitian_to_band(LOWER, A, 2, F), FLAG_ERROR_TYPE, "FLAG_FLOAT");
    assert_fails(FLAG_Hermitian_to_band(LOWER, FLAG_Obj_view(A, 0, 0, 5, 6), 2, t4));
    assert_fails(FLAG_Hermitian_to_band(LOWER, A, 2, FLAG_Obj_view(A, 0, 0, 4, 1)));
    assert_fails(FLAG_Hermitian_to_band((FLAG_Uplo)0, A, 2, t4));
    assert_error(FLAG_Hermitian_to_band_var1(A, 2, t3), FLAG_ERROR_SHAPE, "t must be 4 x 1");
    assert_error(FLAG_Hermitian_to_band_var1(A, INT64_MIN, t4), FLAG_ERROR_ARGUMENT, "k is");
    assert_fails(FLAG_Hermitian_to_band_var2(A, 2, t4, 0));

    assert_error(FLAG_General_to_band(FLAG_Obj_view(A, 0, 0, 4, 6), 2, t6, t4), FLAG_ERROR_SHAPE,
                 "as many rows");
    assert_error(FLAG_General_to_band(A, 2, t4, t4), FLAG_ERROR_SHAPE, "tu must be 6 x 1");
    assert_error(FLAG_General_to_band_var1(A, 2, t6, t2), FLAG_ERROR_SHAPE, "tv must be 4 x 1");
    assert_fails(FLAG_General_to_band_var1(A, 2, t4, t4));
    assert_fails(FLAG_General_to_band_var2(A, 2, t6, t4, -1));

    const FLAG_Obj panel = FLAG_Obj_view(A, 0, 0, 6, 2);
    assert_error(FLAG_QR_panel_expanded(panel, t2, FLAG_Obj_view(W, 0, 4, 6, 3)), FLAG_ERROR_SHAPE,
                 "two columns");
    assert_fails(FLAG_QR_panel_expanded(panel, t2, FLAG_Obj_view(A, 0, 1, 6, 4)));
    assert_fails(FLAG_QR_expanded_fused(panel, t2, FLAG_Obj_view(W, 0, 4, 6, 4), NULL));
    check_operands();
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {library_test(every_way_takes_every_shape),
                                       library_test(the_members_of_a_batch_are_reduced_each),
                                       library_test(hard_spectra_are_reduced_accurately),
                                       library_test(the_panels_follow_the_strategy),
                                       library_test(one_variant_goes_on_where_another_stops),
                                       library_test(a_panel_gives_its_q_in_two_factors),
                                       library_test(bad_arguments_write_nothing)};
    return RUN_TESTS(tests, argc, argv);
}
