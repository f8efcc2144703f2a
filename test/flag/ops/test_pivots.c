/* Applying, converting and checking pivots, and dividing by them. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/lu.h"
#include "support/factor/method.h"
#include "support/harness.h"
#include "support/scratch.h"

/* Where the partners of the rows lie. */
typedef enum pattern { ANYWHERE, NEXT_ROW, LAST_ROWS, AMONG_THE_PIVOTS, PATTERN_COUNT } pattern;

static FLAG_Dim partner(pattern kind, FLAG_Dim row, FLAG_Dim count, FLAG_Dim rows)
{
    const FLAG_Dim last = rows - 1;
    switch (kind) {
    case NEXT_ROW:
        return row < last ? row + 1 : row;
    case LAST_ROWS:
        return chance_between(last - 2 > row ? last - 2 : row, last);
    case AMONG_THE_PIVOTS:
        return chance_between(row, count - 1);
    default:
        return chance_between(row, last);
    }
}

static dense random_pivots(pattern kind, FLAG_Dim count, FLAG_Dim rows)
{
    const dense p = filled(count, 1, 0);
    for (FLAG_Dim i = 0; i < count; i++)
        at(p, i, 0)->value = (double)(partner(kind, i, count, rows) - i);
    return p;
}

/* `lines` are the rows on the left, and the columns on the right. */
static void apply_and_check(FLAG_Datatype type, FLAG_Side side, FLAG_Trans trans, dense pivots,
                            FLAG_Dim lines, FLAG_Dim length)
{
    describe_case("%s, side %d, trans %d, %ld pivots, %ld lines of %ld", type_name(type), side,
                  trans, pivots.m, lines, length);
    const FLAG_Trans flip = side == FLAG_RIGHT ? FLAG_TRANSPOSE : FLAG_NO_TRANSPOSE;
    const operand *p = place(FLAG_INT, any_layout(), pivots);
    operand *A = place(type, any_layout(), op(flip, scaled(2e9, random_dense(lines, length))));
    expect(A, permuted_on(side, trans, pivots, A->value));
    assert_success(FLAG_Apply_pivots(side, trans, p->view, A->view));
    check_operands();
    scratch_release();
}

TEST(every_type_side_and_transpose)
{
    static const FLAG_Dim shapes[][3] = {{0, 0, 3},  {0, 3, 2},   {2, 3, 0},   {1, 1, 1},
                                         {1, 9, 40}, {33, 33, 1}, {40, 70, 67}};
    for (FLAG_Datatype type = FLAG_FLOAT; type <= FLAG_INT; type++)
        for (FLAG_Side side = FLAG_LEFT; side <= FLAG_RIGHT; side++)
            FOR_EACH_TRANS (trans)
                for (size_t i = 0; i < COUNT(shapes); i++) {
                    const dense p = random_pivots(ANYWHERE, shapes[i][0], shapes[i][1]);
                    apply_and_check(type, side, trans, p, shapes[i][1], shapes[i][2]);
                }
}

TEST(many_pivots_with_repeated_partners)
{
    static const FLAG_Dim counts[] = {2, 31, 255, 256, 257, 511, 512, 513, 1300};
    for (pattern kind = 0; kind < PATTERN_COUNT; kind++)
        for (size_t i = 0; i < COUNT(counts); i++)
            FOR_EACH_TRANS (trans) {
                const FLAG_Dim lines = counts[i] + (chance_coin() ? 0 : chance_between(1, 600));
                const FLAG_Side side = chance_coin() ? FLAG_LEFT : FLAG_RIGHT;
                const FLAG_Datatype type = (FLAG_Datatype)chance_between(FLAG_FLOAT, FLAG_INT);
                const dense p = random_pivots(kind, counts[i], lines);
                apply_and_check(type, side, trans, p, lines, chance_between(1, 40));
            }
}

#ifdef FLAG_WITH_CUDA
/* Long columns move in the order of memory, and a copy that is stored by rows does not. */
static void swap_in_long_columns(FLAG_Datatype type, pattern kind, FLAG_Dim count, FLAG_Dim rows)
{
    enum { COLUMNS = 2050 };
    const FLAG_Trans trans = chance_coin() ? FLAG_NO_TRANSPOSE : FLAG_TRANSPOSE;
    describe_case("%s, pattern %d, trans %d, %ld pivots, %ld rows", type_name(type), kind, trans,
                  count, rows);
    const operand *p = place(FLAG_INT, backend_layout(), random_pivots(kind, count, rows));
    const FLAG_Obj A = scratch_object(type, rows, COLUMNS);
    const FLAG_Obj by_rows = FLAG_Obj_transposed(scratch_object(type, COLUMNS, rows));
    assert_success(FLAG_Random_matrix(A));
    assert_success(FLAG_Copy(A, by_rows));
    assert_success(FLAG_Apply_pivots(FLAG_LEFT, trans, p->view, A));
    assert_success(FLAG_Apply_pivots(FLAG_LEFT, trans, p->view, by_rows));
    assert_success(FLAG_Axpy(FLAG_MINUS_ONE, by_rows, A));
    assert_that(norm_by(FLAG_Max_abs_value, A) == 0);
    scratch_release();
}

/* Up to a third as many pivots as rows go by a list. The last column outgrows the shared memory. */
TEST(many_pivots_on_many_long_columns)
{
    FOR_EACH_TYPE (type)
        for (pattern kind = 0; kind < PATTERN_COUNT; kind++) {
            swap_in_long_columns(type, kind, chance_between(128, 2100), 6400);
            swap_in_long_columns(type, kind, chance_between(700, 2100), 2100);
        }
    swap_in_long_columns(FLAG_DOUBLE_COMPLEX, ANYWHERE, 5001, 15001);
}

TEST(long_columns_skip_and_report_the_first_pivot_out_of_range)
{
    enum { N = 2050, PIVOTS = 600 };
    FOR_EACH_TRANS (trans) {
        const dense pivots = random_pivots(ANYWHERE, PIVOTS, N);
        const FLAG_Obj A = random_object(FLAG_FLOAT, N, N), last = FLAG_Obj_view(A, 0, N - 1, N, 1);
        at(pivots, 7, 0)->value = at(pivots, 500, 0)->value = 0;
        const dense expected = permuted(trans, pivots, contents(last));
        at(pivots, 7, 0)->value = N - 7;
        at(pivots, 500, 0)->value = -1;
        const operand *p = place(FLAG_INT, backend_layout(), pivots);
        assert_success(FLAG_Apply_pivots(FLAG_LEFT, trans, p->view, A));
        assert_error(FLAG_Status(), FLAG_ERROR_ARGUMENT, "FLAG_Apply_pivots",
                     trans == FLAG_NO_TRANSPOSE || trans == FLAG_CONJ_NO_TRANSPOSE ? "pivot 8 "
                                                                                   : "pivot 501 ");
        assert_close("P A", FLAG_FLOAT, contents(last), expected);
        scratch_release();
    }
}
#endif

TEST(a_pivot_out_of_range_is_skipped_and_reported)
{
    enum { ROWS = 700, PIVOTS = 600 };
    FOR_EACH_TRANS (trans) {
        const FLAG_Dim bad = chance_between(0, PIVOTS - 1);
        const double offsets[] = {-1, (double)(ROWS - bad), INT32_MAX, INT32_MIN};
        for (size_t i = 0; i < COUNT(offsets); i++) {
            describe_case("trans %d, pivot %ld is %g", trans, bad + 1, offsets[i]);
            const dense pivots = random_pivots(ANYWHERE, PIVOTS, ROWS);
            operand *A = place(any_type(), backend_layout(), random_dense(ROWS, 35));
            at(pivots, bad, 0)->value = 0;
            expect(A, permuted(trans, pivots, A->value));
            at(pivots, bad, 0)->value = offsets[i];
            const operand *p = place(FLAG_INT, backend_layout(), pivots);
            assert_success(FLAG_Apply_pivots(FLAG_LEFT, trans, p->view, A->view));
            assert_error(FLAG_Status(), FLAG_ERROR_ARGUMENT, "FLAG_Apply_pivots",
                         scratch_text("pivot %ld is out of range", bad + 1));
            check_operands();
            scratch_release();
        }
    }
}

TEST(pivots_convert_to_those_of_lapack_and_back)
{
    static const FLAG_Dim counts[] = {0, 1, 700};
    FOR_EACH_LAYOUT (where)
        for (size_t i = 0; i < COUNT(counts); i++) {
            operand *p = place(FLAG_INT, where, random_pivots(ANYWHERE, counts[i], 2000000000));
            for (FLAG_Dim row = 0; row < counts[i]; row++)
                at(p->expected, row, 0)->value += (double)row + 1;
            assert_success(FLAG_Shift_pivots_to(FLAG_LAPACK_PIVOTS, p->view));
            check_operands();
            expect(p, p->value);
            assert_success(FLAG_Shift_pivots_to(FLAG_NATIVE_PIVOTS, p->view));
            check_operands();
            scratch_release();
        }
}

TEST(checking_finds_the_first_zero_or_nan_on_the_diagonal)
{
    FOR_EACH_TYPE (type)
        FOR_EACH_LAYOUT (where) {
            const FLAG_Dim k = where % 4 == 0 ? 300 : 9, bad = chance_between(0, k - 2);
            const dense A = with_diagonal(is_complex(type) ? I : -1, filled(k + 2, k, NAN));
            assert_success(FLAG_Check_pivots(place(type, where, A)->view));
            assert_success(FLAG_Status());

            at(A, bad, bad)->value = chance_coin() ? 0 : NAN;
            at(A, k - 1, k - 1)->value = 0;
            FLAG_Check_pivots(place(type, where, A)->view);
            assert_failure(FLAG_Status(), FLAG_ERROR_SINGULAR, bad + 1);
            check_operands();
            scratch_release();
        }
}

TEST(dividing_leaves_the_column_alone_if_the_pivot_is_zero)
{
    FOR_EACH_TYPE (type)
        FOR_EACH_LAYOUT (where) {
            const dense values = random_dense(chance_between(2, 300), 2);
            at(values, 1, 1)->value = 0;
            const operand *A = place(type, where, values);
            operand *x = block_of(A, 1, 0, values.m - 1, 1);
            expect(x, scaled(1 / at(A->value, 0, 0)->value, x->value));
            assert_success(FLAG_Divide_by_pivot(block_of(A, 0, 0, 1, 1)->view, x->view));
            assert_success(FLAG_Status());

            FLAG_Divide_by_pivot(block_of(A, 1, 1, 1, 1)->view,
                                 block_of(A, 2, 1, values.m - 2, 1)->view);
            assert_error(FLAG_Status(), FLAG_ERROR_SINGULAR, "FLAG_Divide_by_pivot");
            check_operands();
            scratch_release();
        }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_type_side_and_transpose),
        library_test(many_pivots_with_repeated_partners),
        gpu_test(many_pivots_on_many_long_columns),
        gpu_test(long_columns_skip_and_report_the_first_pivot_out_of_range),
        library_test(a_pivot_out_of_range_is_skipped_and_reported),
        library_test(pivots_convert_to_those_of_lapack_and_back),
        library_test(checking_finds_the_first_zero_or_nan_on_the_diagonal),
        library_test(dividing_leaves_the_column_alone_if_the_pivot_is_zero),
    };
    return RUN_TESTS(tests, argc, argv);
}
