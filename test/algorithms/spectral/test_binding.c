/* The calls of binding.h. The tests of the Python package compare them with NumPy's. */
#include <flag/binding.h>
#include <math.h>
#include <string.h>

#include "support/element.h"
#include "support/factor/members.h"
#include "support/factor/tall.h"
#include "support/scratch.h"
#include "support/spectral/residuals.h"

TEST(a_number_that_is_not_finite_is_reported)
{
    assert_success(FLAG_Check_finite(place(FLAG_FLOAT, 0, MATRIX(1, 2, 0, 1))->view));
    assert_success(FLAG_Status());
    FLAG_Check_finite(place(FLAG_FLOAT, 0, MATRIX(1, 2, 0, INFINITY))->view);
    assert_error(FLAG_Status(), FLAG_ERROR_SINGULAR, "not finite");
}

TEST(the_determinant_as_one_number)
{
    FOR_EACH_TYPE (type) {
        const FLAG_Obj A = place(type, any_layout(), MATRIX(2, 2, 1, 2, 3, 4))->view;
        const FLAG_Obj p = scratch_object(FLAG_INT, 2, 1);
        const operand *det = place(type, 0, MATRIX(1, 1, 7));
        assert_success(FLAG_LU_piv(A, p));
        assert_success(FLAG_Batch_LU_piv_det(A, p, det->view));
        check_values(type, MATRIX(1, 1, 4), fetch(det), MATRIX(1, 1, -2));
        assert_error(FLAG_Batch_LU_piv_det(A, p, FLAG_Obj_view(A, 0, 0, 1, 1)), FLAG_ERROR_ARGUMENT,
                     "det overlaps A");
    }
}

TEST(the_rank_above_an_absolute_bound)
{
    const FLAG_Obj A = place(FLAG_DOUBLE, 0, MATRIX(2, 2, 8, 0, 0, 2))->view;
    FLAG_Dim rank = -1;
    assert_success(FLAG_Batch_rank_above(A, 3, &rank));
    assert_int_equal(rank, 1);
    assert_error(FLAG_Batch_rank_above(A, -1, &rank), FLAG_ERROR_ARGUMENT, "bound is -1");
}

TEST(least_squares_drop_a_small_column)
{
    FOR_EACH_TYPE (type) {
        const FLAG_Obj A = place(type, any_layout(), MATRIX(3, 2, 8, 0, 0, 2, 0, 0))->view;
        const FLAG_Obj B = place(type, any_layout(), MATRIX(3, 1, 16, 3, 4))->view;
        const operand *X = place(type, any_layout(), filled(2, 1, 7));
        const operand *s = place(real_type(type), any_layout(), filled(2, 1, 7));
        const operand *r = place(real_type(type), 0, filled(1, 1, 7));
        FLAG_Dim rank = -1;
        assert_success(FLAG_Batch_lstsq_svd(A, B, X->view, 0.3, &rank, &r->view, s->view));
        assert_int_equal(rank, 1);
        check_values(type, filled(2, 1, 2), fetch(X), MATRIX(2, 1, 2, 0));
        check_values(type, filled(2, 1, 8), fetch(s), MATRIX(2, 1, 8, 2));
        check_values(type, filled(1, 1, 5), fetch(r), MATRIX(1, 1, 5));
        assert_success(FLAG_Batch_lstsq_svd(A, B, X->view, 0.2, NULL, NULL, s->view));
        check_values(type, filled(2, 1, 2), fetch(X), MATRIX(2, 1, 2, 1.5));
        assert_error(FLAG_Batch_lstsq_svd(A, B, X->view, 0, NULL, NULL, r->view), FLAG_ERROR_SHAPE,
                     "s needs");
        assert_error(
            FLAG_Batch_lstsq_svd(A, B, FLAG_Obj_view(B, 0, 0, 2, 1), 0, NULL, NULL, s->view),
            FLAG_ERROR_ARGUMENT, "X overlaps B");
    }
}

static void assert_near(FLAG_Obj X, FLAG_Obj expected, double error)
{
    assert_success(FLAG_Axpy(FLAG_MINUS_ONE, expected, X));
    assert_that(norm_by(FLAG_Norm_frob, X) <= error * norm_by(FLAG_Norm_frob, expected));
}

/* Beside FLAG_Lstsq and FLAG_Svd. Only the way with vectors multiplies by a diagonal's inverse. */
static void check_full_rank(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, double scale)
{
    describe_case("%s, %ld x %ld, scale %g", type_name(type), m, n, scale);
    const FLAG_Obj A = random_object(type, m, n), B = random_object(type, m, 2);
    const FLAG_Obj X = scratch_object(type, n, 2), Y = scratch_object(type, n, 2);
    const FLAG_Obj s = scratch_object(real_type(type), FLAG_Obj_min_dim(A), 1);
    const FLAG_Obj values = scratch_object(real_type(type), FLAG_Obj_min_dim(A), 1);
    assert_success(FLAG_Scal(FLAG_Scalar(scale), A));
    FLAG_Dim rank = -1;
    assert_success(FLAG_Trace_start());
    assert_success(FLAG_Batch_lstsq_svd(A, B, X, FLAG_RANK_TOLERANCE, &rank, NULL, s));
    assert_success(FLAG_Trace_stop());
    FOR_EACH_EVENT (k)
        assert_that(strcmp(FLAG_Trace_event(k)->name, "FLAG_Apply_inv_diag_matrix") != 0);
    assert_int_equal(rank, FLAG_Obj_min_dim(A));

    const double error = THRESHOLD * sqrt((double)(m + n)) * epsilon(type);
    assert_success(FLAG_Lstsq(A, B, Y, FLAG_RANK_TOLERANCE, NULL, NULL));
    assert_near(X, Y, error);
    assert_success(FLAG_Svd(FLAG_SVD_VECTORS_NONE, FLAG_SVD_VECTORS_NONE, A, values, A, A));
    assert_near(s, values, error);
    scratch_release();
}

TEST(least_squares_at_full_rank_need_no_vectors)
{
    static const FLAG_Dim shapes[][2] = {{1, 1}, {7, 4}, {200, 150}, {900, 130}, {9000, 20}};
    for (int two_stages = 0; two_stages <= 1; two_stages++) {
        assert_success(
            FLAG_Set_reduction(two_stages ? FLAG_REDUCTION_TWO_STAGES : FLAG_REDUCTION_AUTO));
        FOR_EACH_TYPE (type) {
            for (size_t k = 0; k < COUNT(shapes); k++) {
                check_full_rank(type, shapes[k][0], shapes[k][1], two_stages ? 0x1p70 : 1);
                check_full_rank(type, shapes[k][1], shapes[k][0], two_stages ? 1 : 0x1p-70);
            }
        }
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(a_number_that_is_not_finite_is_reported),
        library_test(the_determinant_as_one_number),
        library_test(the_rank_above_an_absolute_bound),
        library_test(least_squares_drop_a_small_column),
        library_test(least_squares_at_full_rank_need_no_vectors),
    };
    return RUN_TESTS(tests, argc, argv);
}
