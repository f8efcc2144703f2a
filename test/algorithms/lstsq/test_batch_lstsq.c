/* Least squares on batches, and from given factors. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/lstsq.h"
#include "support/factor/method.h"
#include "support/factor/qr.h"
#include "support/harness.h"
#include "support/scratch.h"

#define DEFAULT FLAG_RANK_TOLERANCE

enum { MEMBERS = 4 };

static FLAG_Obj batch_of(FLAG_Datatype type, const dense members[MEMBERS])
{
    const FLAG_Obj A = scratch_batch(type, members[0].m, members[0].n, MEMBERS);
    for (int k = 0; k < MEMBERS; k++)
        assert_success(
            FLAG_Copy(place(type, ALIGNED_COLUMNS, members[k])->view, FLAG_Obj_member(A, k)));
    return A;
}

TEST(members_of_full_rank_are_solved_together)
{
    static const FLAG_Dim shapes[][2] = {{1, 1},  {9, 1},   {1, 9},   {20, 7},
                                         {7, 20}, {33, 33}, {200, 40}};
    FOR_EACH_TYPE (type) {
        for (size_t s = 0; s < COUNT(shapes); s++) {
            const FLAG_Dim m = shapes[s][0], n = shapes[s][1], subject = chance_between(0, 2);
            FLAG_Dim ranks[3];
            place_in_batches(3, subject);
            const fit f = pose_fit(type, integer_factor(type, m, n), random_dense(m, 2));
            assert_success(FLAG_Trace_start());
            assert_success(FLAG_Batch_lstsq(f.A->view, f.B->view, f.X->view, DEFAULT, ranks,
                                            &f.residuals->view));
            assert_success(FLAG_Trace_stop());
            int leaves = 0;
            FOR_EACH_EVENT (k)
                leaves += FLAG_Trace_event(k)->kind == FLAG_EVENT_LEAF;
            assert_int_equal(leaves, 1);
            assert_int_equal(ranks[subject], m < n ? m : n);

            const double error = THRESHOLD * epsilon(type) * sqrt((double)(m + n));
            expect(f.X, filled(n, 2, 0));
            expect(f.residuals, filled(f.residuals->value.m, f.residuals->value.n, 0));
            const dense X = fetch(f.X), norms = fetch(f.residuals);
            const dense R = difference(f.B->value, product(f.A->value, X));
            assert_solutions(X, pseudo_solved(f.A->value, f.B->value), error);
            for (FLAG_Dim j = 0; j < 2; j++)
                assert_that(cabs(norms.entries[j].value - column_norm(R, j)) <=
                            error * column_norm(f.B->value, j));
            assert_close("A", type, fetch(f.A), f.A->value);
            assert_close("B", type, fetch(f.B), f.B->value);
            scratch_release();
        }
    }
}

TEST(each_member_gets_its_own_rank_and_status)
{
    FOR_EACH_TYPE (type) {
        for (int wide = 0; wide <= 1; wide++) {
            const FLAG_Trans trans = wide ? FLAG_TRANSPOSE : FLAG_NO_TRANSPOSE;
            const dense A[] = {
                op(trans, filled(3, 2, 1)), op(trans, MATRIX(3, 2, 1, 0, 0, NAN, 0, 0)),
                op(trans, MATRIX(3, 2, 1, 0, 0, 2, 0, 0)), op(trans, filled(3, 2, 0))};
            const dense b = window(MATRIX(3, 1, 1, 2, 3), 0, 0, A[0].m, 1);
            const dense expected[] = {filled(A[0].n, 1, wide ? 0.5 : 1), filled(A[0].n, 1, NAN),
                                      window(MATRIX(3, 1, 1, 1, 0), 0, 0, A[0].n, 1),
                                      filled(A[0].n, 1, 0)};
            const FLAG_Obj batch = batch_of(type, A), X = scratch_batch(type, A[0].n, 1, MEMBERS);
            const FLAG_Obj norms = scratch_batch(real_type(type), 1, 1, MEMBERS);
            FLAG_Dim ranks[MEMBERS];
            FLAG_Error codes[MEMBERS];
            const FLAG_Error error = FLAG_Batch_lstsq(batch, place(type, any_layout(), b)->view, X,
                                                      DEFAULT, ranks, &norms);
            assert_int_equal(FLAG_Status_member(), 1);
            assert_error(error, FLAG_ERROR_ARGUMENT, "in member 1");
            assert_success(FLAG_Batch_status(batch, codes, NULL));
            for (int k = 0; k < MEMBERS; k++) {
                const dense x = contents(FLAG_Obj_member(X, k));
                const double norm = creal(contents(FLAG_Obj_member(norms, k)).entries->value);
                assert_int_equal(ranks[k], ((int[]){1, 0, 2, 0})[k]);
                assert_int_equal(codes[k], k == 1 ? FLAG_ERROR_ARGUMENT : FLAG_SUCCESS);
                if (k == 1) {
                    assert_that(isnan(creal(x.entries->value)) && isnan(norm));
                    continue;
                }
                assert_solutions(x, expected[k], THRESHOLD * epsilon(type));
                const double right = column_norm(difference(b, product(A[k], expected[k])), 0);
                assert_that(fabs(norm - right) <= THRESHOLD * epsilon(type));
            }
        }
    }
}

/* No pivot of Kahan's matrix is small. The scales of the third member's columns are no loss of
 * rank.
 */
TEST(the_ranks_are_those_of_flag_lstsq)
{
    enum { N = 120 };
    const dense A[] = {filled(N, N, 0), integer_factor(FLAG_DOUBLE, N, N),
                       integer_factor(FLAG_DOUBLE, N, N), integer_factor(FLAG_DOUBLE, N, N)};
    FOR_EACH_ENTRY (i, j, A[0]) {
        at(A[0], i, j)->value = i > j ? 0 : pow(sin(1.2), (double)i) * (i == j ? 1 : -cos(1.2));
        at(A[2], i, j)->value *= j % 2 == 0 ? 1e150 : 1e-150;
        at(A[3], i, j)->value = at(A[3], i, j == N - 1 ? 0 : j)->value;
    }
    const FLAG_Obj b = place(FLAG_DOUBLE, any_layout(), random_dense(N, 1))->view;
    FLAG_Dim ranks[MEMBERS];
    assert_success(FLAG_Batch_lstsq(batch_of(FLAG_DOUBLE, A), b,
                                    scratch_batch(FLAG_DOUBLE, N, 1, MEMBERS), DEFAULT, ranks,
                                    NULL));
    assert_memory_equal(ranks, ((FLAG_Dim[]){N - 1, N, N, N - 1}), sizeof ranks);
}

TEST(bad_arguments_are_refused)
{
    const FLAG_Obj A = scratch_batch(FLAG_DOUBLE, 2, 2, 2), B = scratch_batch(FLAG_DOUBLE, 2, 1, 2);
    const FLAG_Obj X = scratch_batch(FLAG_DOUBLE, 2, 1, 2),
                   lone = scratch_object(FLAG_DOUBLE, 1, 1);
    assert_error(FLAG_Batch_lstsq(FLAG_Obj_member(A, 0), B, X, 0, NULL, NULL), FLAG_ERROR_OBJECT,
                 "not a batch");
    assert_error(FLAG_Batch_lstsq(A, B, B, 0, NULL, NULL), FLAG_ERROR_ARGUMENT, "X overlaps B");
    assert_error(FLAG_Batch_lstsq(A, B, X, NAN, NULL, NULL), FLAG_ERROR_ARGUMENT, "tolerance");
    assert_error(FLAG_Batch_lstsq(A, B, X, 0, NULL, &lone), FLAG_ERROR_SHAPE, "each result");
    assert_error(FLAG_QR_solve(FLAG_Obj_view(A, 0, 0, 1, 2), lone, lone, X), FLAG_ERROR_SHAPE,
                 "at least as many rows");
}

TEST(the_factors_of_one_matrix_solve_too)
{
    FOR_EACH_TYPE (type) {
        const operand *A = place(type, any_layout(), integer_factor(type, 50, 20));
        const operand *B = place(type, any_layout(), random_dense(50, 3));
        const FLAG_Obj t = taus_object(A->view), X = FLAG_Obj_view(B->view, 0, 0, 20, 3);
        assert_success(FLAG_QR(A->view, t));
        assert_success(FLAG_QR_solve(A->view, t, B->view, X));
        assert_solutions(window(fetch(B), 0, 0, 20, 3), pseudo_solved(A->value, B->value),
                         THRESHOLD * epsilon(type));

        assert_success(FLAG_Set(FLAG_ZERO, FLAG_Obj_view(A->view, 6, 6, 1, 1)));
        assert_failure(FLAG_QR_solve(A->view, t, B->view, X), FLAG_ERROR_SINGULAR, 7);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(members_of_full_rank_are_solved_together),
        library_test(each_member_gets_its_own_rank_and_status),
        library_test(the_ranks_are_those_of_flag_lstsq),
        library_test(bad_arguments_are_refused),
        library_test(the_factors_of_one_matrix_solve_too),
    };
    return RUN_TESTS(tests, argc, argv);
}
