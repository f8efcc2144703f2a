/* Panels that a GPU may take from their Gram matrix, on both sides of its guard. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/qr.h"
#include "support/harness.h"
#include "support/scratch.h"

/* A GPU gives a shorter panel to the kernels for batches. */
enum { ROWS = 270, COLUMNS = 72 };

typedef struct factors {
    dense A, F, t;
} factors;

static factors checked(FLAG_Datatype type, dense A)
{
    operand *F = place(type, backend_layout(), A);
    const operand *t = place_taus(type, backend_layout(), A);
    expect(F, filled(A.m, A.n, 0));
    assert_success(FLAG_QR_panel(F->view, t->view));
    const factors f = {F->value, fetch(F), fetch(t)};
    check_qr_factors(type, f.A, f.F, f.t);
    return f;
}

TEST(the_factors_are_those_of_the_steps)
{
    static const FLAG_Dim shapes[][2] = {{257, 16}, {300, 33}, {128, 128}, {260, 113}, {577, 128}};
    for (size_t i = 0; i < COUNT(shapes); i++)
        FOR_EACH_TYPE (type) {
            describe_case("type %d, %ld x %ld", type, shapes[i][0], shapes[i][1]);
            const dense noise = random_dense(shapes[i][0], shapes[i][1]);
            const factors f = checked(type, sum(steady_input(noise.m, noise.n), noise));
            const dense F = copy_of(f.A), t = filled(noise.n, 1, 0);
            reference_qr(F, t);
            assert_same_factors(type, f.F, f.t, F, t);
            scratch_release();
        }
}

TEST(a_column_comes_ever_closer_to_another)
{
    FOR_EACH_TYPE (type)
        for (int bits = 0; bits < 26; bits += 1 + bits / 3) {
            const dense A = random_dense(ROWS, COLUMNS);
            const FLAG_Dim j = chance_between(1, 63), earlier = chance_between(0, j - 1);
            const dense column = window(A, 0, j, ROWS, 1);
            describe_case("type %d, columns %ld and %ld share %d bits", type, earlier, j, bits);
            assign(column, sum(window(A, 0, earlier, ROWS, 1), scaled(ldexp(1, -bits), column)));
            checked(type, A);
            scratch_release();
        }
}

/* As in Kahan's matrix, no pivot is small, but the inverse of R grows with each column. */
TEST(a_condition_that_no_pivot_shows)
{
    FOR_EACH_TYPE (type)
        for (int k = 1; k <= 16; k *= 2) {
            const dense R = triangular(FLAG_UPPER_TRIANGULAR, FLAG_UNIT_DIAG,
                                       filled(COLUMNS, COLUMNS, -0.015 * k));
            describe_case("type %d, growth %d", type, k);
            checked(type, product(random_dense(ROWS, COLUMNS), R));
            scratch_release();
        }
}

TEST(columns_of_any_scale_are_as_good_as_those_of_one)
{
    FOR_EACH_TYPE (type)
        for (int most = 30; most <= (is_single(type) ? 120 : 960); most *= 2) {
            const dense A = random_dense(ROWS, COLUMNS);
            describe_case("type %d, scales up to 2^%d", type, most);
            for (FLAG_Dim j = 0; j < A.n; j++) {
                const dense column = window(A, 0, j, ROWS, 1);
                assign(column, scaled(ldexp(1, (int)chance_between(-most, most)), column));
            }
            checked(type, A);
            scratch_release();
        }
}

/* Without pivoting, that holds only while no pivot is small beside its row. */
TEST(rows_of_falling_size_keep_their_own_digits)
{
    FOR_EACH_TYPE (type)
        for (FLAG_Dim large = 0; large < ROWS; large += 40) {
            const dense A = steady_input(ROWS, COLUMNS);
            describe_case("type %d, %ld large rows", type, large);
            for (FLAG_Dim i = large; i < A.m; i++) {
                const dense row = window(A, i, 0, 1, COLUMNS);
                assign(row, scaled(exp2(0.3 * (double)(large - i)), row));
            }
            const factors f = checked(type, A);
            const dense back =
                times_q(f.F, f.t, triangular(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, f.F));
            assert_columns_close("rows", type, adjoint(back), adjoint(f.A), adjoint(f.A));
            scratch_release();
        }
}

TEST(a_column_with_nothing_below_its_head_is_not_reflected)
{
    FOR_EACH_TYPE (type)
        for (FLAG_Dim j = 0; j < COLUMNS; j += 21) {
            const dense A = steady_input(ROWS, COLUMNS);
            describe_case("type %d, column %ld", type, j);
            assign(window(A, j, 0, ROWS - j, j + 1), filled(ROWS - j, j + 1, 0));
            at(A, j, j)->value = ROWS;
            const factors f = checked(type, A);
            assert_that(at(f.t, j, 0)->value == 0 && at(f.F, j, j)->value == ROWS);
            scratch_release();
        }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(the_factors_are_those_of_the_steps),
        library_test(a_column_comes_ever_closer_to_another),
        library_test(a_condition_that_no_pivot_shows),
        library_test(columns_of_any_scale_are_as_good_as_those_of_one),
        library_test(rows_of_falling_size_keep_their_own_digits),
        library_test(a_column_with_nothing_below_its_head_is_not_reflected),
    };
    return RUN_TESTS(tests, argc, argv);
}
