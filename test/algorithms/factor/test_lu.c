/* The LU variants, algorithms and solves on small, well-behaved matrices. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/lu.h"
#include "support/harness.h"
#include "support/scratch.h"

TEST(every_method_strategy_type_and_shape)
{
    static const FLAG_Dim block_sizes[] = {1, 3, 8, 16, 17, 1000};
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        FOR_EACH_LU (how)
            FOR_EACH_TYPE (type) {
                const FLAG_Dim k = chance_between(17, 35), more = k + chance_between(1, 20);
                const FLAG_Dim shapes[][2] = {{k, k}, {more, k}, {k, more}};
                for (size_t i = 0; i < COUNT(shapes); i++)
                    try_lu(how, type, backend_layout(), shapes[i][0], shapes[i][1],
                           CHANCE_PICK(block_sizes));
            }
    }
}

TEST(tiny_and_empty_matrices_in_every_layout)
{
    static const FLAG_Dim shapes[LAYOUT_COUNT][2] = {{0, 0}, {0, 3}, {3, 0}, {1, 1}, {1, 4},
                                                     {4, 1}, {2, 2}, {3, 5}, {5, 3}, {4, 4}};
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        FOR_EACH_LU (how) {
            const FLAG_Dim first = chance_between(0, LAYOUT_COUNT - 1);
            FOR_EACH_LAYOUT (where) {
                const FLAG_Dim *shape = shapes[(first + where) % LAYOUT_COUNT];
                try_lu(how, any_type(), where, shape[0], shape[1], 2);
            }
        }
    }
}

static void run_blocked_variants(void)
{
    static const FLAG_Dim block_sizes[] = {16, 17, 31, 32, 33};
    FOR_EACH_LU (how)
        if (is_blocked(how))
            FOR_EACH_TYPE (type) {
                const FLAG_Dim m = chance_between(67, 110), n = chance_between(67, 110);
                try_lu(how, type, backend_layout(), m, n, CHANCE_PICK(block_sizes));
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

/* The pivots of the textbook's elimination, up to the first that rounding might decide. */
static dense clear_pivots(FLAG_Datatype type, dense original)
{
    const dense A = copy_of(original), p = filled(A.n, 1, 0);
    FLAG_Dim k = 0;
    for (; k < A.m && k < A.n; k++) {
        FLAG_Dim best = k;
        for (FLAG_Dim i = k; i < A.m; i++)
            best = magnitude(at(A, i, k)->value) > magnitude(at(A, best, k)->value) ? i : best;
        const double close = magnitude(at(A, best, k)->value) * (1 - sqrt(epsilon(type)));
        for (FLAG_Dim i = k; i < A.m; i++)
            if (i != best && magnitude(at(A, i, k)->value) > close)
                return window(p, 0, 0, k, 1);
        at(p, k, 0)->value = (double)(best - k);

        const dense S = window(A, k, k, A.m - k, A.n - k);
        assign(S, permuted(FLAG_NO_TRANSPOSE, window(p, k, 0, 1, 1), S));
        FOR_EACH_ENTRY (i, j, S)
            if (i > 0 && j > 0)
                at(S, i, j)->value -= at(S, i, 0)->value / at(S, 0, 0)->value * at(S, 0, j)->value;
    }
    return window(p, 0, 0, k, 1);
}

TEST(pivots_are_those_of_the_textbook)
{
    FOR_EACH_TYPE (type) {
        dense A, expected;
        do {
            A = place(type, HOST_COLUMNS, random_dense(60, 45))->value;
            expected = clear_pivots(type, A);
        } while (expected.m < A.n);
        FOR_EACH_STRATEGY (strategy)
            FOR_EACH_LU (how) {
                if (!is_pivoting(how))
                    continue;
                const operand *F = place(type, backend_layout(), A);
                const operand *p = place_pivots(how, backend_layout(), A);
                assert_success(FLAG_Set_strategy(strategy));
                assert_success(factor_lu(how, F->view, p->view, 16));
                assert_close("p", FLAG_INT, fetch(p), expected);
            }
        scratch_release();
    }
}

static FLAG_Error solve(const lu_method *how, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj p, FLAG_Obj B,
                        FLAG_Obj X)
{
    if (!is_pivoting(how))
        return FLAG_LU_nopiv_solve(A, B, X);
    if (trans == FLAG_NO_TRANSPOSE && chance_coin())
        return FLAG_LU_piv_solve(A, p, B, X);
    return FLAG_LU_piv_solvet(trans, A, p, B, X);
}

static void solve_and_check(const lu_method *how, FLAG_Trans trans, FLAG_Datatype type, FLAG_Dim n,
                            FLAG_Dim count)
{
    operand *A = place(type, any_layout(), lu_input(how, n, n));
    operand *p = place_pivots(how, any_layout(), A->value);
    operand *B = place(type, any_layout(), random_dense(n, count));
    operand *X = chance_coin() ? B : place(type, any_layout(), filled(n, count, NAN));
    assert_success(factor_lu(how, A->view, p->view, 0));
    expect(A, fetch(A));
    expect(p, fetch(p));
    describe_case("%s solve, %s, trans %d, %ld x %ld", how->name, type_name(type), trans, n, count);
    assert_success(solve(how, trans, A->view, p->view, B->view, X->view));
    expect(X, contents(X->view));
    check_solution(type, op(trans, A->value), X->expected, B->value);
    check_operands();
    scratch_release();
}

TEST(solves)
{
    static const FLAG_Dim shapes[][2] = {{0, 3}, {3, 0}, {1, 1}, {70, 1}, {64, 70}, {150, 5}};
    FOR_EACH_TYPE (type)
        for (size_t i = 0; i < COUNT(shapes); i++) {
            const FLAG_Dim n = shapes[i][0], count = shapes[i][1];
            solve_and_check(lu_named("nopiv"), FLAG_NO_TRANSPOSE, type, n, count);
            FOR_EACH_TRANS (trans)
                solve_and_check(lu_named("piv"), trans, type, n, count);
        }
}

static void assert_traffic(FLAG_Strategy strategy, int64_t elements, int64_t pivots)
{
    const lu_method *how = lu_named("piv_blk_var5");
    const FLAG_Obj A = lu_input_object(how, FLAG_DOUBLE, 50, 40);
    assert_success(FLAG_Set_strategy(strategy));
    assert_success(FLAG_Reset_counts());
    assert_success(factor_lu(how, A, pivots_object(A), 16));
    assert_int_equal(FLAG_Get_count(FLAG_COUNT_BYTES_DOWN), 8 * elements);
    assert_int_equal(FLAG_Get_count(FLAG_COUNT_BYTES_UP), 8 * elements + 4 * pivots);
}

TEST(only_imp2_moves_panels_and_pivots)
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
        library_test(pivots_are_those_of_the_textbook),
        library_test(solves),
        library_test(only_imp2_moves_panels_and_pivots),
    };
    return RUN_TESTS(tests, argc, argv);
}
