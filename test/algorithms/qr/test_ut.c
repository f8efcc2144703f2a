/* The UT transform in all layouts and in batches. test_flame_ut.c holds it against libflame. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/qr.h"
#include "support/harness.h"
#include "support/runtime/graph.h"
#include "support/scratch.h"

/* Checks the blocks T of the reflectors in the columns of V, and gives 1 / tau. */
static dense check_blocks(FLAG_Datatype type, dense V, dense T)
{
    const FLAG_Dim k = least(V.m, V.n);
    const dense U = triangular(FLAG_LOWER_TRIANGULAR, FLAG_UNIT_DIAG, window(V, 0, 0, V.m, k));
    const dense t = filled(k, 1, 0);
    for (FLAG_Dim j = 0; j < k; j++) {
        const FLAG_Dim i = j % T.m;
        const dense expected =
            product(adjoint(window(U, 0, j - i, U.m, i + 1)), window(U, 0, j, U.m, 1));
        at(expected, i, 0)->value /= 2;
        assert_close("T", type, window(T, 0, j, i + 1, 1), expected);
        at(t, j, 0)->value = 1 / at(T, i, j)->value;
    }
    return t;
}

/* The frame shows any write outside the triangles. */
static operand *place_blocks(FLAG_Datatype type, FLAG_Dim nb, FLAG_Dim k)
{
    operand *T = place(type, any_layout(), filled(nb, k + 1, NAN));
    const dense written = filled(nb, k + 1, NAN);
    FOR_EACH_ENTRY (i, j, written)
        if (j < k && i <= j % nb)
            at(written, i, j)->value = 0;
    expect(T, written);
    return T;
}

/* Q B, where the reflectors start `skipped` rows below the diagonal of F. */
static dense times_blocks(FLAG_Datatype type, dense F, FLAG_Dim skipped, const operand *T, dense B)
{
    const dense V = window(F, skipped, 0, F.m - skipped, F.n), QB = copy_of(B);
    const dense rows = window(QB, skipped, 0, B.m - skipped, B.n);
    assign(rows, times_q(V, check_blocks(type, V, fetch(T)), rows));
    return QB;
}

static dense between(FLAG_Dim below, FLAG_Dim above, dense F)
{
    const dense B = filled(F.m, F.n, 0);
    FOR_EACH_ENTRY (i, j, B)
        if (i - j <= below && j - i <= above)
            *at(B, i, j) = *at(F, i, j);
    return B;
}

static void try_factors(FLAG_Datatype type, bool by_rows, dense value, FLAG_Dim nb)
{
    describe_case("%s, by rows %d, %d x %d, nb %d", type_name(type), by_rows, (int)value.m,
                  (int)value.n, (int)nb);
    const operand *A = place(type, any_layout(), value);
    const operand *T = place_blocks(type, nb, least(value.m, value.n));
    assert_success((by_rows ? FLAG_LQ_UT : FLAG_QR_UT)(A->view, T->view));
    const dense F = fetch(A), given = by_rows ? adjoint(A->value) : A->value;
    const dense V = by_rows ? op(FLAG_TRANSPOSE, F) : F,
                R = between(0, V.n, by_rows ? adjoint(F) : F);
    assert_columns_close("Q R", type, times_blocks(type, V, 0, T, R), given, given);

    const operand *B = place(type, any_layout(), given);
    assert_success(FLAG_Apply_Q_UT(FLAG_LEFT, FLAG_NO_TRANSPOSE, FLAG_BACKWARD,
                                   by_rows ? FLAG_ROWWISE : FLAG_COLUMNWISE, A->view, T->view,
                                   B->view));
    assert_columns_close("Q^H A", type, fetch(B), R, given);
    scratch_release();
}

TEST(factors_of_all_shapes)
{
    static const int shapes[][3] = {{0, 0, 1}, {0, 4, 2}, {4, 0, 2},   {1, 1, 3},
                                    {6, 6, 1}, {7, 4, 9}, {19, 30, 4}, {70, 33, 8}};
    FOR_EACH_TYPE (type)
        for (size_t s = 0; s < COUNT(shapes); s++)
            for (int batched = 0; batched <= 1; batched++) {
                if (batched)
                    place_in_any_batches();
                try_factors(type, chance_coin(), random_dense(shapes[s][0], shapes[s][1]),
                            shapes[s][2]);
            }
}

TEST(factors_of_several_panels)
{
    try_factors(FLAG_COMPLEX, false, random_dense(263, 260), 50);
}

TEST(factors_of_hard_matrices)
{
    FOR_EACH_TYPE (type)
        FOR_EACH_STRATEGY (strategy) {
            assert_success(FLAG_Set_strategy(strategy));
            try_factors(type, false, product(random_dense(20, 2), random_dense(2, 12)), 5);
            try_factors(type, false, MATRIX(3, 3, 0, 0, 1, 1, 0, 0, 0, 1, 0), 2);
            try_factors(type, true, scaled(is_single(type) ? 1e-30 : 1e-290, random_dense(6, 9)),
                        4);
            try_factors(type, false, scaled(is_single(type) ? 1e30 : 1e290, random_dense(9, 6)), 4);
        }
}

/* U B V^H, for reflectors in the columns of FU and FV. */
static dense both_sides(FLAG_Datatype type, dense B, const dense F[2], const FLAG_Dim skipped[2],
                        const operand *const T[2])
{
    const dense UB = times_blocks(type, F[0], skipped[0], T[0], B);
    return adjoint(times_blocks(type, F[1], skipped[1], T[1], adjoint(UB)));
}

static void try_square(FLAG_Datatype type, bool is_hermitian, FLAG_Dim n)
{
    const dense given =
        is_hermitian ? hermitian(FLAG_LOWER_TRIANGULAR, random_dense(n, n)) : random_dense(n, n);
    const operand *A = place(type, any_layout(), given), *T = place_blocks(type, 3, n - 1);
    assert_success(is_hermitian ? FLAG_Tridiag_UT(FLAG_LOWER_TRIANGULAR, A->view, T->view)
                                : FLAG_Hess_UT(A->view, T->view));
    const dense F = fetch(A);
    const dense B =
        is_hermitian ? hermitian(FLAG_LOWER_TRIANGULAR, between(1, 0, F)) : between(1, n, F);
    assert_columns_close(
        "Q B Q^H", type,
        both_sides(type, B, (dense[]){F, F}, (FLAG_Dim[]){1, 1}, (const operand *[]){T, T}),
        A->value, filled(n, n, 1));
    scratch_release();
}

static void try_bidiagonal(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    const FLAG_Dim skipped[] = {m < n, m >= n};
    const operand *A = place(type, any_layout(), random_dense(m, n));
    const operand *T[] = {place_blocks(type, 4, least(m, n) - skipped[0]),
                          place_blocks(type, 2, least(m, n) - skipped[1])};
    assert_success(FLAG_Bidiag_UT(A->view, T[0]->view, T[1]->view));
    const dense F = fetch(A), B = between(skipped[0], skipped[1], F);
    assert_columns_close("U B V^H", type,
                         both_sides(type, B, (dense[]){F, op(FLAG_TRANSPOSE, F)}, skipped, T),
                         A->value, filled(m, n, 1));
    scratch_release();
}

TEST(reductions)
{
    static const int orders[] = {1, 2, 3, 21};
    FOR_EACH_TYPE (type)
        for (size_t s = 0; s < COUNT(orders); s++)
            for (int form = 0; form < 5; form++) {
                const FLAG_Dim n = orders[s];
                describe_case("%s, order %d, form %d", type_name(type), (int)n, form);
                if (chance_coin())
                    place_in_any_batches();
                if (form < 2)
                    try_square(type, form, n);
                else
                    try_bidiagonal(type, form == 3 ? n + 3 : n, form == 4 ? n + 3 : n);
            }
}

TEST(one_reflector_in_batches)
{
    FOR_EACH_TYPE (type) {
        place_in_any_batches();
        const dense x = random_dense(6, 1);
        const operand *A = place(type, any_layout(), x), *B = place(type, any_layout(), x);
        const operand *tau = place(type, any_layout(), filled(1, 1, 0));
        const FLAG_Obj u2 = FLAG_Obj_view(A->view, 1, 0, 5, 1);
        const FLAG_Obj b1 = FLAG_Obj_view(B->view, 0, 0, 1, 1),
                       b2 = FLAG_Obj_view(B->view, 1, 0, 5, 1);
        assert_success(
            FLAG_Househ2_UT(FLAG_LEFT, FLAG_Obj_view(A->view, 0, 0, 1, 1), u2, tau->view));
        assert_success(FLAG_Apply_H2_UT(FLAG_LEFT, FLAG_ZERO, u2, b1, b2));
        assert_that(distance(fetch(B), B->value) == 0);
        assert_success(FLAG_Apply_H2_UT(FLAG_LEFT, tau->view, u2, b1, b2));
        assert_columns_close("H x", type, fetch(B), between(0, 0, fetch(A)), B->value);
        scratch_release();
    }
}

TEST(one_product_serves_a_batch)
{
    const operand *A = place(FLAG_DOUBLE, any_layout(), random_dense(7, 5));
    const operand *T = place_blocks(FLAG_DOUBLE, 2, 5);
    assert_success(FLAG_QR_UT(A->view, T->view));
    place_in_any_batches();
    const operand *B = place(FLAG_DOUBLE, any_layout(), random_dense(7, 3));
    assert_success(FLAG_Apply_Q_UT(FLAG_LEFT, FLAG_NO_TRANSPOSE, FLAG_FORWARD, FLAG_COLUMNWISE,
                                   A->view, T->view, B->view));
    assert_columns_close("Q B", FLAG_DOUBLE, fetch(B),
                         times_blocks(FLAG_DOUBLE, fetch(A), 0, T, B->value), B->value);
}

TEST(a_singular_factor_fails_the_solves)
{
    const FLAG_Obj A = place(FLAG_DOUBLE, ODD_COLUMNS, MATRIX(2, 2, 1, 0, 0, 0))->view;
    const FLAG_Obj T = scratch_object(FLAG_DOUBLE, 2, 2), B = random_object(FLAG_DOUBLE, 2, 1);
    assert_success(FLAG_QR_UT(A, T));
    assert_error(FLAG_QR_UT_solve(A, T, B, duplicate(B)), FLAG_ERROR_SINGULAR, "FLAG_QR_UT_solve");
    assert_error(FLAG_LQ_UT_solve(A, T, B, duplicate(B)), FLAG_ERROR_SINGULAR, "FLAG_LQ_UT_solve");
}

TEST(bad_arguments_write_nothing)
{
    const FLAG_Obj A = place(FLAG_COMPLEX, ODD_COLUMNS, random_dense(5, 5))->view;
    const FLAG_Obj T = place(FLAG_COMPLEX, ODD_COLUMNS, random_dense(2, 5))->view;
    const FLAG_Obj narrow = FLAG_Obj_view(T, 0, 0, 2, 3), flat = FLAG_Obj_view(T, 0, 0, 0, 5);
    const FLAG_Obj tau = FLAG_Obj_view(T, 0, 0, 1, 1), row = FLAG_Obj_view(T, 1, 0, 1, 5);
    assert_error(FLAG_QR_UT(A, narrow), FLAG_ERROR_SHAPE, "a column for each reflector");
    assert_error(FLAG_LQ_UT(A, flat), FLAG_ERROR_SHAPE, "a row");
    assert_error(FLAG_Hess_UT(A, narrow), FLAG_ERROR_SHAPE, "2 x 3");
    assert_error(FLAG_Tridiag_UT(FLAG_UPPER_TRIANGULAR, A, T), FLAG_ERROR_ARGUMENT, "uplo");
    assert_error(FLAG_Accum_T_UT(FLAG_BACKWARD, FLAG_ROWWISE, A, row, T), FLAG_ERROR_ARGUMENT,
                 "direct");
    assert_error(FLAG_Apply_H2_UT(FLAG_LEFT, tau, row, row, narrow), FLAG_ERROR_SHAPE, "A2");
    assert_fails(FLAG_QR_UT(A, A));
    assert_fails(FLAG_Bidiag_UT(A, T, T));
    assert_fails(FLAG_Househ2_UT(FLAG_LEFT, tau, row, tau));
    assert_fails(FLAG_QR_UT_form_Q(A, narrow, A));
    assert_fails(
        FLAG_Apply_Q_UT(FLAG_LEFT, FLAG_NO_TRANSPOSE, FLAG_FORWARD, FLAG_ROWWISE, A, T, narrow));
    check_operands();
}

#ifdef FLAG_WITH_CUDA
TEST(a_graph_gives_the_same_bits)
{
    FOR_EACH_DOUBLE_TYPE (type) {
        const FLAG_Obj A = random_object(type, 700, 300), F = duplicate(A), G = duplicate(A);
        const FLAG_Obj T = scratch_object(type, 32, 300);
        cudaStream_t stream = scratch_stream();
        assert_success(FLAG_Set_stream(stream));
        assert_success(FLAG_QR_UT(F, T));
        begin_capture(stream);
        cudaGraphExec_t graph = end_capture(stream, FLAG_QR_UT(G, T));
        assert_cuda(cudaGraphLaunch(graph, stream));
        assert_success(FLAG_Sync());
        assert_that(distance(contents(F), contents(G)) == 0);
        assert_success(FLAG_Set_stream(NULL));
    }
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(factors_of_all_shapes),
        library_test(factors_of_several_panels),
        library_test(factors_of_hard_matrices),
        library_test(reductions),
        library_test(one_reflector_in_batches),
        library_test(one_product_serves_a_batch),
        library_test(a_singular_factor_fails_the_solves),
        library_test(bad_arguments_write_nothing),
        gpu_test(a_graph_gives_the_same_bits),
    };
    return RUN_TESTS(tests, argc, argv);
}
