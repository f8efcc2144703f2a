/* Updates of batches whose members differ, and the status of each. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/members.h"
#include "support/scratch.h"

static const FLAG_Uplo LOWER = FLAG_LOWER_TRIANGULAR, UPPER = FLAG_UPPER_TRIANGULAR;

/* Well conditioned, with pivots of either sign and NaN below them. */
static dense *triangles(FLAG_Dim n, FLAG_Dim count)
{
    dense *R = new_members(count);
    for (FLAG_Dim k = 0; k < count; k++) {
        R[k] = triangle_only(UPPER, random_dense(n, n));
        for (FLAG_Dim i = 0; i < n; i++)
            at(R[k], i, i)->value = (chance_coin() ? 3 : -4) * sqrt((double)n);
    }
    return R;
}

static dense *random_members(FLAG_Dim m, FLAG_Dim n, FLAG_Dim count, double scale)
{
    dense *X = new_members(count);
    for (FLAG_Dim k = 0; k < count; k++)
        X[k] = scaled(scale, random_dense(m, n));
    return X;
}

/* The matrix whose factor is the upper triangle of R, or the lower one of its transpose. */
static dense matrix_of(FLAG_Uplo uplo, dense R)
{
    const dense T = triangular(UPPER, FLAG_NONUNIT_DIAG, R), M = product(adjoint(T), T);
    return uplo == UPPER ? M : op(FLAG_TRANSPOSE, M);
}

static FLAG_Error change(double sign, FLAG_Uplo uplo, FLAG_Obj R, FLAG_Obj X)
{
    return (sign > 0 ? FLAG_Chol_update
                     : FLAG_Chol_downdate)(uplo, uplo == UPPER ? R : FLAG_Obj_transposed(R), X);
}

static void check_change(FLAG_Datatype type, double sign, FLAG_Uplo uplo, dense before, dense X,
                         dense after)
{
    const dense M = matrix_of(uplo, before), N = sum(M, scaled(sign, product(X, adjoint(X))));
    assert_that(distance(matrix_of(uplo, after), N) <=
                THRESHOLD * epsilon(type) * max_norm(sign > 0 ? N : M));
    assert_that(are_same(after, triangle_only(UPPER, with_real_diagonal(after))));
    for (FLAG_Dim i = 0; i < after.m; i++)
        assert_that(creal(at(after, i, i)->value) > 0);
}

/* A GPU gives a member some lanes, a warp or blocks, and takes 4, 8 or 16 rows of X^H at a time. On
   the host the largest counts go in chunks. */
TEST(each_member_gains_and_loses_its_own_columns)
{
    static const FLAG_Dim shapes[][3] = {{0, 2, 3},   {4, 0, 3},   {1, 1, 200},  {2, 2, 70},
                                         {3, 1, 900}, {3, 5, 9},   {7, 5, 21},   {17, 2, 5},
                                         {32, 9, 3},  {33, 1, 33}, {40, 35, 40}, {66, 2, 66},
                                         {70, 1, 3},  {70, 19, 2}, {70, 66, 2}};
    for (size_t s = 0; s < COUNT(shapes); s++)
        FOR_EACH_TYPE (type) {
            const FLAG_Dim n = shapes[s][0], k = shapes[s][1], count = shapes[s][2];
            if ((!on_gpu() || n * count > 1000) && type != FLAG_FLOAT + s % 4)
                continue;
            describe_case("%s, order %ld, rank %ld, %ld members", type_name(type), n, k, count);
            assert_success(FLAG_Set_strategy(FLAG_STRATEGY_DEVICE + (int)(s % 3)));
            const FLAG_Uplo uplo = chance_coin() ? LOWER : UPPER;
            const dense *R = triangles(n, count), *X = random_members(n, k, count, 1);
            const FLAG_Obj A = batch_of(type, R, count), x = batch_of(type, X, count);
            for (int sign = 1; sign >= -1; sign -= 2) {
                assert_success(change(sign, uplo, A, x));
                const dense *after = members_of(A);
                for (FLAG_Dim i = count - 1; i >= 0 && k > 0; i -= n > 32 ? 13 : 1)
                    check_change(type, sign, uplo, R[i], X[i], after[i]);
                R = after;
            }
            scratch_release();
        }
}

TEST(one_x_may_serve_all_members)
{
    enum { N = 5, MEMBERS = 3 };
    const FLAG_Datatype type = FLAG_DOUBLE_COMPLEX;
    for (int sign = 1; sign >= -1; sign -= 2) {
        const dense *R = triangles(N, MEMBERS);
        const FLAG_Obj A = batch_of(type, R, MEMBERS);
        const operand *X = place(type, any_layout(), random_dense(N, 2));
        assert_success(change(sign, LOWER, A, X->view));
        const dense *after = members_of(A);
        for (int k = 0; k < MEMBERS; k++)
            check_change(type, sign, LOWER, R[k], X->value, after[k]);

        const FLAG_Error code = sign > 0 ? FLAG_ERROR_SINGULAR : FLAG_ERROR_NOT_POSITIVE_DEFINITE;
        assert_error(change(sign, LOWER, A, place(type, any_layout(), filled(N, 1, NAN))->view),
                     code, "in member 0");
        for (int k = 0; k < MEMBERS; k++)
            assert_that(statuses_of(A).codes[k] == code && are_same(members_of(A)[k], after[k]));
    }
}

static bool is_spoilt(FLAG_Dim k)
{
    return k % 7 == 3;
}

/* The spoilt members keep their factors, and the others get those of a batch without them. */
static void check_neighbours(FLAG_Obj A, const dense *before, FLAG_Obj sound)
{
    const dense *after = members_of(A), *expected = members_of(sound);
    for (FLAG_Dim k = 0; k < FLAG_Obj_member_count(A); k++)
        assert_that(are_same(after[k], is_spoilt(k) ? before[k] : expected[k]));
}

static FLAG_Obj copy_of_batch(FLAG_Obj A)
{
    FLAG_Obj *copy = scratch_memory(sizeof *copy);
    assert_success(FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, A, copy));
    scratch_own(copy);
    return *copy;
}

static FLAG_Obj by_columns(FLAG_Datatype type, const dense *members, FLAG_Dim count)
{
    return copy_of_batch(batch_of(type, members, count));
}

TEST(a_member_that_fails_names_its_column_and_keeps_its_factor)
{
    static const FLAG_Dim shapes[][3] = {{1, 1, 11}, {5, 2, 300}, {3, 4, 18}, {37, 1, 11}};
    for (size_t s = 0; s < 2 * COUNT(shapes); s++) {
        const FLAG_Datatype type = FLAG_FLOAT + (s + s / 4) % 4;
        const FLAG_Dim n = shapes[s / 2][0], rank = shapes[s / 2][1], count = shapes[s / 2][2];
        const double sign = s % 2 == 0 ? 1 : -1, spoilers[] = {NAN, INFINITY, 100};
        describe_case("%s, order %ld, rank %+g", type_name(type), n, sign * (double)rank);
        const dense *R = triangles(n, count), *X = random_members(n, rank, count, 0.3);
        const FLAG_Obj A = by_columns(type, R, count), sound = copy_of_batch(A);
        const FLAG_Obj x = by_columns(type, X, count);
        assert_success(change(sign, UPPER, sound, x));
        for (FLAG_Dim k = 0; k < count; k++)
            if (is_spoilt(k))
                at(X[k], k % n, 0)->value = spoilers[k % (sign > 0 ? 2 : 3)];

        const FLAG_Error code = sign > 0 ? FLAG_ERROR_SINGULAR : FLAG_ERROR_NOT_POSITIVE_DEFINITE;
        const FLAG_Obj spoilt = by_columns(type, X, count);
        for (int again = 0; again <= 1; again++) {
            assert_error(change(sign, UPPER, A, spoilt), code, "in member 3");
            const statuses found = statuses_of(A);
            for (FLAG_Dim k = 0; k < count; k++) {
                assert_int_equal(found.codes[k], is_spoilt(k) ? code : FLAG_SUCCESS);
                assert_int_equal(found.indices[k], is_spoilt(k) && sign < 0 ? k % n + 1 : 0);
            }
            if (!again)
                check_neighbours(A, R, sound);
        }
        assert_success(FLAG_Chol_update(UPPER, A, x));
        assert_int_equal(statuses_of(A).codes[3], FLAG_SUCCESS);
        scratch_release();
    }
}

/* For a row or a column X. */
static FLAG_Error extend(FLAG_Obj Q, FLAG_Obj R, FLAG_Obj X)
{
    return FLAG_Obj_length(X) == 1 ? FLAG_QR_append_rows(&Q, R, X)
                                   : FLAG_QR_insert_columns(&Q, R, 1, X);
}

TEST(new_rows_or_columns_with_a_nan_leave_that_members_q_and_r)
{
    enum { N = 4, MEMBERS = 12 };
    for (FLAG_Dim rows = 1; rows <= N; rows += N - 1) {
        const FLAG_Datatype type = rows == 1 ? FLAG_COMPLEX : FLAG_DOUBLE;
        const dense *Q = random_members(N, N, MEMBERS, 1), *R = triangles(N, MEMBERS);
        const dense *X = random_members(rows, N / rows, MEMBERS, 1);
        const FLAG_Obj q = by_columns(type, Q, MEMBERS), sound_q = copy_of_batch(q);
        const FLAG_Obj r = by_columns(type, R, MEMBERS), sound_r = copy_of_batch(r);
        assert_success(extend(sound_q, sound_r, by_columns(type, X, MEMBERS)));
        for (FLAG_Dim k = 0; k < MEMBERS; k++)
            if (is_spoilt(k))
                X[k].entries[2].value = NAN;
        assert_error(extend(q, r, by_columns(type, X, MEMBERS)), FLAG_ERROR_SINGULAR,
                     "in member 3");
        check_neighbours(q, Q, sound_q);
        check_neighbours(r, R, sound_r);
        for (FLAG_Dim k = 0; k < MEMBERS; k++)
            assert_int_equal(statuses_of(r).codes[k] == FLAG_ERROR_SINGULAR, is_spoilt(k));
    }
}

TEST(in_asynchronous_mode_a_member_fails_later_and_nothing_is_read_back)
{
    enum { N = 3, MEMBERS = 5 };
    const dense *R = triangles(N, MEMBERS), *X = random_members(N, 1, MEMBERS, 1);
    X[2].entries[1].value = INFINITY;
    const FLAG_Obj A = batch_of(FLAG_DOUBLE, R, MEMBERS), x = batch_of(FLAG_DOUBLE, X, MEMBERS);
    const int64_t downloads = FLAG_Get_count(FLAG_COUNT_DOWNLOADS);
    assert_success(FLAG_Set_async(true));
    assert_success(FLAG_Chol_update(UPPER, A, x));
    assert_that(FLAG_Get_count(FLAG_COUNT_DOWNLOADS) == downloads);
    assert_error(FLAG_Sync(), FLAG_ERROR_SINGULAR, "in member 2");
    check_change(FLAG_DOUBLE, 1, UPPER, R[3], X[3], members_of(A)[3]);
}

TEST(factors_must_be_batches_if_anything_is)
{
    const FLAG_Obj batch = scratch_batch(FLAG_DOUBLE, 2, 2, 3);
    const FLAG_Obj lone = scratch_object(FLAG_DOUBLE, 2, 2);
    const FLAG_Obj other = scratch_object(FLAG_DOUBLE, 2, 2);
    assert_error(FLAG_Chol_update(LOWER, lone, batch), FLAG_ERROR_SHAPE, "each result");
    assert_error(FLAG_Chol_downdate(LOWER, lone, batch), FLAG_ERROR_SHAPE, "each result");
    assert_error(FLAG_QR_delete_columns(&lone, batch, 0, 1), FLAG_ERROR_SHAPE, "each result");
    assert_error(FLAG_QR_delete_columns(&batch, lone, 0, 1), FLAG_ERROR_SHAPE, "each result");
    assert_error(FLAG_QR_append_rows(&other, lone, batch), FLAG_ERROR_SHAPE, "each result");
    assert_error(FLAG_Chol_update(LOWER, batch, scratch_batch(FLAG_DOUBLE, 2, 1, 2)),
                 FLAG_ERROR_SHAPE, "members");
    const FLAG_Obj none = FLAG_Obj_members(batch, 0, 0);
    assert_success(FLAG_Chol_update(LOWER, none, lone));
    assert_success(FLAG_Chol_downdate(LOWER, none, lone));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(each_member_gains_and_loses_its_own_columns),
        library_test(one_x_may_serve_all_members),
        library_test(a_member_that_fails_names_its_column_and_keeps_its_factor),
        library_test(new_rows_or_columns_with_a_nan_leave_that_members_q_and_r),
        library_test(in_asynchronous_mode_a_member_fails_later_and_nothing_is_read_back),
        library_test(factors_must_be_batches_if_anything_is),
    };
    return RUN_TESTS(tests, argc, argv);
}
