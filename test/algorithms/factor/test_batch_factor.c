/* Factorizations and solves of batches, and the status of each member. */
#include <math.h>
#include <string.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/cholesky.h"
#include "support/factor/lu.h"
#include "support/factor/members.h"
#include "support/factor/qr.h"
#include "support/harness.h"
#include "support/scratch.h"

static void try_batched_chol(int which, FLAG_Datatype type, FLAG_Dim n, FLAG_Dim nb)
{
    const FLAG_Uplo uplo = any_uplo();
    place_in_any_batches();
    try_chol(which, type, uplo, backend_layout(), n, nb);
}

static void try_batched_lu(const lu_method *how, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                           FLAG_Dim nb)
{
    place_in_any_batches();
    try_lu(how, type, backend_layout(), m, n, nb);
}

static void try_batched_qr(const qr_method *how, FLAG_Datatype type, dense value, FLAG_Dim nb)
{
    place_in_any_batches();
    const operand *A = place(type, backend_layout(), value);
    const operand *t = place_taus(type, backend_layout(), A->value);
    assert_success(factor_qr(how, A->view, t->view, nb));
    check_qr(A, t);
    scratch_release();
}

TEST(every_variant_runs_on_a_batch)
{
    FOR_EACH_TYPE (type) {
        FOR_EACH_STRATEGY (strategy) {
            const FLAG_Dim m = chance_between(1, 24), n = chance_between(1, 24);
            const FLAG_Dim nb = chance_between(2, 17);
            assert_success(FLAG_Set_strategy(strategy));
            for (int which = 0; which < METHOD_COUNT; which++)
                try_batched_chol(which, type, n, nb);
            FOR_EACH_LU (how)
                try_batched_lu(how, type, m, n, nb);
            FOR_EACH_QR (how)
                try_batched_qr(how, type, random_dense(m, n), nb);
        }
    }
}

/* Around the bounds of each kernel. The host has no such bounds, and takes one type. */
TEST(members_of_every_size_are_factored)
{
    static const FLAG_Dim shapes[][2] = {
        {1, 1},    {2, 2},    {4, 4},    {6, 6},     {7, 7},    {8, 8},    {9, 9},     {16, 16},
        {17, 17},  {31, 31},  {32, 32},  {33, 33},   {64, 64},  {65, 65},  {128, 128}, {129, 129},
        {3, 11},   {11, 3},   {1, 40},   {40, 1},    {32, 8},   {33, 9},   {7, 140},   {70, 150},
        {256, 64}, {384, 33}, {385, 17}, {1024, 16}, {1025, 3}, {3, 1025}, {2048, 13}, {2049, 2}};
    for (size_t s = 0; s < COUNT(shapes); s++) {
        const FLAG_Dim m = shapes[s][0], n = shapes[s][1];
        FOR_EACH_TYPE (type) {
            if (!on_gpu() && type != FLAG_FLOAT + s % 4)
                continue;
            if (m == n)
                try_batched_chol(CHOL, type, n, 0);
            try_batched_lu(lu_named("piv"), type, m, n, 0);
            try_batched_lu(lu_named("nopiv"), type, m, n, 0);
            try_batched_qr(qr_named("QR"), type, random_dense(m, n), 0);
        }
    }
}

/* On a GPU: a thread, a part of a warp, a warp and several warps to a member. */
static const FLAG_Dim heights[] = {4, 12, 40, 200};

/* Such a power of two, times a small number, is still finite. */
static int top_exponent(FLAG_Datatype type)
{
    return is_single(type) ? 124 : 1020;
}

TEST(columns_may_have_any_scale)
{
    static const double parts[] = {0.66, -0.66, -0.85, 0.96, -0.3, 0.4, 0};
    FOR_EACH_TYPE (type) {
        for (size_t h = 0; h < 2 * COUNT(heights); h++) {
            const dense A = random_dense(heights[h / 2], h % 2 == 0 ? 4 : 11);
            FOR_EACH_ENTRY (i, j, A)
                at(A, i, j)->value *=
                    j == 7 ? 0 : ldexp(1, (int)(parts[j % COUNT(parts)] * top_exponent(type)));
            try_batched_qr(qr_named("QR"), type, A, 0);
        }
    }
}

TEST(pivots_may_have_any_scale)
{
    FOR_EACH_TYPE (type) {
        for (size_t h = 0; h < 2 * COUNT(heights); h++) {
            const int top = top_exponent(type);
            const double unit = ldexp(1, h % 2 == 0 ? top : -top - 20);
            const dense A = filled(heights[h / 2], 2, 0), factors = copy_of(A);
            at(A, 0, 0)->value = unit;
            at(A, 0, 1)->value = 3 * unit;
            at(A, 1, 0)->value = at(A, 1, 1)->value = 2 * unit;
            at(factors, 0, 0)->value = at(factors, 0, 1)->value = at(factors, 1, 1)->value =
                2 * unit;
            at(factors, 1, 0)->value = 0.5;
            place_in_any_batches();
            operand *F = place(type, any_layout(), A);
            operand *p = place(FLAG_INT, any_layout(), filled(2, 1, -1));
            expect(F, factors);
            expect(p, MATRIX(2, 1, 1, 0));
            assert_success(FLAG_LU_piv(F->view, p->view));
            check_operands();
            scratch_release();
        }
    }
}

/* In the first column the last bit decides. The exchange then takes row 0 behind its equal. */
TEST(of_equal_candidates_the_first_is_the_pivot)
{
    FOR_EACH_TYPE (type) {
        for (size_t h = 0; h < COUNT(heights); h++) {
            const FLAG_Dim m = heights[h], middle = m / 2;
            const dense A = filled(m, 2, 0);
            at(A, 1, 0)->value = 1;
            at(A, middle, 0)->value = at(A, m - 1, 0)->value = 1 + 2 * epsilon(type);
            at(A, 0, 1)->value = at(A, middle - 1, 1)->value = 2;
            place_in_any_batches();
            const operand *F = place(type, any_layout(), A);
            const operand *p = place(FLAG_INT, any_layout(), filled(2, 1, -1));
            assert_success(FLAG_LU_piv(F->view, p->view));
            assert_close("the pivots", FLAG_INT, fetch(p), MATRIX(2, 1, middle, middle - 2));
            scratch_release();
        }
    }
}

/* ---- Solves ---- */

typedef enum way { BY_CHOL, BY_LU, BY_QR, WAYS } way;

/* The factors are a batch, or one matrix for all right-hand sides. */
static void try_solve(way how, FLAG_Datatype type, FLAG_Dim n, bool shares_factors)
{
    const FLAG_Uplo uplo = any_uplo();
    const FLAG_Dim subject = chance_between(0, 2), sides = chance_coin() ? 1 : chance_between(2, 9);
    const FLAG_Trans trans =
        how == BY_LU ? FLAG_NO_TRANSPOSE + chance_between(0, 3) : FLAG_NO_TRANSPOSE;
    describe_case("way %d, %s, order %ld, %ld sides", how, type_name(type), n, sides);
    place_in_batches(shares_factors ? 0 : 3, shares_factors ? 0 : subject);
    const operand *A =
        place(type, any_layout(), how == BY_CHOL ? positive_definite(uplo, n) : random_dense(n, n));
    const FLAG_Obj v = place(how == BY_LU ? FLAG_INT : type, any_layout(), filled(n, 1, 0))->view;
    place_in_batches(3, subject);
    const operand *B = place(type, any_layout(), random_dense(n, sides));
    const operand *X = chance_coin() ? B : place(type, any_layout(), filled(n, sides, 0));

    if (how == BY_CHOL) {
        assert_success(FLAG_Chol(uplo, A->view));
        assert_success(FLAG_Chol_solve(uplo, A->view, B->view, X->view));
    } else if (how == BY_LU) {
        assert_success(FLAG_LU_piv(A->view, v));
        assert_success(FLAG_LU_piv_solvet(trans, A->view, v, B->view, X->view));
    } else {
        assert_success(FLAG_QR(A->view, v));
        assert_success(FLAG_QR_solve(A->view, v, B->view, X->view));
    }
    check_solution(type, how == BY_CHOL ? hermitian(uplo, A->value) : op(trans, A->value), fetch(X),
                   B->value);
    scratch_release();
}

TEST(each_factorization_solves)
{
    static const FLAG_Dim orders[] = {1, 5, 32, 33, 70};
    FOR_EACH_TYPE (type)
        for (way how = 0; how < WAYS; how++)
            for (size_t k = 0; k < COUNT(orders); k++)
                try_solve(how, type, orders[k], chance_between(0, 3) == 0);
}

TEST(q_acts_from_either_side)
{
    FOR_EACH_TYPE (type) {
        FOR_EACH_TRANS (trans) {
            const FLAG_Dim m = chance_between(1, 100), n = chance_between(1, 12);
            const FLAG_Dim sides = chance_coin() ? 2 : 150;
            const bool right = chance_coin();
            const FLAG_Trans flip = right ? FLAG_TRANSPOSE : FLAG_NO_TRANSPOSE;
            place_in_any_batches();
            const operand *A = place(type, any_layout(), random_dense(m, n));
            const operand *t = place_taus(type, any_layout(), A->value);
            const operand *B = place(type, any_layout(), op(flip, random_dense(m, sides)));
            assert_success(FLAG_QR(A->view, t->view));
            assert_success(
                FLAG_QR_apply_Q(right ? FLAG_RIGHT : FLAG_LEFT, trans, A->view, t->view, B->view));
            const dense Q = op(trans, times_q(fetch(A), fetch(t), identity(m, m)));
            const dense expected = right ? product(B->value, Q) : product(Q, B->value);
            assert_columns_close("B", type, op(flip, fetch(B)), op(flip, expected),
                                 op(flip, B->value));
            scratch_release();
        }
    }
}

/* More members than a grid has in its second dimension, times eight. */
TEST(half_a_million_systems_are_solved)
{
    enum { MEMBERS = 524289 };
    const FLAG_Obj A = scratch_batch(FLAG_DOUBLE, 2, 2, MEMBERS);
    const FLAG_Obj x = scratch_batch(FLAG_DOUBLE, 2, 1, MEMBERS);
    const FLAG_Obj p = scratch_batch(FLAG_INT, 2, 1, MEMBERS);
    const FLAG_Obj b = place(FLAG_DOUBLE, ALIGNED_COLUMNS, MATRIX(2, 1, 3, 4))->view;
    assert_success(
        FLAG_Copy(place(FLAG_DOUBLE, ALIGNED_COLUMNS, MATRIX(2, 2, 2, 1, 1, 3))->view, A));
    assert_success(FLAG_LU_piv(A, p));
    assert_success(FLAG_LU_piv_solve(A, p, b, x));
    double *values = scratch_memory(2 * sizeof *values * MEMBERS);
    assert_success(FLAG_get_from_Obj(&x, values));
    for (int e = 0; e < 2 * MEMBERS; e++)
        assert_that(values[e] == 1);
}

/* ---- Failures ---- */

enum { MOST_MEMBERS = 4 };

static void assert_statuses(FLAG_Obj A, FLAG_Error code, const FLAG_Dim columns[MOST_MEMBERS])
{
    FLAG_Error codes[MOST_MEMBERS];
    FLAG_Dim indices[MOST_MEMBERS];
    assert_success(FLAG_Batch_status(A, codes, indices));
    for (FLAG_Dim k = 0; k < FLAG_Obj_member_count(A); k++) {
        assert_int_equal(indices[k], columns[k]);
        assert_int_equal(codes[k], columns[k] > 0 ? code : FLAG_SUCCESS);
    }
}
#define ASSERT_STATUSES(A, code, ...)                                                              \
    assert_statuses(A, code, (FLAG_Dim[MOST_MEMBERS]){__VA_ARGS__})

static FLAG_Obj identities(FLAG_Datatype type, FLAG_Dim n, FLAG_Dim count)
{
    const FLAG_Obj A = scratch_batch(type, n, n, count);
    assert_success(FLAG_Set_to_identity(A));
    return A;
}

static void spoil(FLAG_Obj A, FLAG_Dim member, FLAG_Dim column, double pivot)
{
    const FLAG_Obj place = FLAG_Obj_view(A, column - 1, column - 1, 1, 1);
    assert_success(FLAG_Set(FLAG_Scalar(pivot), FLAG_Obj_member(place, member)));
}

static void check_middle_failure(FLAG_Error returned, FLAG_Error code, FLAG_Obj A)
{
    assert_int_equal(FLAG_Status_member(), 1);
    assert_int_equal(FLAG_Status_index(), 2);
    assert_error(returned, code, "at column 2 in member 1");
    assert_int_equal(FLAG_Status_member(), -1);
    ASSERT_STATUSES(A, code, 0, 2, 0);
    for (FLAG_Dim k = 0; k <= 2; k += 2)
        assert_close("a neighbour", FLAG_Obj_datatype(A), contents(FLAG_Obj_member(A, k)),
                     MATRIX(2, 2, 1, 0, 0, 1));
    scratch_release();
}

static FLAG_Obj with_ones_between(FLAG_Datatype type)
{
    const FLAG_Obj A = identities(type, 2, 3);
    assert_success(FLAG_Set(FLAG_ONE, FLAG_Obj_member(A, 1)));
    return A;
}

TEST(a_failure_stays_with_its_member)
{
    FOR_EACH_TYPE (type) {
        for (int which = 0; which < METHOD_COUNT; which++) {
            const FLAG_Obj A = with_ones_between(type);
            check_middle_failure(factor(which, any_uplo(), A, 1), FLAG_ERROR_NOT_POSITIVE_DEFINITE,
                                 A);
        }
        FOR_EACH_LU (how) {
            const FLAG_Obj A = with_ones_between(type), p = scratch_batch(FLAG_INT, 2, 1, 3);
            check_middle_failure(factor_lu(how, A, p, 1), FLAG_ERROR_SINGULAR, A);
        }
    }
}

/* The bytes of all members, once factored. */
static const char *factors_of(way how, FLAG_Obj A, size_t bytes)
{
    const FLAG_Obj v = scratch_batch(how == BY_LU ? FLAG_INT : FLAG_Obj_datatype(A),
                                     FLAG_Obj_length(A), 1, FLAG_Obj_member_count(A));
    if (how == BY_CHOL)
        FLAG_Chol(FLAG_LOWER_TRIANGULAR, A);
    else
        (how == BY_LU ? FLAG_LU_piv : FLAG_QR)(A, v);
    FLAG_Status_clear();
    char *factors = scratch_memory(bytes);
    assert_success(FLAG_get_from_Obj(&A, factors));
    return factors;
}

/* On a GPU the members share warps, whose careful paths the odd ones bring on. */
TEST(odd_members_change_no_bit_of_their_neighbours)
{
    static const FLAG_Dim orders[] = {3, 7, 12, 24};
    for (way how = 0; how < WAYS; how++) {
        for (size_t s = 0; s < COUNT(orders); s++) {
            const FLAG_Datatype type = any_type();
            const FLAG_Dim n = orders[s],
                           count = on_gpu() ? 2 * MEMBER_KINDS * 7 + 1 : 2 * MEMBER_KINDS;
            const size_t size = (size_t)(n * n) * type_size(type), bytes = size * (size_t)count;
            describe_case("way %d, %s, order %ld", how, type_name(type), n);
            const FLAG_Obj A = batch_in(any_layout(), type, n, n, count);
            const dense plain = member_of_kind(how == BY_CHOL ? DEFINITE : GENERAL, type, n);
            for (FLAG_Dim k = 0; k < count; k++)
                set_member(A, k, plain);
            const char *among_plain = factors_of(how, A, bytes);
            for (FLAG_Dim k = 0; k < count; k++)
                set_member(A, k,
                           k % 2 == 0 ? plain : member_of_kind(k / 2 % MEMBER_KINDS, type, n));
            const char *among_odd = factors_of(how, A, bytes);
            for (size_t place = 0; place < bytes; place += 2 * size)
                assert_that(memcmp(among_plain + place, among_odd + place, size) == 0);
            scratch_release();
        }
    }
}

/* The orders reach the recursion, and the kernels for one matrix. */
TEST(each_member_keeps_its_first_column_and_the_call_its_first_member)
{
    static const FLAG_Dim orders[] = {4, 20, 150, 1030};
    for (size_t s = 0; s < COUNT(orders) - !on_gpu(); s++) {
        const FLAG_Dim n = orders[s];
        const FLAG_Obj p = scratch_batch(FLAG_INT, n, 1, 4);
        for (int lu = 0; lu <= 1; lu++) {
            const FLAG_Obj A = identities(any_type(), n, 4);
            const FLAG_Error code = lu ? FLAG_ERROR_SINGULAR : FLAG_ERROR_NOT_POSITIVE_DEFINITE;
            spoil(A, 1, n, NAN);
            spoil(A, 3, 3, 0);
            spoil(A, 3, n - 1, 0);
            assert_int_equal(lu ? FLAG_LU_piv(A, p) : FLAG_Chol(any_uplo(), A), code);
            assert_int_equal(FLAG_Status_member(), 1);
            assert_failure(code, code, n);
            ASSERT_STATUSES(A, code, 0, n, 0, 3);
            ASSERT_STATUSES(FLAG_Obj_members(A, 2, 2), code, 0, 3);
        }
    }
}

TEST(an_algorithm_starts_a_new_status_and_a_variant_does_not)
{
    const FLAG_Error code = FLAG_ERROR_NOT_POSITIVE_DEFINITE;
    const FLAG_Obj A = identities(FLAG_DOUBLE, 3, 3);
    assert_success(FLAG_Set(FLAG_ONE, A));
    assert_failure(FLAG_Chol(FLAG_LOWER_TRIANGULAR, A), code, 2);

    assert_success(FLAG_Set_to_identity(A));
    assert_success(FLAG_Chol(FLAG_LOWER_TRIANGULAR, FLAG_Obj_members(A, 1, 1)));
    assert_success(FLAG_Chol_blk_var3(A, 2));
    ASSERT_STATUSES(A, code, 2, 0, 2);

    spoil(A, 2, 3, -1);
    assert_failure(FLAG_Chol_blk_var3(A, 2), code, 3);
    ASSERT_STATUSES(A, code, 2, 0, 2);
    assert_success(FLAG_Batch_status_clear(FLAG_Obj_members(A, 0, 2)));
    ASSERT_STATUSES(A, code, 0, 0, 2);
}

TEST(a_solve_names_its_singular_members_and_solves_the_others)
{
    const FLAG_Obj A = identities(FLAG_DOUBLE, 3, 3), t = scratch_batch(FLAG_DOUBLE, 3, 1, 3);
    const FLAG_Obj X = scratch_batch(FLAG_DOUBLE, 3, 1, 3);
    const operand *B = place(FLAG_DOUBLE, any_layout(), MATRIX(3, 1, 1, 2, 3));
    spoil(A, 1, 3, 0);
    assert_success(FLAG_Set_async(true));
    assert_success(FLAG_QR(A, t));
    FLAG_QR_solve(A, t, B->view, X);
    assert_error(FLAG_Sync(), FLAG_ERROR_SINGULAR, "at column 3 in member 1");
    ASSERT_STATUSES(A, FLAG_ERROR_SINGULAR, 0, 3, 0);
    assert_close("X", FLAG_DOUBLE, contents(FLAG_Obj_member(X, 2)), B->value);
}

TEST(a_stray_pivot_is_reported_with_its_member)
{
    const FLAG_Obj p = scratch_batch(FLAG_INT, 3, 1, 3);
    assert_success(FLAG_Set(FLAG_ZERO, p));
    assert_success(FLAG_Set(FLAG_TWO, FLAG_Obj_member(p, 2)));
    assert_success(
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, p, identities(FLAG_FLOAT, 3, 3)));
    assert_error(FLAG_Status(), FLAG_ERROR_ARGUMENT, "pivot 2 is out of range in member 2");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_variant_runs_on_a_batch),
        library_test(members_of_every_size_are_factored),
        library_test(columns_may_have_any_scale),
        library_test(pivots_may_have_any_scale),
        library_test(of_equal_candidates_the_first_is_the_pivot),
        library_test(each_factorization_solves),
        library_test(q_acts_from_either_side),
        library_test(half_a_million_systems_are_solved),
        library_test(a_failure_stays_with_its_member),
        library_test(odd_members_change_no_bit_of_their_neighbours),
        library_test(each_member_keeps_its_first_column_and_the_call_its_first_member),
        library_test(an_algorithm_starts_a_new_status_and_a_variant_does_not),
        library_test(a_solve_names_its_singular_members_and_solves_the_others),
        library_test(a_stray_pivot_is_reported_with_its_member),
    };
    return RUN_TESTS(tests, argc, argv);
}
