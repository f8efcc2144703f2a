/* Views of diagonals. */
#include "support/chance.h"
#include "support/element.h"
#include "support/factor/band.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"

enum { CASES = 100 };

static operand *any_matrix(FLAG_Dim least_size)
{
    const FLAG_Datatype type = any_type();
    const layout where = any_layout();
    const FLAG_Dim m = chance_between(least_size, 9), n = chance_between(least_size, 9);
    describe_case("%s, %s, %ld x %ld", type_name(type), layout_name(where), m, n);
    return place(type, where, random_dense(m, n));
}

/* A with `count` elements of a diagonal doubled, from number `first` on. */
static dense doubled(FLAG_Dim offset, FLAG_Dim first, FLAG_Dim count, dense A)
{
    const dense B = copy_of(A);
    FOR_EACH_ENTRY (i, j, B)
        if (j - i == offset && least(i, j) >= first && least(i, j) < first + count)
            at(B, i, j)->value *= 2;
    return B;
}

TEST(a_diagonal_shares_its_elements)
{
    for (int k = 0; k < CASES; k++, scratch_release()) {
        if (k % 3 == 0)
            place_in_any_batches();
        operand *A = any_matrix(0);
        const FLAG_Dim offset = chance_between(-10, 10);
        const dense value = diagonal_at(offset, A->value);
        const FLAG_Obj d = k % 2 == 0 ? FLAG_Obj_diagonal(A->view, offset)
                                      : FLAG_Obj_diagonal(FLAG_Obj_transposed(A->view), -offset);
        assert_that(FLAG_Obj_length(d) == value.m && FLAG_Obj_width(d) == 1);
        operand *x = place(A->type, any_layout(), random_dense(value.m, 1));
        assert_success(FLAG_Copy(d, x->view));
        assert_success(FLAG_Scal(FLAG_TWO, FLAG_Obj_transposed(d)));
        expect(x, value);
        expect(A, doubled(offset, 0, value.m, A->value));
        check_operands();
    }
}

TEST(a_diagonal_is_cut_like_any_column)
{
    for (int k = 0; k < CASES; k++, scratch_release()) {
        operand *A = any_matrix(5);
        const FLAG_Dim offset = chance_between(-2, 2);
        const FLAG_Obj d = FLAG_Obj_diagonal(A->view, offset);
        FLAG_Obj left, right;
        assert_success(FLAG_Part_1x2(FLAG_Obj_transposed(d), &left, &right, 1, FLAG_LEFT));
        assert_that(FLAG_Obj_col_offset(right) == 1);
        assert_close("left", A->type, contents(left),
                     window(diagonal_at(offset, A->value), 0, 0, 1, 1));
        const FLAG_Obj ways[] = {FLAG_Obj_view(right, 0, 1, 1, 1), FLAG_Obj_diagonal(d, -2),
                                 FLAG_Obj_diagonal(right, 1)};
        assert_success(FLAG_Scal(FLAG_TWO, CHANCE_PICK(ways)));
        expect(A, doubled(offset, 2, 1, A->value));
        check_operands();
    }
}

TEST(a_diagonal_is_a_vector_in_products_and_may_overlap_their_result)
{
    for (int k = 0; k < CASES; k++, scratch_release()) {
        const FLAG_Dim n = chance_between(1, 40);
        operand *A = place(any_type(), any_layout(), random_dense(n + 1, n));
        const FLAG_Obj x = FLAG_Obj_diagonal(A->view, -1), y = FLAG_Obj_diagonal(A->view, 0);
        const dense Ax = product(window(A->value, 0, 0, n, n), diagonal_at(-1, A->value));
        assert_success(FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_ONE, FLAG_Obj_view(A->view, 0, 0, n, n), x,
                                 FLAG_ZERO, y));
        for (FLAG_Dim i = 0; i < n; i++)
            *at(A->expected, i, i) = *at(Ax, i, 0);
        check_operands();
    }
}

TEST(a_band_has_the_diagonals_that_count)
{
    enum { M = 300, N = 290, KL = 2, KU = 3 };
    FOR_EACH_STORAGE (storage) {
        const dense value = band_of(KL, KU, random_dense(M, N));
        const FLAG_Obj A = place_band(FLAG_DOUBLE_COMPLEX, storage, KL, KU, value);
        for (FLAG_Dim offset = -KL; offset <= KU; offset++) {
            const FLAG_Obj d = FLAG_Obj_diagonal(A, offset);
            assert_that(!FLAG_Obj_is_band(d));
            assert_close("diagonal", FLAG_DOUBLE_COMPLEX, band_contents(d),
                         diagonal_at(offset, value));
        }
        assert_success(FLAG_Scal(FLAG_TWO, FLAG_Obj_diagonal(FLAG_Obj_view(A, 7, 9, 99, 99), -3)));
        assert_close("band", FLAG_DOUBLE_COMPLEX, band_contents(A), doubled(-1, 9, 96, value));

        FLAG_Obj_diagonal(A, KU + 1);
        assert_error(FLAG_Status(), FLAG_ERROR_SHAPE, "FLAG_Obj_diagonal", "offset 4", "ku = 3");
        FLAG_Obj_diagonal(FLAG_Obj_transposed(A), KL + 1);
        assert_error(FLAG_Status(), FLAG_ERROR_SHAPE, "offset 3", "ku = 2");
    }
    FLAG_Obj_diagonal(FLAG_Obj_as_band(scratch_band(FLAG_FLOAT, M, N, 1, 1), 99, 1), -99);
    assert_error(FLAG_Status(), FLAG_ERROR_SHAPE, "not stored");
}

TEST(what_is_no_diagonal_is_empty_or_refused)
{
    const FLAG_Obj A = scratch_object(FLAG_DOUBLE, 4, 4);
    assert_that(FLAG_Obj_length(FLAG_Obj_diagonal(A, INT64_MAX)) == 0);
    assert_that(FLAG_Obj_length(FLAG_Obj_diagonal(A, INT64_MIN)) == 0);
    assert_that(FLAG_Obj_length(FLAG_Obj_diagonal(scratch_band(FLAG_FLOAT, 1, 1, 1, 1), 1)) == 0);
    FLAG_Obj d = FLAG_Obj_diagonal(A, 0), merged;
    assert_error(
        FLAG_Merge_2x1(FLAG_Obj_view(A, 0, 0, 1, 1), FLAG_Obj_view(d, 1, 0, 3, 1), &merged),
        FLAG_ERROR_SHAPE, "adjoin");
    assert_error(FLAG_Obj_free(&d), FLAG_ERROR_OBJECT, "view");
    FLAG_Obj_diagonal(FLAG_ONE, 0);
    assert_error(FLAG_Status(), FLAG_ERROR_OBJECT, "FLAG_Obj_diagonal", "live");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_diagonal_shares_its_elements),
        library_test(a_diagonal_is_cut_like_any_column),
        library_test(a_diagonal_is_a_vector_in_products_and_may_overlap_their_result),
        library_test(a_band_has_the_diagonals_that_count),
        library_test(what_is_no_diagonal_is_empty_or_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
