/* Least squares on batches, and from given factors. */
#include <math.h>

#include "core/context.h"
#include "support/chance.h"
#include "support/element.h"
#include "support/factor/lstsq.h"
#include "support/factor/members.h"
#include "support/factor/method.h"
#include "support/factor/qr.h"
#include "support/factor/tall.h"
#include "support/harness.h"
#include "support/scratch.h"

#define DEFAULT FLAG_RANK_TOLERANCE

enum { MEMBERS = 4 };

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
            const bool is_one_chunk = 6 * (size_t)(m * n) * type_size(type) < FLAG_Batch_bytes();
            assert_in_range(leaves, on_gpu() ? 0 : 1, is_one_chunk ? 1 : 3); /* or in one step */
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
            const FLAG_Obj batch = batch_of(type, A, MEMBERS),
                           X = scratch_batch(type, A[0].n, 1, MEMBERS);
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
    assert_success(FLAG_Batch_lstsq(batch_of(FLAG_DOUBLE, A, MEMBERS), b,
                                    scratch_batch(FLAG_DOUBLE, N, 1, MEMBERS), DEFAULT, ranks,
                                    NULL));
    assert_memory_equal(ranks, ((FLAG_Dim[]){N - 1, N, N, N - 1}), sizeof ranks);
}

/* A = G H, where G has `rank` columns. Those of A have scales from 1 to `spread`. */
typedef struct factored {
    dense G, H;
} factored;

static factored of_rank(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim rank, int spread)
{
    const factored f = {integer_factor(type, m, rank), integer_factor(type, rank, n)};
    for (FLAG_Dim j = rank; j < n; j++)
        assign(window(f.H, 0, j, rank, 1),
               scaled(ldexp(1, -(int)chance_between(0, spread)), window(f.H, 0, j, rank, 1)));
    return f;
}

/* Solves, and gives the number of reads. The host would take larger batches in chunks. */
static int64_t reads_of_lstsq(FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, double tolerance, FLAG_Dim *ranks)
{
    const int64_t before = FLAG_Get_count(FLAG_COUNT_DOWNLOADS);
    assert_success(FLAG_Batch_lstsq(A, B, X, tolerance, ranks, NULL));
    return FLAG_Get_count(FLAG_COUNT_DOWNLOADS) - before;
}

TEST(members_of_every_rank_are_solved_together)
{
    static const FLAG_Dim shapes[][3] = {{1, 1, 40}, {3, 3, 60},  {7, 4, 30},   {4, 7, 30},
                                         {70, 2, 9}, {12, 12, 9}, {45, 37, 20}, {150, 5, 12}};
    FLAG_Get_context()->device.advice.batch_bytes *=
        2; /* so that 70 x 2 is one chunk on the host */
    for (size_t s = 0; s < COUNT(shapes); s++)
        FOR_EACH_TYPE (type) {
            const FLAG_Dim m = shapes[s][0], n = shapes[s][1], count = shapes[s][2];
            const FLAG_Dim k = least(m, n);
            describe_case("%s, %ld x %ld", type_name(type), m, n);
            dense *A = new_members(count), *B = new_members(count);
            factored *f = scratch_memory((size_t)count * sizeof *f);
            for (FLAG_Dim i = 0; i < count; i++) {
                f[i] = of_rank(type, m, n, i == 1 ? k : chance_between(0, k), i % 2 == 0 ? 0 : 40);
                A[i] = product(f[i].G, f[i].H);
                B[i] = sum(random_dense(m, 2), product(f[i].G, filled(f[i].G.n, 2, 1)));
            }
            FLAG_Dim *ranks = scratch_memory((size_t)count * sizeof *ranks);
            const FLAG_Obj X = scratch_batch(type, n, 2, count);
            const int64_t reads = reads_of_lstsq(batch_of(type, A, count), batch_of(type, B, count),
                                                 X, DEFAULT, ranks);
            assert_that(reads <= 4 || (!on_gpu() && m * n > 300));
            const dense *solutions = members_of(X);
            for (FLAG_Dim i = 0; i < count; i++) {
                assert_int_equal(ranks[i], f[i].G.n);
                assert_solutions(solutions[i], pseudo_solved(f[i].H, pseudo_solved(f[i].G, B[i])),
                                 THRESHOLD * epsilon(type) * sqrt((double)(m + n)));
            }
            scratch_release();
        }
    FLAG_Get_context()->device.advice.batch_bytes /= 2;
}

/* The singular values fall by a factor of 3 or so from one to the next, through the tolerance. */
TEST(a_rank_without_a_gap_is_found_within_a_small_factor)
{
    enum { M = 10, N = 8, MANY = 16 };
    const double tolerance = 1e-2;
    dense *A = new_members(MANY);
    for (int k = 0; k < MANY; k++)
        A[k] = with_condition(FLAG_DOUBLE, M, N, 2000 + 100 * k);
    FLAG_Dim ranks[MANY];
    const FLAG_Obj b = place(FLAG_DOUBLE, ODD_COLUMNS, random_dense(M, 1))->view;
    const FLAG_Obj batch = batch_of(FLAG_DOUBLE, A, MANY);
    const FLAG_Obj X = scratch_batch(FLAG_DOUBLE, N, 1, MANY);
    assert_that(reads_of_lstsq(batch, b, X, tolerance, ranks) <= 5);
    for (int k = 0; k < MANY; k++) {
        FLAG_Dim alone = 0;
        reads_of_lstsq(FLAG_Obj_member(batch, k), b, FLAG_Obj_member(X, k), tolerance, &alone);
        assert_in_range(ranks[k], alone - 1, alone + 1);
    }
}

/* The last column is within the tolerance of the span of the first, but adds no rank. */
TEST(a_large_tolerance_costs_exact_data_no_digits)
{
    const dense G = MATRIX(3, 2, 2, 0, 1, 3, 0, 1), H = MATRIX(2, 3, 1, 0, 1, 0, 1, 0x1p-14);
    const dense A[] = {product(G, H), product(G, H)}, b = MATRIX(3, 1, 1, 2, 3);
    const FLAG_Obj X = scratch_batch(FLAG_DOUBLE, 3, 1, 2);
    reads_of_lstsq(batch_of(FLAG_DOUBLE, A, 2), place(FLAG_DOUBLE, ODD_ROWS, b)->view, X, 1e-3,
                   NULL);
    assert_solutions(members_of(X)[1], pseudo_solved(H, pseudo_solved(G, b)),
                     THRESHOLD * epsilon(FLAG_DOUBLE));
}

/* Scaling the rows would hide the first element of b. */
TEST(short_rows_that_the_columns_explain_are_solved_together)
{
    enum { MANY = 8 };
    dense *A = new_members(MANY);
    for (int k = 0; k < MANY; k++)
        A[k] = MATRIX(2, 3, 0x5p200, k * 0x5p200, 2, 0, 0, 7);
    const operand *b = place(FLAG_DOUBLE, ODD_ROWS, MATRIX(2, 1, 0.3, 1));
    const FLAG_Obj X = scratch_batch(FLAG_DOUBLE, 3, 1, MANY);
    assert_that(reads_of_lstsq(batch_of(FLAG_DOUBLE, A, MANY), b->view, X, DEFAULT, NULL) <= 4);
    for (int k = 0; k < MANY; k++)
        assert_solutions(product(A[k], members_of(X)[k]), b->value,
                         THRESHOLD * epsilon(FLAG_DOUBLE));
}

TEST(bad_members_cost_no_reads_and_leave_the_bits_of_the_others)
{
    enum { N = 3, MANY = 30 };
    dense *A = new_members(MANY), *B = new_members(MANY);
    for (int k = 0; k < MANY; k++) {
        const factored f = of_rank(FLAG_COMPLEX, N, N, k % (N + 1), 0);
        A[k] = product(f.G, f.H);
        B[k] = random_dense(N, 1);
    }
    const FLAG_Obj a = batch_of(FLAG_COMPLEX, A, MANY), b = batch_of(FLAG_COMPLEX, B, MANY);
    const FLAG_Obj X = scratch_batch(FLAG_COMPLEX, N, 1, MANY);
    const int64_t reads = reads_of_lstsq(a, b, X, DEFAULT, NULL);
    const dense *expected = members_of(X);
    for (int k = 2; k < MANY; k += 3)
        assert_success(FLAG_Set(FLAG_Scalar(k % 4 < 2 ? NAN : INFINITY),
                                FLAG_Obj_view(FLAG_Obj_member(k % 2 ? a : b, k), 1, 0, 1, 1)));
    const int64_t before = FLAG_Get_count(FLAG_COUNT_DOWNLOADS);
    assert_error(FLAG_Lstsq(a, b, X, DEFAULT, NULL, NULL), FLAG_ERROR_ARGUMENT, "in member 2");
    assert_that(FLAG_Get_count(FLAG_COUNT_DOWNLOADS) - before == reads);
    const dense *solutions = members_of(X);
    const statuses found = statuses_of(a);
    for (int k = 0; k < MANY; k++) {
        assert_int_equal(found.codes[k], k % 3 == 2 ? FLAG_ERROR_ARGUMENT : FLAG_SUCCESS);
        assert_that(are_same(solutions[k], k % 3 == 2 ? filled(N, 1, NAN) : expected[k]));
    }
}

TEST(one_matrix_may_serve_all_right_sides_and_x_then_keeps_the_status)
{
    const dense B[] = {MATRIX(3, 1, 1, 2, 3), filled(3, 1, NAN), MATRIX(3, 1, 4, 4, 4)};
    const FLAG_Obj A = place(FLAG_FLOAT, any_layout(), filled(3, 2, 1))->view;
    const FLAG_Obj X = scratch_batch(FLAG_FLOAT, 2, 1, 3);
    FLAG_Dim ranks[3];
    assert_error(FLAG_Batch_lstsq(A, batch_of(FLAG_FLOAT, B, 3), X, DEFAULT, ranks, NULL),
                 FLAG_ERROR_ARGUMENT, "FLAG_Batch_lstsq", "in member 1");
    assert_memory_equal(ranks, ((FLAG_Dim[]){1, 0, 1}), sizeof ranks);
    assert_int_equal(statuses_of(X).codes[1], FLAG_ERROR_ARGUMENT);
    assert_solutions(members_of(X)[2], filled(2, 1, 2), THRESHOLD * epsilon(FLAG_FLOAT));
}

/* A GPU solves members of full rank in one step. */
TEST(a_single_rank_is_the_least_of_the_members)
{
    const dense full = MATRIX(3, 2, 1, 0, 0, 1, 1, 1);
    const dense members[] = {full, full, filled(3, 2, 1), full, filled(3, 2, NAN)};
    const FLAG_Dim expected[] = {2, 2, 2, 1, 1, 0};
    for (FLAG_Dim count = 0; count <= 5; count++)
        for (int pivots = 0; pivots <= 1; pivots++) {
            const FLAG_Obj A = FLAG_Obj_members(batch_of(FLAG_DOUBLE, members, 5), 0, count);
            const FLAG_Obj b = place(FLAG_DOUBLE, any_layout(), filled(3, 1, 1))->view;
            const FLAG_Obj X = scratch_batch(FLAG_DOUBLE, 2, 1, count);
            FLAG_Dim rank[5] = {-1, -1, -1, -1, -1};
            assert_int_equal(
                pivots ? FLAG_QR_piv(A, X, scratch_batch(FLAG_INT, 2, 1, count), DEFAULT, rank)
                       : FLAG_Lstsq(A, b, X, DEFAULT, rank, NULL),
                count == 5 ? FLAG_ERROR_ARGUMENT : FLAG_SUCCESS);
            FLAG_Status_clear();
            assert_int_equal(rank[0], expected[count]);
            assert_int_equal(rank[1], -1);
        }
}

/* The errors in a sum of equal terms grow with its length. */
TEST(long_constant_columns_are_collinear)
{
    for (FLAG_Dim m = 1000; m <= 1000000; m *= m < 30000 ? 30 : 20) {
        const FLAG_Obj A = scratch_batch(FLAG_FLOAT, m, 2, 2),
                       X = scratch_batch(FLAG_FLOAT, 2, 1, 2);
        const FLAG_Obj b = scratch_object(FLAG_FLOAT, m, 1);
        FLAG_Dim ranks[2];
        assert_success(FLAG_Set(FLAG_Scalar(0.7), A));
        assert_success(FLAG_Set(FLAG_Scalar(0.1), FLAG_Obj_view(A, 0, 0, m, 1)));
        assert_success(FLAG_Set(FLAG_Scalar(0.5), b));
        reads_of_lstsq(A, b, X, DEFAULT, ranks);
        assert_that(ranks[0] == 1 && ranks[1] == 1);
        assert_solutions(members_of(X)[1], MATRIX(2, 1, 0.1, 0.7),
                         epsilon(FLAG_FLOAT) * (double)m / 2);
        scratch_release();
    }
}

TEST(bad_arguments_are_refused)
{
    const FLAG_Obj A = scratch_batch(FLAG_DOUBLE, 2, 2, 2), B = scratch_batch(FLAG_DOUBLE, 2, 1, 2);
    const FLAG_Obj X = scratch_batch(FLAG_DOUBLE, 2, 1, 2),
                   lone = scratch_object(FLAG_DOUBLE, 1, 1);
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
        library_test(members_of_every_rank_are_solved_together),
        library_test(a_rank_without_a_gap_is_found_within_a_small_factor),
        library_test(a_large_tolerance_costs_exact_data_no_digits),
        library_test(short_rows_that_the_columns_explain_are_solved_together),
        library_test(bad_members_cost_no_reads_and_leave_the_bits_of_the_others),
        library_test(one_matrix_may_serve_all_right_sides_and_x_then_keeps_the_status),
        library_test(a_single_rank_is_the_least_of_the_members),
        library_test(long_constant_columns_are_collinear),
        library_test(bad_arguments_are_refused),
        library_test(the_factors_of_one_matrix_solve_too),
    };
    return RUN_TESTS(tests, argc, argv);
}
