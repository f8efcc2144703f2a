/* The solve in one call on a batch. Each member must fare as the same matrix does alone. */
#include <math.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/indefinite.h"
#include "support/factor/members.h"
#include "support/factor/system.h"
#include "support/harness.h"
#include "support/runtime/ledger.h"
#include "support/scratch.h"

#define AUTO FLAG_METHOD_AUTO

typedef struct way {
    FLAG_Method method;
    FLAG_Refinement refinement;
    bool is_mixed;
} way;

static FLAG_Error solve(way how, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, FLAG_Report *report)
{
    return how.is_mixed ? FLAG_Solve_mixed(how.method, A, B, X, report)
                        : FLAG_Solve(how.method, how.refinement, A, B, X, report);
}

static FLAG_Obj member(FLAG_Obj A, FLAG_Dim k)
{
    return FLAG_Obj_is_batch(A) ? FLAG_Obj_member(A, k) : A;
}

static bool is_solved(FLAG_Error code)
{
    return code == FLAG_SUCCESS || code == FLAG_WARNING_ILL_CONDITIONED;
}

typedef struct fate {
    FLAG_Error code;
    FLAG_Dim column;
    FLAG_Report report;
    dense X; /* which a failure leaves as it was */
} fate;

static fate *solve_each_alone(way how, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X)
{
    fate *of = scratch_memory(sizeof *of * (size_t)FLAG_Obj_member_count(X));
    for (FLAG_Dim k = 0; k < FLAG_Obj_member_count(X); k++) {
        const FLAG_Obj Y = duplicate(member(X, k));
        of[k].code = solve(how, member(A, k), member(B, k), Y, &of[k].report);
        of[k].column = FLAG_Status_index();
        FLAG_Status_clear();
        of[k].X = contents(Y);
    }
    return of;
}

/* QR leaves out an rcond that decides nothing. */
static void assert_reports_agree(const FLAG_Report *report, const fate *alone)
{
    assert_int_equal(FLAG_Report_method(report), FLAG_Report_method(&alone->report));
    static const FLAG_Figure counts[] = {FLAG_FIGURE_RANK, FLAG_FIGURE_POSITIVE,
                                         FLAG_FIGURE_NEGATIVE, FLAG_FIGURE_ZERO};
    for (size_t k = 0; k < COUNT(counts); k++)
        assert_that(agree(FLAG_Report_figure(report, counts[k]),
                          FLAG_Report_figure(&alone->report, counts[k]), 0));
    const double rcond = FLAG_Report_figure(report, FLAG_FIGURE_RCOND);
    const double expected = FLAG_Report_figure(&alone->report, FLAG_FIGURE_RCOND);
    const bool is_optional =
        FLAG_Report_method(report) == FLAG_METHOD_QR && alone->code == FLAG_SUCCESS && expected > 0;
    if (!agree(rcond, expected, 0.01) && !(is_optional && isnan(rcond)))
        fail_case("rcond is %g, but %g alone", rcond, expected);
}

/* QR's error grows with the condition, which the other methods' does not for these members. */
static void assert_solutions_agree(FLAG_Datatype type, dense X, const fate *alone)
{
    const bool by_qr = FLAG_Report_method(&alone->report) == FLAG_METHOD_QR;
    const double rcond = FLAG_Report_figure(&alone->report, FLAG_FIGURE_RCOND);
    const double part = THRESHOLD * epsilon(type) / (by_qr && rcond > 0 ? fmin(rcond, 0.01) : 0.01);
    FOR_EACH_ENTRY (i, j, X) {
        const double complex x = at(X, i, j)->value, expected = at(alone->X, i, j)->value;
        const double size = max_norm(window(alone->X, 0, j, X.m, 1));
        assert_that(isnan(cabs(expected)) ? isnan(cabs(x)) : cabs(x - expected) <= part * size);
    }
}

static void check_batch(way how, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, bool with_reports)
{
    const FLAG_Dim count = FLAG_Obj_member_count(X);
    const fate *alone = solve_each_alone(how, A, B, X);
    FLAG_Dim gravest = -1;
    for (FLAG_Dim k = count - 1; k >= 0; k--)
        if (!is_solved(alone[k].code) ||
            (alone[k].code != FLAG_SUCCESS && (gravest < 0 || is_solved(alone[gravest].code))))
            gravest = k;

    FLAG_Report *reports = scratch_memory(sizeof *reports * (size_t)count);
    const FLAG_Error outcome = with_reports
                                   ? FLAG_Batch_solve(how.method, how.refinement, A, B, X, reports)
                                   : solve(how, A, B, X, NULL);
    assert_int_equal(outcome, gravest < 0 ? FLAG_SUCCESS : alone[gravest].code);
    assert_int_equal(FLAG_Status_member(), gravest);
    assert_int_equal(FLAG_Status_index(), gravest < 0 ? 0 : alone[gravest].column);
    assert_int_equal(FLAG_Status_clear(), outcome);

    FLAG_Error *codes = scratch_memory(sizeof *codes * (size_t)count);
    FLAG_Dim *columns = scratch_memory(sizeof *columns * (size_t)count);
    assert_success(FLAG_Batch_status(FLAG_Obj_is_batch(A) ? A : X, codes, columns));
    for (FLAG_Dim k = 0; k < count; k++) {
        if (codes[k] != alone[k].code || columns[k] != alone[k].column)
            fail_case("member %ld has the status %d at %ld, but %d at %ld alone", k, codes[k],
                      columns[k], alone[k].code, alone[k].column);
        assert_solutions_agree(FLAG_Obj_datatype(X), contents(member(X, k)), &alone[k]);
        if (with_reports)
            assert_reports_agree(&reports[k], &alone[k]);
    }
    scratch_release();
}

static FLAG_Obj random_sides(FLAG_Datatype type, FLAG_Dim n, FLAG_Dim sides, FLAG_Dim count)
{
    const FLAG_Obj B = batch_in(any_layout(), type, n, sides, count);
    assert_success(FLAG_Random_matrix(B));
    return B;
}

/* One member of each kind, and two more whose right-hand sides are zero or hold a NaN. */
static void check_every_kind(way how, FLAG_Datatype type, FLAG_Dim n)
{
    enum { MEMBERS = MEMBER_KINDS + 2 };
    describe_case("method %d, %s, order %ld", how.method, type_name(type), n);
    const FLAG_Dim sides = chance_between(1, 3), shift = chance_between(0, MEMBER_KINDS - 1);
    const FLAG_Obj A = batch_in(any_layout(), type, n, n, MEMBERS),
                   B = random_sides(type, n, sides, MEMBERS);
    for (FLAG_Dim k = 0; k < MEMBERS; k++)
        set_member(
            A, k,
            member_of_kind(k < MEMBER_KINDS ? (k + shift) % MEMBER_KINDS : DEFINITE, type, n));
    set_member(B, MEMBERS - 2, filled(n, sides, 0));
    set_member(B, MEMBERS - 1, filled(n, sides, NAN));
    check_batch(how, A, B, chance_coin() ? B : random_sides(type, n, sides, MEMBERS),
                !how.is_mixed && chance_between(0, 3) > 0);
}

TEST(members_of_every_kind_fare_as_they_do_alone)
{
    static const FLAG_Dim orders[] = {2, 5, 20, 70};
    for (FLAG_Method method = AUTO; method <= FLAG_METHOD_QR; method++)
        FOR_EACH_TYPE (type)
            for (size_t k = 0; k < COUNT(orders); k++)
                if (orders[k] < 70 || on_gpu() || (int)type % 4 == (int)method % 4)
                    check_every_kind((way){method, FLAG_NO_REFINE + chance_coin(), false}, type,
                                     orders[k]);
}

TEST(so_they_do_by_ldl)
{
    static const FLAG_Dim orders[] = {2, 5, 20, 70};
    FOR_EACH_TYPE (type)
        for (size_t k = 0; k < COUNT(orders) - !on_gpu(); k++)
            check_every_kind((way){FLAG_METHOD_LDL, FLAG_NO_REFINE + chance_coin(), false}, type,
                             orders[k]);
}

TEST(ldl_takes_hermitian_and_symmetric_members_in_any_mix)
{
    enum { N = 19, MEMBERS = 3 };
    const way how = {FLAG_METHOD_LDL, FLAG_NO_REFINE, false};
    for (int mix = 0; mix < 1 << MEMBERS; mix++) {
        const FLAG_Datatype type = FLAG_COMPLEX + chance_coin();
        describe_case("mix %d, %s", mix, type_name(type));
        const FLAG_Obj A = batch_in(any_layout(), type, N, N, MEMBERS);
        for (int k = 0; k < MEMBERS; k++)
            set_member(A, k, indefinite(FLAG_NO_CONJUGATE + (mix >> k & 1), N));
        const FLAG_Obj B = random_sides(type, N, 2, MEMBERS);
        assert_success(FLAG_Solve(how.method, how.refinement, A, B, B, NULL));
        check_batch(how, mix % 3 == 0 ? member(A, 0) : A, B, B, true);
    }
}

TEST(so_they_do_in_mixed_precision)
{
    for (FLAG_Method method = AUTO; method <= FLAG_METHOD_LU; method++)
        FOR_EACH_DOUBLE_TYPE (type)
            check_every_kind((way){method, FLAG_REFINE, true}, type, 20);
}

TEST(one_matrix_or_one_right_hand_side_serves_all_members)
{
    enum { N = 18, MEMBERS = 4 };
    for (member_kind kind = 0; kind < MEMBER_KINDS; kind++) {
        const FLAG_Datatype type = any_type();
        const way how = {AUTO + chance_between(0, 3), FLAG_NO_REFINE, false};
        describe_case("kind %d, method %d, %s", kind, how.method, type_name(type));
        const FLAG_Obj B = random_sides(type, N, 2, MEMBERS);
        set_member(B, 2, filled(N, 2, NAN));
        check_batch(how, place(type, any_layout(), member_of_kind(kind, type, N))->view, B, B,
                    true);

        const FLAG_Obj A = batch_in(any_layout(), type, N, N, MEMBERS);
        for (FLAG_Dim k = 0; k < MEMBERS; k++)
            set_member(A, k, member_of_kind(k == 1 ? kind : DEFINITE, type, N));
        check_batch(how, A, place(type, any_layout(), random_dense(N, 1))->view,
                    random_sides(type, N, 1, MEMBERS), false);
    }
}

TEST(so_does_a_batch_whose_stride_is_zero)
{
    double matrix[] = {4, 2, 2, 5}, side[] = {8, 12};
    const FLAG_Obj A = scratch_attached_batch(FLAG_DOUBLE, 2, 2, 3, matrix, 1, 2, 0);
    const FLAG_Obj B = scratch_attached_batch(FLAG_DOUBLE, 2, 1, 3, side, 1, 2, 0);
    const FLAG_Obj X = scratch_batch(FLAG_DOUBLE, 2, 1, 3);
    for (FLAG_Method method = AUTO; method <= FLAG_METHOD_BAND; method++) {
        assert_success(FLAG_Set(FLAG_ZERO, X));
        assert_success(FLAG_Solve(method, FLAG_REFINE, A, B, X, NULL));
        assert_that(distance(contents(member(X, 2)), MATRIX(2, 1, 1, 2)) < 1e-14);
    }
    assert_error(FLAG_Solve(AUTO, FLAG_REFINE, A, X, B, NULL), FLAG_ERROR_ARGUMENT, "stride is 0");

    matrix[3] = 1;
    FLAG_Error codes[3];
    assert_error(FLAG_Solve(AUTO, FLAG_REFINE, A, B, X, NULL), FLAG_ERROR_SINGULAR, "member 0");
    assert_success(FLAG_Batch_status(X, codes, NULL));
    assert_int_equal(codes[2], FLAG_ERROR_SINGULAR);
}

TEST(bands_fare_as_they_do_alone)
{
    enum { N = 19 };
    for (FLAG_Method method = AUTO; method <= FLAG_METHOD_BAND; method++) {
        const FLAG_Datatype type = any_type();
        describe_case("method %d, %s", method, type_name(type));
        const FLAG_Obj A = scratch_batch(type, N, N, MEMBER_KINDS);
        for (member_kind kind = 0; kind < MEMBER_KINDS; kind++)
            set_member(A, kind, member_of_kind(kind == GENERAL ? DEFINITE : kind, type, N));
        const FLAG_Obj B = random_sides(type, N, 2, MEMBER_KINDS);
        check_batch((way){method, FLAG_NO_REFINE, false}, FLAG_Obj_as_band(A, 3, 3), B, B, true);
    }
}

TEST(members_that_are_not_square_get_least_squares)
{
    FOR_EACH_TYPE (type) {
        const FLAG_Dim m = chance_coin() ? 3 : 9, n = 12 - m;
        const FLAG_Obj A = random_sides(type, m, n, 4), B = random_sides(type, m, 2, 4);
        set_member(A, 1, filled(m, n, 1));
        set_member(A, 2, filled(m, n, NAN));
        check_batch((way){AUTO, FLAG_NO_REFINE, false}, A, B, random_sides(type, n, 2, 4), true);
    }
}

static FLAG_Obj definite_members(FLAG_Dim n, FLAG_Dim count)
{
    const FLAG_Obj A = scratch_batch(FLAG_DOUBLE, n, n, count);
    assert_success(FLAG_Random_spd_matrix(FLAG_LOWER_TRIANGULAR, A));
    assert_success(FLAG_Symmetrize(FLAG_LOWER_TRIANGULAR, A));
    return A;
}

/* On the host the members fill several chunks. */
TEST(the_one_report_is_that_of_the_worst_member)
{
    enum { N = 20, MEMBERS = 200 };
    const FLAG_Obj A = definite_members(N, MEMBERS), B = scratch_batch(FLAG_DOUBLE, N, 1, MEMBERS);
    const FLAG_Obj X = scratch_batch(FLAG_DOUBLE, N, 1, MEMBERS);
    FLAG_Report report;
    assert_success(FLAG_Random_matrix(B));
    const dense D = identity(N, N);
    at(D, 3, 3)->value = -0x1p-20;
    set_member(A, 130, D);
    assert_success(FLAG_Solve(AUTO, FLAG_NO_REFINE, A, B, X, &report));
    assert_that(FLAG_Report_method(&report) == FLAG_METHOD_LU);
    assert_that(FLAG_Report_figure(&report, FLAG_FIGURE_RCOND) == 0x1p-20);

    at(D, 3, 3)->value = 0x1p-60;
    set_member(A, 140, D);
    assert_error(FLAG_Solve(AUTO, FLAG_NO_REFINE, A, B, X, &report), FLAG_WARNING_ILL_CONDITIONED,
                 "FLAG_Solve: ", "in member 140");
    assert_that(FLAG_Report_figure(&report, FLAG_FIGURE_RCOND) == 0x1p-60);

    at(D, 3, 3)->value = 0;
    set_member(A, 190, D);
    assert_error(FLAG_Solve_mixed(AUTO, A, B, X, &report), FLAG_ERROR_SINGULAR,
                 "at column 4 in member 190");
    assert_that(FLAG_Report_figure(&report, FLAG_FIGURE_FELL_BACK) == 1);

    assert_success(FLAG_Set_to_identity(A));
    check_batch((way){AUTO, FLAG_REFINE, false}, A, B, X, false);
}

/* Not even if many are singular. On the host each chunk holds hundreds of members. */
TEST(no_member_has_a_transfer_of_its_own)
{
    enum { N = 3, MEMBERS = 3000 };
    const FLAG_Obj A = definite_members(N, MEMBERS), B = scratch_batch(FLAG_DOUBLE, N, 1, MEMBERS);
    assert_success(FLAG_Random_matrix(B));
    assert_success(FLAG_Solve(AUTO, FLAG_NO_REFINE, A, B, B, NULL));
    assert_that(FLAG_Get_count(FLAG_COUNT_BYTES_DOWN) < 200);

    assert_success(FLAG_Set(FLAG_ONE, FLAG_Obj_members(A, MEMBERS / 2, MEMBERS / 2)));
    assert_error(FLAG_Solve(AUTO, FLAG_NO_REFINE, A, B, B, NULL), FLAG_ERROR_SINGULAR,
                 "member 1500");
    assert_that(FLAG_Get_count(FLAG_COUNT_DOWNLOADS) < 100);
}

TEST(empty_batches_and_members_succeed)
{
    static const FLAG_Dim shapes[][3] = {{0, 1, 2}, {2, 0, 2}, {2, 1, 0}};
    for (size_t k = 0; k < COUNT(shapes); k++) {
        const FLAG_Dim n = shapes[k][0], count = shapes[k][2];
        const FLAG_Obj B = scratch_batch(FLAG_DOUBLE, n, shapes[k][1], count);
        check_batch((way){AUTO, FLAG_REFINE, false}, definite_members(n, count), B, B, true);
    }
}

TEST(bad_operands_are_refused)
{
    const FLAG_Obj A = definite_members(2, 3), B = scratch_batch(FLAG_DOUBLE, 2, 1, 4);
    const FLAG_Obj first = FLAG_Obj_members(B, 0, 3), last = FLAG_Obj_members(B, 1, 3);
    assert_error(FLAG_Solve(AUTO, FLAG_REFINE, A, B, B, NULL), FLAG_ERROR_SHAPE, "A has 3 members");
    assert_error(FLAG_Solve(AUTO, FLAG_REFINE, A, first, FLAG_Obj_member(B, 3), NULL),
                 FLAG_ERROR_SHAPE, "each result");
    assert_error(FLAG_Batch_solve(AUTO, FLAG_REFINE, A, first, last, NULL), FLAG_ERROR_ARGUMENT,
                 "FLAG_Batch_solve", "X overlaps B");
}

TEST(each_allocation_fails_in_turn_and_nothing_leaks)
{
    for (long doomed = 0;; doomed++) {
        describe_case("allocation %ld fails", doomed);
        const FLAG_Obj A = definite_members(3, 3), B = scratch_batch(FLAG_DOUBLE, 3, 1, 3);
        assert_success(FLAG_Set(FLAG_ONE, B));
        set_member(A, 0, member_of_kind(NEAR_UNDERFLOW, FLAG_DOUBLE, 3));
        set_member(A, 1, member_of_kind(WITH_ZERO_COLUMN, FLAG_DOUBLE, 3));
        ledger_open(doomed);
        const FLAG_Error outcome = FLAG_Solve(AUTO, FLAG_REFINE, A, B, B, NULL);
        const bool has_coped = ledger_close().requests <= doomed;
        assert_error(outcome, has_coped ? FLAG_ERROR_SINGULAR : FLAG_ERROR_MEMORY, "FLAG_");
        scratch_release();
        if (has_coped)
            break;
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(members_of_every_kind_fare_as_they_do_alone),
        library_test(so_they_do_by_ldl),
        library_test(ldl_takes_hermitian_and_symmetric_members_in_any_mix),
        library_test(so_they_do_in_mixed_precision),
        library_test(one_matrix_or_one_right_hand_side_serves_all_members),
        library_test(so_does_a_batch_whose_stride_is_zero),
        library_test(bands_fare_as_they_do_alone),
        library_test(members_that_are_not_square_get_least_squares),
        library_test(the_one_report_is_that_of_the_worst_member),
        library_test(no_member_has_a_transfer_of_its_own),
        library_test(empty_batches_and_members_succeed),
        library_test(bad_operands_are_refused),
        library_test(each_allocation_fails_in_turn_and_nothing_leaks),
    };
    return RUN_TESTS(tests, argc, argv);
}
