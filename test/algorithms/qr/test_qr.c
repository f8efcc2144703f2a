/* The QR variants and algorithms, and the uses of Q, on small, well-behaved matrices. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/qr.h"
#include "support/harness.h"
#include "support/scratch.h"

TEST(every_method_strategy_type_and_shape)
{
    static const FLAG_Dim block_sizes[] = {1, 3, 8, 16, 17, 1000};
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        FOR_EACH_QR (how)
            FOR_EACH_TYPE (type) {
                const FLAG_Dim k = chance_between(17, 35), more = k + chance_between(1, 20);
                const FLAG_Dim shapes[][2] = {{k, k}, {more, k}, {k, more}};
                for (size_t i = 0; i < COUNT(shapes); i++)
                    try_qr(how, type, backend_layout(), shapes[i][0], shapes[i][1],
                           CHANCE_PICK(block_sizes));
            }
    }
}

static const FLAG_Dim tiny_shapes[LAYOUT_COUNT][2] = {{0, 0}, {0, 3}, {3, 0}, {1, 1}, {1, 4},
                                                      {4, 1}, {2, 2}, {3, 5}, {5, 3}, {4, 4}};

TEST(tiny_and_empty_matrices_in_every_layout)
{
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        FOR_EACH_QR (how) {
            const FLAG_Dim first = chance_between(0, LAYOUT_COUNT - 1);
            FOR_EACH_LAYOUT (where) {
                const FLAG_Dim *shape = tiny_shapes[(first + where) % LAYOUT_COUNT];
                try_qr(how, any_type(), where, shape[0], shape[1], 2);
            }
        }
    }
}

static void run_blocked_variants(void)
{
    static const FLAG_Dim block_sizes[] = {16, 17, 31, 32, 33};
    FOR_EACH_QR (how)
        if (how->blocked != NULL)
            FOR_EACH_TYPE (type) {
                const FLAG_Dim m = chance_between(67, 110), n = chance_between(67, 110);
                try_qr(how, type, backend_layout(), m, n, CHANCE_PICK(block_sizes));
            }
}

TEST(blocked_variants_with_and_without_lookahead)
{
    for (int lookahead = 0; lookahead <= 1; lookahead++)
        FOR_EACH_STRATEGY (strategy) {
            assert_success(FLAG_Set_lookahead(lookahead));
            assert_success(FLAG_Set_strategy(strategy));
            run_blocked_variants();
        }
}

TEST(blocked_variants_with_every_kernel)
{
    FOR_EACH_KERNELS (kernels) {
        assert_success(FLAG_Set_kernels(kernels));
        run_blocked_variants();
    }
}

/* LAPACK's LQ is the QR of the conjugate transpose. */
static void check_lq(FLAG_Datatype type, layout where, FLAG_Dim m, FLAG_Dim n)
{
    describe_case("FLAG_LQ, %s, %ld x %ld in %s", type_name(type), m, n, layout_name(where));
    const operand *A = place(type, where, random_dense(m, n));
    const operand *t = place_taus(type, any_layout(), A->value);
    assert_success(FLAG_LQ(A->view, t->view));
    check_qr_factors(type, adjoint(A->value), adjoint(fetch(A)), fetch(t));
    scratch_release();
}

TEST(lq_of_every_shape)
{
    static const FLAG_Dim shapes[][2] = {{40, 40}, {70, 150}, {150, 70}, {8, 3000}};
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        FOR_EACH_LAYOUT (where)
            check_lq(any_type(), where, tiny_shapes[where][0], tiny_shapes[where][1]);
        FOR_EACH_TYPE (type)
            for (size_t i = 0; i < COUNT(shapes); i++)
                check_lq(type, backend_layout(), shapes[i][0], shapes[i][1]);
    }
}

TEST(a_reflector_of_a_row_or_a_column)
{
    FOR_EACH_TYPE (type)
        FOR_EACH_LAYOUT (where) {
            const FLAG_Trans lie = chance_coin() ? FLAG_NO_TRANSPOSE : FLAG_TRANSPOSE;
            const operand *x = place(type, where, op(lie, random_dense(chance_between(1, 70), 1)));
            const operand *tau = place(type, any_layout(), filled(1, 1, -7));
            assert_success(FLAG_Househ(x->view, tau->view));
            check_qr_factors(type, op(lie, x->value), op(lie, fetch(x)), fetch(tau));
            scratch_release();
        }
}

/* ---- Q, from the reference's reflectors ---- */

typedef struct reflectors {
    operand *A, *t;
    dense F; /* A, or for an LQ its conjugate transpose */
    bool by_rows;
} reflectors;

/* k reflectors of that order. Nothing else in A may be read, so the rest is NaN. */
static reflectors any_reflectors(FLAG_Datatype type, bool by_rows, FLAG_Dim order, FLAG_Dim k)
{
    const dense F = filled(order, k + chance_between(0, 2), NAN), t = filled(k, 1, 0);
    for (FLAG_Dim j = 0; j < k; j++) {
        const dense x = place(type, HOST_COLUMNS, random_dense(order - j, 1))->value;
        const dense v = copy_of(x);
        if (chance_between(0, 9) > 0) /* or else tau is zero */
            reference_qr(v, window(t, j, 0, 1, 1));
        assign(window(F, j + 1, j, v.m - 1, 1), window(v, 1, 0, v.m - 1, 1));
    }
    operand *A = place(type, any_layout(), by_rows ? adjoint(F) : F);
    return (reflectors){A, place(type, any_layout(), t), by_rows ? adjoint(A->value) : A->value,
                        by_rows};
}

static void assert_unchanged(const operand *A)
{
    assert_close("an input", A->type, fetch(A), A->value);
}

static dense whole_q(reflectors h)
{
    const dense Q = times_q(h.F, h.t->value, identity(h.F.m, h.F.m));
    return h.by_rows ? adjoint(Q) : Q;
}

static void apply_and_check(reflectors h, dense Q, FLAG_Side side, FLAG_Trans trans, FLAG_Dim n)
{
    const FLAG_Datatype type = h.A->type;
    const FLAG_Trans turn = side == FLAG_LEFT ? FLAG_NO_TRANSPOSE : FLAG_TRANSPOSE;
    const operand *B = place(type, any_layout(), op(turn, random_dense(Q.m, n)));
    describe_case("%s of order %ld with %ld reflectors, %s, side %d, trans %d, %ld lines",
                  h.by_rows ? "LQ" : "QR", Q.m, h.t->value.m, type_name(type), side, trans, n);
    assert_success((h.by_rows ? FLAG_LQ_apply_Q : FLAG_QR_apply_Q)(side, trans, h.A->view,
                                                                   h.t->view, B->view));
    const dense expected =
        side == FLAG_LEFT ? product(op(trans, Q), B->value) : product(B->value, op(trans, Q));
    assert_columns_close("B", type, op(turn, fetch(B)), op(turn, expected), op(turn, B->value));
}

TEST(q_from_either_side_in_every_form)
{
    static const FLAG_Dim shapes[][3] = {{0, 0, 2}, {5, 0, 2},   {5, 3, 0},   {1, 1, 3},
                                         {9, 1, 7}, {20, 20, 1}, {70, 65, 9}, {140, 130, 70}};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < 2 * COUNT(shapes); i++) {
            const FLAG_Dim *shape = shapes[i / 2];
            const reflectors h = any_reflectors(type, i % 2 == 1, shape[0], shape[1]);
            const dense Q = whole_q(h);
            FOR_EACH_TRANS (trans) {
                apply_and_check(h, Q, FLAG_LEFT, trans, shape[2]);
                apply_and_check(h, Q, FLAG_RIGHT, trans, shape[2]);
            }
            assert_unchanged(h.A);
            assert_unchanged(h.t);
            scratch_release();
        }
}

/* As in the BLAS, the inputs are read first. */
TEST(q_may_act_on_its_own_reflectors)
{
    FOR_EACH_TYPE (type) {
        const operand *A = place(type, any_layout(), random_dense(90, 70));
        const operand *t = place_taus(type, any_layout(), A->value);
        assert_success(FLAG_QR(A->view, t->view));
        const dense F = fetch(A);
        assert_success(FLAG_QR_apply_Q(FLAG_LEFT, FLAG_NO_TRANSPOSE, A->view, t->view, A->view));
        assert_columns_close("A", type, fetch(A), times_q(F, fetch(t), F), F);
    }
}

static void form_and_check(FLAG_Datatype type, bool by_rows, FLAG_Dim order, FLAG_Dim k, FLAG_Dim n)
{
    const FLAG_Trans turn = by_rows ? FLAG_CONJ_TRANSPOSE : FLAG_NO_TRANSPOSE;
    FLAG_Error (*const form)(FLAG_Obj, FLAG_Obj, FLAG_Obj) =
        by_rows ? FLAG_LQ_form_Q : FLAG_QR_form_Q;
    const reflectors h = any_reflectors(type, by_rows, order, k);
    const dense expected = times_q(h.F, h.t->value, identity(order, n));
    describe_case("%s of order %ld with %ld reflectors, %s, %ld lines", by_rows ? "LQ" : "QR",
                  order, k, type_name(type), n);

    operand *Q = place(type, any_layout(), op(turn, filled(order, n, NAN)));
    expect(Q, op(turn, expected));
    assert_success(form(h.A->view, h.t->view, Q->view));
    assert_columns_close("Q", type, op(turn, fetch(Q)), expected, expected);
    assert_unchanged(h.A);

    if (n >= k) {
        const dense start = filled(order, n, NAN);
        assign(window(start, 0, 0, order, k), window(h.F, 0, 0, order, k));
        Q = place(type, any_layout(), op(turn, start));
        expect(Q, op(turn, expected));
        assert_success(form(Q->view, h.t->view, Q->view));
        assert_columns_close("Q in place", type, op(turn, fetch(Q)), expected, expected);
    }
    assert_unchanged(h.t);
    scratch_release();
}

TEST(q_is_formed_apart_and_in_place)
{
    static const FLAG_Dim shapes[][3] = {{0, 0, 0},    {4, 0, 3},    {4, 2, 0},    {1, 1, 1},
                                         {30, 1, 1},   {33, 33, 33}, {50, 20, 20}, {50, 20, 35},
                                         {50, 20, 50}, {50, 20, 7}};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < 2 * COUNT(shapes); i++)
            form_and_check(type, i % 2 == 1, shapes[i / 2][0], shapes[i / 2][1], shapes[i / 2][2]);
}

TEST(q_is_formed_around_the_size_of_a_block)
{
    static const FLAG_Dim shapes[][3] = {
        {260, 255, 257}, {256, 256, 256}, {270, 257, 257}, {300, 290, 295}};
    FOR_EACH_TYPE (type) {
        const FLAG_Dim *shape = shapes[type - FLAG_FLOAT];
        form_and_check(type, chance_coin(), shape[0], shape[1], shape[2]);
    }
}

static void assert_traffic(FLAG_Strategy strategy, int64_t elements, int64_t taus)
{
    const FLAG_Obj A = scratch_object(FLAG_DOUBLE, 50, 40), t = taus_object(A);
    assert_success(FLAG_Random_matrix(A));
    assert_success(FLAG_Set_strategy(strategy));
    assert_success(FLAG_Reset_counts());
    assert_success(FLAG_QR_blk_var2(A, t, 16));
    assert_int_equal(FLAG_Get_count(FLAG_COUNT_BYTES_DOWN), 8 * elements);
    assert_int_equal(FLAG_Get_count(FLAG_COUNT_BYTES_UP), 8 * (elements + taus));
}

TEST(only_imp2_moves_panels_and_taus)
{
    assert_traffic(FLAG_STRATEGY_DEVICE, 0, 0);
    assert_traffic(FLAG_STRATEGY_IMP1, 0, 0);
    assert_traffic(FLAG_STRATEGY_IMP2, 50 * 16 + 34 * 16 + 18 * 8, 40);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_method_strategy_type_and_shape),
        library_test(tiny_and_empty_matrices_in_every_layout),
        library_test(blocked_variants_with_and_without_lookahead),
        library_test(blocked_variants_with_every_kernel),
        library_test(lq_of_every_shape),
        library_test(a_reflector_of_a_row_or_a_column),
        library_test(q_from_either_side_in_every_form),
        library_test(q_may_act_on_its_own_reflectors),
        library_test(q_is_formed_apart_and_in_place),
        library_test(q_is_formed_around_the_size_of_a_block),
        library_test(only_imp2_moves_panels_and_taus),
    };
    return RUN_TESTS(tests, argc, argv);
}
