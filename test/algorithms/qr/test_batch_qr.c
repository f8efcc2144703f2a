/* Q, the tall methods and pivoted QR for batches whose members differ. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/lstsq.h"
#include "support/factor/lu.h"
#include "support/factor/members.h"
#include "support/factor/qr.h"
#include "support/factor/tall.h"
#include "support/scratch.h"

typedef struct problem {
    FLAG_Datatype type;
    FLAG_Dim count;
    dense *members;
    FLAG_Obj A, t, p;
} problem;

static problem pose(FLAG_Datatype type, dense *members, FLAG_Dim count)
{
    const FLAG_Dim k = least(members->m, members->n);
    describe_case("%s, %ld of %ld x %ld", type_name(type), count, members->m, members->n);
    return (problem){type,
                     count,
                     members,
                     batch_of(type, members, count),
                     scratch_batch(type, k, 1, count),
                     scratch_batch(FLAG_INT, k, 1, count)};
}

static problem pose_random(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim count)
{
    dense *members = new_members(count);
    for (FLAG_Dim k = 0; k < count; k++)
        members[k] = random_dense(m, n);
    return pose(type, members, count);
}

/* After that many steps of each member, or all of them for NULL. */
static void check_members(const problem *s, bool is_pivoted, const FLAG_Dim *steps)
{
    const dense *F = members_of(s->A), *t = members_of(s->t);
    const dense *p = is_pivoted ? members_of(s->p) : NULL;
    for (FLAG_Dim k = 0; k < s->count; k++) {
        const dense A = s->members[k];
        if (isfinite(max_norm(A)))
            check_qr_factors(s->type,
                             is_pivoted ? permuted_on(FLAG_RIGHT, FLAG_TRANSPOSE, p[k], A) : A,
                             F[k], window(t[k], 0, 0, steps != NULL ? steps[k] : t[k].m, 1));
    }
}

TEST(each_member_gets_its_own_q_apart_or_in_place)
{
    static const FLAG_Dim shapes[][3] = {{0, 0, 2}, {1, 1, 3}, {3, 3, 700},
                                         {9, 4, 5}, {4, 9, 5}, {40, 35, 7}};
    for (size_t i = 0; i < 2 * COUNT(shapes); i++) {
        const FLAG_Dim *shape = shapes[i / 2], m = shape[0], k = least(m, shape[1]);
        const bool by_rows = i % 2 == 1;
        const problem s = pose_random(FLAG_FLOAT + (i + i / 4) % 4, m, shape[1], shape[2]);
        const FLAG_Obj whole = scratch_batch(s.type, m, m, s.count);
        const FLAG_Obj thin = FLAG_Obj_view(s.A, 0, 0, m, k), AT = FLAG_Obj_transposed(s.A);
        assert_success(by_rows ? FLAG_LQ(AT, s.t) : FLAG_QR(s.A, s.t));
        const dense *F = members_of(s.A), *t = members_of(s.t);
        for (int in_place = 0; in_place <= 1; in_place++) {
            const FLAG_Obj Q = in_place ? thin : whole;
            assert_success(by_rows ? FLAG_LQ_form_Q(AT, s.t, FLAG_Obj_transposed(Q))
                                   : FLAG_QR_form_Q(s.A, s.t, Q));
            const dense *formed = members_of(Q), E = identity(m, FLAG_Obj_width(Q));
            for (FLAG_Dim j = 0; j < s.count; j++) {
                const dense taus = conjugated(by_rows ? FLAG_CONJUGATE : FLAG_NO_CONJUGATE, t[j]);
                assert_columns_close("Q", s.type, formed[j], times_q(F[j], taus, E), E);
            }
        }
        scratch_release();
    }
}

static bool stops_at_three(FLAG_Obj A, FLAG_Obj t, FLAG_Dim steps, void *data)
{
    (void)data;
    return FLAG_Obj_is_batch(A) && FLAG_Obj_is_batch(t) && steps < 3;
}

TEST(steps_are_taken_watched_and_taken_back)
{
    FOR_EACH_TYPE (type) {
        const problem s = pose_random(type, 9, 6, 2);
        const FLAG_Obj first = FLAG_Obj_view(s.t, 0, 0, 3, 1);
        FLAG_Dim steps[2] = {0, 3};
        assert_success(FLAG_QR_watch(s.A, s.t, stops_at_three, NULL, steps));
        assert_int_equal(steps[0], 3);
        check_members(&s, false, steps);
        assert_success(FLAG_QR_undo_steps(s.A, first));
        assert_columns_close("A", type, members_of(s.A)[1], s.members[1], s.members[1]);
        assert_success(FLAG_QR_streams(s.A, s.t));
        check_members(&s, false, NULL);
    }
}

/* ---- Tall members ---- */

static problem pose_tall(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim count)
{
    dense *members = new_members(count);
    for (FLAG_Dim k = 0; k < count; k++)
        members[k] = marked(random_dense(m - 1, n - 1));
    scale_column(members[1], n - 1, 0);
    at(members[2], m - 1, n - 1)->value = NAN;
    return pose(type, members, count);
}

/* The columns before the NaN have their factors. */
static void check_tall(const problem *s)
{
    const FLAG_Dim m = s->members->m, n = s->members->n - 1;
    check_members(s, false, NULL);
    check_qr_factors(s->type, window(s->members[2], 0, 0, m, n),
                     window(members_of(s->A)[2], 0, 0, m, n),
                     window(members_of(s->t)[2], 0, 0, n, 1));
}

TEST(each_member_passes_the_guard_of_choleskyqr2_or_takes_householder_qr)
{
    FOR_EACH_TYPE (type)
        FOR_EACH_MODE(async)
        {
            assert_success(FLAG_Set_async(async));
            const problem s = pose_tall(type, 90, type == FLAG_DOUBLE ? 40 : 5, 5);
            assert_success(FLAG_QR_cholqr(s.A, s.t));
            check_tall(&s);
            for (FLAG_Dim k = 0; k < s.count; k++)
                assert_that(was_reconstructed(FLAG_Obj_member(s.t, k)) ==
                            (!async && k != 1 && k != 2));
            scratch_release();
        }
}

/* With more members than blocks, with fewer, and in panels. */
TEST(tsqr_takes_the_blocks_of_each_member)
{
    static const FLAG_Dim shapes[][3] = {{100, 4, 6}, {170, 5, 3}, {130, 11, 5}, {20, 19, 3}};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        const problem s = pose_tall(FLAG_FLOAT + (int)i, shapes[i][0], shapes[i][1], shapes[i][2]);
        assert_success(FLAG_QR_tsqr(s.A, s.t, 32));
        check_tall(&s);
        assert_that(was_reconstructed(FLAG_Obj_member(s.t, 0)) == (i < 3));
        scratch_release();
    }
}

/* ---- Pivoting ---- */

/* Member k has rank k times `step`, as far as there are ranks. The second is not finite. */
static problem pose_ranks(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim count, FLAG_Dim step)
{
    dense *members = new_members(count);
    for (FLAG_Dim k = 0; k < count; k++) {
        const FLAG_Dim rank = k * step % (least(m, n) + 1);
        members[k] = product(integer_factor(type, m, rank), integer_factor(type, rank, n));
    }
    at(members[1], m - 1, n / 2)->value = m % 2 == 0 ? NAN : INFINITY;
    return pose(type, members, count);
}

/* A GPU gives a member a thread, some lanes or a block, in shared memory or not. Members of 5000
   rows are so large and few that they take turns. */
TEST(each_member_stops_at_its_own_rank_or_fails)
{
    static const FLAG_Dim shapes[][4] = {
        {1, 1, 300, 1}, {3, 3, 150, 1},  {2, 90, 7, 1},     {13, 12, 27, 1},  {33, 40, 9, 4},
        {300, 3, 9, 1}, {9000, 4, 5, 1}, {190, 180, 3, 20}, {5000, 40, 3, 3}, {2, 12000, 4, 1}};
    for (size_t i = 0; i < COUNT(shapes); i++)
        FOR_EACH_TYPE (type) {
            const FLAG_Dim m = shapes[i][0], n = shapes[i][1], step = shapes[i][3];
            if ((!on_gpu() || m * n > 2000) && type != FLAG_FLOAT + i % 4)
                continue;
            const problem s = pose_ranks(type, m, n, shapes[i][2], step);
            FLAG_Dim *ranks = scratch_memory((size_t)s.count * sizeof *ranks);
            const int64_t reads = FLAG_Get_count(FLAG_COUNT_DOWNLOADS);
            assert_error(FLAG_Batch_QR_piv(s.A, s.t, s.p, sqrt(epsilon(type)), ranks),
                         FLAG_ERROR_ARGUMENT, "NaN", "in member 1");
            assert_that(FLAG_Get_count(FLAG_COUNT_DOWNLOADS) == reads + 1 || m * n > 2000);
            const statuses found = statuses_of(s.A);
            for (FLAG_Dim k = 0; k < s.count; k++) {
                assert_int_equal(ranks[k], k == 1 ? 0 : k * step % (least(m, n) + 1));
                assert_int_equal(found.codes[k], k == 1 ? FLAG_ERROR_ARGUMENT : FLAG_SUCCESS);
            }
            check_members(&s, true, ranks);
            scratch_release();
        }
}

/* The host takes the larger panels by the steps of the loop. */
TEST(the_loops_of_pivoted_qr_take_a_batch)
{
    FOR_EACH_TYPE (type)
        for (FLAG_Dim n = 6; n <= 30; n += 24)
            for (int sketches = 0; sketches <= 1; sketches++) {
                const problem s = pose_ranks(type, n + 3, n, 4, 3);
                const int64_t reads = FLAG_Get_count(FLAG_COUNT_DOWNLOADS);
                assert_success(sketches ? FLAG_QR_piv_sketch(s.A, s.t, s.p, 4)
                                        : FLAG_QR_piv_blocked(s.A, s.t, s.p, 4, NULL, NULL));
                assert_that(FLAG_Get_count(FLAG_COUNT_DOWNLOADS) == reads);
                check_members(&s, true, NULL);
                scratch_release();
            }
}

/* In the second member nearly all of the first column leaves. */
TEST(the_norms_of_each_member_are_downdated)
{
    FOR_EACH_TYPE (type) {
        dense A[] = {MATRIX(2, 2, 3, 0, 4, 2), MATRIX(2, 2, 1, 5, 0x1p-40, 12)};
        dense N[] = {MATRIX(2, 2, 5, 5, 2, 2), MATRIX(2, 2, 1, 1, 13, 13)};
        const FLAG_Obj norms = batch_of(real_type(type), N, 2);
        assert_success(
            FLAG_Downdate_norms(batch_of(type, A, 2), scratch_batch(type, 2, 0, 2), norms));
        const dense *after = members_of(norms);
        assert_close("N", type, after[0], scaled(1, MATRIX(2, 2, 4, 5, 2, 2)));
        assert_close("N", type, after[1], scaled(1, MATRIX(2, 2, 0x1p-40, 0x1p-40, 12, 13)));
    }
}

TEST(results_must_be_batches)
{
    const problem s = pose_random(FLAG_DOUBLE, 6, 2, 2);
    const FLAG_Obj lone = scratch_object(FLAG_DOUBLE, 6, 2), p = scratch_object(FLAG_INT, 2, 1);
    assert_error(FLAG_QR_form_Q(s.A, s.t, lone), FLAG_ERROR_SHAPE, "each result");
    assert_error(FLAG_QR_piv(s.A, s.t, p, 0, NULL), FLAG_ERROR_SHAPE, "each result");
    assert_error(FLAG_QR_piv_blocked(s.A, s.t, p, 1, NULL, NULL), FLAG_ERROR_SHAPE, "each result");
    assert_error(FLAG_QR_cholqr(lone, s.t), FLAG_ERROR_SHAPE, "both be batches");
    assert_error(FLAG_QR_tsqr(lone, s.t, 32), FLAG_ERROR_SHAPE, "both be batches");
    assert_that(are_same(members_of(s.A)[0], s.members[0]));
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(each_member_gets_its_own_q_apart_or_in_place),
        library_test(steps_are_taken_watched_and_taken_back),
        library_test(each_member_passes_the_guard_of_choleskyqr2_or_takes_householder_qr),
        library_test(tsqr_takes_the_blocks_of_each_member),
        library_test(each_member_stops_at_its_own_rank_or_fails),
        library_test(the_loops_of_pivoted_qr_take_a_batch),
        library_test(the_norms_of_each_member_are_downdated),
        library_test(results_must_be_batches),
    };
    return RUN_TESTS(tests, argc, argv);
}
