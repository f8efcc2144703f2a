/* Least squares where the rank or the scales mislead, and on outside data. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/chance.h"
#include "support/element.h"
#include "support/factor/lstsq.h"
#include "support/factor/members.h"
#include "support/factor/qr.h"
#include "support/harness.h"
#include "support/program/files.h"
#include "support/runtime/ledger.h"
#include "support/scratch.h"

#define DEFAULT FLAG_RANK_TOLERANCE

static dense diagonal_of_scales(FLAG_Dim n, int most_exponent)
{
    const dense D = filled(n, n, 0);
    for (FLAG_Dim j = 0; j < n; j++)
        at(D, j, j)->value = ldexp(1, (int)chance_between(-most_exponent, most_exponent));
    return D;
}

/* ---- Scales ---- */

TEST(the_whole_range_is_in_reach)
{
    static const FLAG_Dim shapes[][3] = {{7, 4, 4}, {7, 4, 2}, {4, 7, 4}, {4, 7, 3}, {5, 5, 4}};
    FOR_EACH_TYPE (type) {
        const double scales[][3] = {{0x1p-135, 0x1p-83, 0x1p+110},
                                    {0x1p-1035, 0x1p-665, 0x1p+1005}};
        for (size_t k = 0; k < 3 * COUNT(shapes); k++) {
            const FLAG_Dim *shape = shapes[k / 3], rank = shape[2];
            const double scale = scales[!is_single(type)][k % 3];
            const double least = is_single(type) ? FLT_TRUE_MIN : DBL_TRUE_MIN;
            const double gap = fmax(epsilon(type), least / scale); /* between the numbers of B */
            const dense G = integer_factor(type, shape[0], rank);
            const dense H = integer_factor(type, rank, shape[1]);
            const dense B = product(G, integer_factor(type, rank, 1));
            fit s = pose_fit(type, scaled(scale, product(G, H)), scaled(scale, B));
            describe_case("%s, shape %zu, scale %g", type_name(type), k / 3, scale);
            assert_success(call_lstsq(&s, DEFAULT));
            assert_int_equal(s.rank, rank);
            assert_solutions(fetch(s.X), pseudo_solved(H, pseudo_solved(G, B)), THRESHOLD * gap);
            scratch_release();
        }
    }
}

/* Each column is a multiple of one of G's, and its unknown takes a share of that one's in
   proportion. The error is measured by each column of G, so the huge unknowns of short columns hide
   nothing. */
static void check_multiples(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim rank, int spread)
{
    const dense G = integer_factor(type, m, rank), H = filled(rank, n, 0);
    const dense groups = diagonal_of_scales(rank, spread),
                within = diagonal_of_scales(n, spread / 4);
    const FLAG_Dim shift = chance_between(0, n - 1);
    for (FLAG_Dim j = 0; j < n; j++)
        at(H, j < rank ? j : chance_between(0, rank - 1), (j + shift) % n)->value =
            (double)chance_between(1, 3);
    const dense C = product(groups, product(H, within)), CT = op(FLAG_TRANSPOSE, C);
    const fit s = must_fit(type, product(G, C),
                           sum(product(G, filled(rank, 1, 1)), random_dense(m, 1)), rank);

    const dense y = pseudo_solved(G, s.B->value), X = copy_of(s.X->expected), expected = copy_of(X);
    FOR_EACH_ENTRY (j, group, CT) {
        if (at(CT, j, group)->value != 0) {
            at(X, j, 0)->value *= column_norm(CT, group);
            at(expected, j, 0)->value =
                at(y, group, 0)->value * (at(CT, j, group)->value / column_norm(CT, group));
        }
    }
    /* Scales within 16 of each other count as alike, and the least norm feels the square. */
    assert_solutions(X, expected, THRESHOLD * epsilon(type) * 16 * 16);
    scratch_release();
}

TEST(columns_of_any_scale_keep_the_rank_and_the_least_norm)
{
    for (int k = 0; k < (on_gpu() ? 60 : 400); k++) {
        const FLAG_Datatype type = any_type();
        const FLAG_Dim m = chance_between(1, 14), n = chance_between(1, 14);
        const int spread = k % 2 == 0 ? 24 : is_single(type) ? 40 : 400;
        check_multiples(type, m, n, chance_between(1, m < n ? m : n), spread);
    }
}

/* The last columns are long multiples of the first, and so take nearly all of their unknowns. */
TEST(a_large_graded_matrix_takes_one_copy_on_the_device)
{
    const FLAG_Dim n = on_gpu() ? 2048 : 600, extra = n / 8, rank = n - extra;
    const double multiple = 0x1p20;
    const FLAG_Obj A = random_object(FLAG_DOUBLE, n, n), Y = random_object(FLAG_DOUBLE, n, 1);
    const FLAG_Obj B = scratch_object(FLAG_DOUBLE, n, 1), X = scratch_object(FLAG_DOUBLE, n, 1);
    const FLAG_Obj AR = FLAG_Obj_view(A, 0, rank, n, extra);
    const FLAG_Obj YT = FLAG_Obj_view(Y, 0, 0, extra, 1), YB = FLAG_Obj_view(Y, rank, 0, extra, 1);
    assert_success(FLAG_Copy(FLAG_Obj_view(A, 0, 0, n, extra), AR));
    assert_success(FLAG_Scal(FLAG_Scalar(multiple), AR));
    assert_success(FLAG_Scal(FLAG_Scalar(1 / multiple), YB));
    assert_success(FLAG_Copy(YB, YT));
    assert_success(FLAG_Scal(FLAG_Scalar(1 / multiple), YT));
    assert_success(FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_ONE, A, Y, FLAG_ZERO, B));

    FLAG_Dim found = 0;
    ledger_open(NO_REFUSAL);
    const FLAG_Error error = FLAG_Lstsq(A, B, X, DEFAULT, &found, NULL);
    assert_that(ledger_close().peak_bytes < 2 * sizeof(double) * (size_t)(n * n));
    assert_success(error);
    assert_int_equal(found, rank);
    assert_success(FLAG_Axpy(FLAG_MINUS_ONE, Y, X));
    assert_success(FLAG_Scal(FLAG_Scalar(multiple), FLAG_Obj_view(X, rank, 0, extra, 1)));
    assert_that(norm_by(FLAG_Norm_frob, X) <=
                THRESHOLD * sqrt((double)n) * DBL_EPSILON * norm_by(FLAG_Norm_frob, Y));
}

/* For an A with the column space of G. */
static void check_projection(FLAG_Datatype type, dense A, dense G, double error)
{
    const fit s = must_fit(type, A, sum(product(G, filled(G.n, 1, 1)), random_dense(A.m, 1)), G.n);
    assert_solutions(product(s.A->value, s.X->expected), product(G, pseudo_solved(G, s.B->value)),
                     error);
    scratch_release();
}

TEST(scales_may_differ_by_more_than_the_range)
{
    for (int k = 0; k < 10; k++) {
        const dense G = integer_factor(FLAG_DOUBLE, 2 + k % 4, 2);
        const dense H = MATRIX(2, 3, 0x1p700, 0x3p700, 0x1p-700, 0, 0, 0x1p-700);
        check_projection(FLAG_DOUBLE, product(G, H), G, THRESHOLD * epsilon(FLAG_DOUBLE));
    }
}

/* The third column is the small difference of the first two, and far longer than the last. */
TEST(magnified_errors_of_long_columns_do_not_stand_in_for_a_short_one)
{
    for (int k = 0; k < 10; k++) {
        const dense G = integer_factor(FLAG_DOUBLE, 3 + k % 4, 3);
        const dense H = MATRIX(3, 4, 0x1p112, 0x1p112, 0, 0, 0, 0x1p100, 0x1p90, 0, 0, 0, 0, 1);
        check_projection(FLAG_DOUBLE, product(G, H), G, THRESHOLD * epsilon(FLAG_DOUBLE) * 0x1p12);
    }
}

/* Scaling the rows would hide the first element of b. */
TEST(a_short_row_keeps_its_scale_if_the_columns_explain_it)
{
    const dense G = MATRIX(2, 2, 5, 2, 0, 7), H = MATRIX(2, 3, 0x1p200, 0x3p200, 0, 0, 0, 1);
    check_projection(FLAG_DOUBLE, product(G, H), G, THRESHOLD * epsilon(FLAG_DOUBLE));
}

TEST(rows_of_any_scale_leave_an_underdetermined_system_as_it_is)
{
    for (int k = 0; k < (on_gpu() ? 40 : 400); k++) {
        const FLAG_Datatype type = any_type();
        const FLAG_Dim m = chance_between(2, 9), n = m + chance_between(1, 5);
        const dense A = integer_factor(type, m, n), B = integer_factor(type, m, 2);
        const dense D = diagonal_of_scales(m, is_single(type) ? 80 : 665);
        assert_solutions(must_fit(type, product(D, A), product(D, B), m).X->expected,
                         pseudo_solved(A, B), THRESHOLD * epsilon(type));
        scratch_release();
    }
}

TEST(a_square_system_may_have_both_kinds_of_scale)
{
    const dense A = MATRIX(3, 3, 4, 1, 2, 1, 5, 1, 2, 1, 6), x = MATRIX(3, 1, 1, 2, 3);
    const dense rows = MATRIX(3, 3, 0x1p-200, 0, 0, 0, 1, 0, 0, 0, 0x1p200);
    const dense columns = MATRIX(3, 3, 0x1p90, 0, 0, 0, 0x1p-90, 0, 0, 0, 1);
    const fit s =
        must_fit(FLAG_DOUBLE, product(rows, product(A, columns)), product(rows, product(A, x)), 3);
    assert_solutions(product(columns, s.X->expected), x, THRESHOLD * epsilon(FLAG_DOUBLE));
}

/* ---- Hidden dependence ---- */

/* Its columns shrink to keep their order, but all round to the scale 1. No pivot is small. */
static dense kahan(FLAG_Dim n, double c)
{
    const dense K = filled(n, n, 0);
    FOR_EACH_ENTRY (i, j, K)
        if (i <= j)
            at(K, i, j)->value = pow(1 - c * c, (double)i / 2) * (i == j ? 1 : -c) *
                                 exp2(0.45 - 0.9 * (double)j / (double)n);
    return K;
}

/* With b = A A^H z, the solution A^H z has no part in any direction that is nearly null. */
static void check_hidden(FLAG_Datatype type, dense A, FLAG_Dim rank, double condition)
{
    const dense x = product(adjoint(A), place(type, HOST_COLUMNS, random_dense(A.m, 1))->value);
    assert_solutions(must_fit(type, A, product(A, x), rank).X->expected, x,
                     THRESHOLD * epsilon(type) * condition);
}

TEST(kahans_matrix_loses_the_rank_that_its_pivots_hide)
{
    enum { N = 140 };
    FOR_EACH_TYPE (type) {
        const FLAG_Dim n = is_single(type) ? N / 2 : N;
        const dense K = kahan(n, 0.285), both = filled(2 * n + 5, 2 * n, 0);
        const double condition = 1 / cabs(at(K, n - 1, n - 1)->value);
        check_hidden(type, K, n - 1, condition);
        assign(window(both, 0, 0, n, n), K);
        assign(window(both, n, n, n, n), K);
        check_hidden(type, both, 2 * n - 2, condition);
        scratch_release();
    }
}

static double next_random(void)
{
    double value = 0;
    assert_success(FLAG_Obj_get_scalar(random_object(FLAG_DOUBLE, 1, 1), &value, NULL));
    return value;
}

/* From this order on, and with the panels on the CPU, the first pivots come from a sketch. */
TEST(a_sketch_hides_no_dependence_and_leaves_the_random_numbers_alone)
{
    enum { N = 140, ORDER = 2 * N };
    assert_success(FLAG_Set_strategy(FLAG_STRATEGY_IMP2));
    const dense K = kahan(N, 0.285);
    for (FLAG_Dim m = ORDER - 9; m <= ORDER + 9; m += 18) {
        const dense A = filled(m, ORDER, 0);
        assign(window(A, 0, 0, N, N), K);
        assign(window(A, N, N, m - N, N),
               product(integer_factor(FLAG_DOUBLE, m - N, 50),
                       scaled(0x1p-10, integer_factor(FLAG_DOUBLE, 50, N))));
        assert_success(FLAG_Set_seed(3));
        const double first = next_random();
        assert_success(FLAG_Set_seed(3));
        check_hidden(FLAG_DOUBLE, A, N - 1 + 50, 1 / cabs(at(K, N - 1, N - 1)->value));
        assert_that(next_random() == first);
    }
}

TEST(a_faint_column_counts_among_dependent_ones)
{
    enum { N = 40, TRIALS = 9 };
    FOR_EACH_DOUBLE_TYPE (type) {
        for (FLAG_Dim k = 0; k < TRIALS; k++) {
            const dense A = with_faint_column(type, N + 5 * (k % 3 - 1), N);
            must_fit(type, A, window(A, 0, 0, A.m, 1), 5);
            scratch_release();
        }
    }
}

TEST(a_later_column_may_supply_what_kahans_matrix_lacks)
{
    enum { N = 140 };
    const dense K = kahan(N, 0.285), A = filled(N + 1, N + 1, 0);
    assign(window(A, 0, 0, N, N), K);
    assign(window(A, 0, N, N, 1), window(K, 0, N - 1, N, 1));
    at(A, N - 1, N)->value /= 2;
    check_hidden(FLAG_DOUBLE, A, N, 1 / cabs(at(K, N - 1, N - 1)->value));
}

/* The first column stands apart, and must stay. */
TEST(an_inverse_that_overflows_is_a_loss_of_rank)
{
    enum { N = 560 };
    const dense K = kahan(N, 0.17), A = filled(N + 1, N + 1, 0);
    at(A, 0, 0)->value = 1.4;
    assign(window(A, 1, 1, N, N), K);
    check_hidden(FLAG_FLOAT, A, N, 1 / cabs(at(K, N - 1, N - 1)->value));
}

/* ---- Many rows ---- */

/* A's rows over and over, which has the same solution. */
static FLAG_Obj repeated(FLAG_Datatype type, dense A, FLAG_Dim m)
{
    const FLAG_Obj R = scratch_object(type, m, A.n);
    assert_success(FLAG_Copy(place(type, HOST_COLUMNS, A)->view, FLAG_Obj_view(R, 0, 0, A.m, A.n)));
    for (FLAG_Dim done = A.m; done < m; done *= 2) {
        const FLAG_Dim rows = done < m - done ? done : m - done;
        assert_success(
            FLAG_Copy(FLAG_Obj_view(R, 0, 0, rows, A.n), FLAG_Obj_view(R, done, 0, rows, A.n)));
    }
    return R;
}

static dense fit_repeated(FLAG_Datatype type, dense A, dense b, FLAG_Dim m, FLAG_Dim expected_rank)
{
    describe_case("%s, %d x %d", type_name(type), (int)m, (int)A.n);
    const FLAG_Obj x = scratch_object(type, A.n, 1);
    FLAG_Dim rank = -1;
    m -= m % A.m;
    assert_success(FLAG_Lstsq(repeated(type, A, m), repeated(type, b, m), x, DEFAULT, &rank, NULL));
    assert_that(rank == expected_rank);
    return contents(x);
}

/* The errors in a sum of equal terms grow with its length, and so do those of the solution. */
TEST(constant_columns_and_dummy_variables_are_collinear_at_any_length)
{
    for (FLAG_Datatype type = FLAG_FLOAT; type <= FLAG_DOUBLE; type++) {
        for (FLAG_Dim m = 100; m <= 1000000; m *= 100) {
            const dense trap = MATRIX(6, 5, 1, 1, 0, 0, 0.1, 1, 0, 1, 0, 0.7, 1, 0, 0, 1, 0.2, 1, 1,
                                      0, 0, 0.9, 1, 0, 1, 0, 0.3, 1, 0, 0, 1, 0.6);
            const dense effects = MATRIX(5, 1, 6, 1, 2, 3, 4), shares = MATRIX(2, 1, 0.1, 0.7);
            const double error = epsilon(type) * (double)m / 2;
            assert_solutions(fit_repeated(type, MATRIX(1, 2, 0.1, 0.7), filled(1, 1, 0.5), m, 1),
                             shares, error);
            assert_solutions(fit_repeated(type, trap, product(trap, effects), m, 4), effects,
                             error);
            scratch_release();
        }
    }
}

/* Up to twice as many rows as columns, a matrix is reduced only once. */
TEST(constant_columns_are_collinear_in_a_nearly_square_matrix)
{
    for (FLAG_Datatype type = FLAG_FLOAT; type <= FLAG_DOUBLE; type++) {
        for (FLAG_Dim n = 5; n <= 500; n *= 10) {
            const FLAG_Dim m = 2 * n;
            const FLAG_Obj A = random_object(type, m, n), x = scratch_object(type, n, 1);
            assert_success(FLAG_Set(FLAG_Scalar(0.1), FLAG_Obj_view(A, 0, 0, m, 1)));
            assert_success(FLAG_Set(FLAG_Scalar(0.7), FLAG_Obj_view(A, 0, 1, m, 1)));
            FLAG_Dim rank = 0;
            assert_success(FLAG_Lstsq(A, random_object(type, m, 1), x, DEFAULT, &rank, NULL));
            assert_int_equal(rank, n - 1);
            scratch_release();
        }
    }
}

TEST(a_million_rows_cost_no_rank)
{
    for (FLAG_Datatype type = FLAG_FLOAT; type <= FLAG_DOUBLE; type++) {
        const double gap = 256 * epsilon(type);
        fit_repeated(type, MATRIX(2, 2, 1, 1 + gap, 1, 1 - gap), filled(2, 1, 1), 1000000, 2);
        scratch_release();
    }
}

TEST(a_million_columns_hide_no_dependence)
{
    enum { N = 1000000 };
    const FLAG_Obj A = FLAG_Obj_transposed(repeated(FLAG_DOUBLE, MATRIX(1, 2, 0.1, 0.7), N));
    const FLAG_Obj b = place(FLAG_DOUBLE, ODD_COLUMNS, MATRIX(2, 1, 0.1 * N, 0.7 * N))->view;
    const FLAG_Obj x = scratch_object(FLAG_DOUBLE, N, 1);
    FLAG_Dim rank = -1;
    assert_success(FLAG_Lstsq(A, b, x, DEFAULT, &rank, NULL));
    assert_int_equal(rank, 1);
    assert_solutions(contents(x), filled(N, 1, 1), epsilon(FLAG_DOUBLE) * N / 2);
}

/* ---- Outside data ---- */

typedef struct regression {
    dense A, b, certified;
    double lapack_digits;
} regression;

/* The data of a NIST set follow its second "Data:". Its model is a polynomial or has `n` - 1
 * variables. */
static regression read_nist(const char *name, bool is_polynomial)
{
    char *rest = strstr(file_text(data_path("strd/reference.csv")), name);
    assert_that(rest != NULL);
    const FLAG_Dim m = strtol(strchr(rest, ',') + 1, &rest, 10), n = strtol(rest + 1, &rest, 10);
    const regression r = {filled(m, n, 1), filled(m, 1, 0), filled(n, 1, 0),
                          strtod(rest + 1, NULL)};

    const char *text = file_text(data_path(scratch_text("strd/%s.dat", name)));
    rest = strstr(text, "Certified Regression");
    for (FLAG_Dim j = 0; j < n; j++) {
        const char *label = scratch_text(" B%d ", (int)j);
        at(r.certified, j, 0)->value = strtod(strstr(rest, label) + strlen(label), &rest);
    }
    rest = strchr(strstr(rest, "Data:"), '\n');
    for (FLAG_Dim i = 0; i < m; i++) {
        at(r.b, i, 0)->value = strtod(rest, &rest);
        for (FLAG_Dim j = 1; j < n; j++)
            at(r.A, i, j)->value = is_polynomial && j > 1
                                       ? pow(creal(at(r.A, i, 1)->value), (double)j)
                                       : strtod(rest, &rest);
    }
    return r;
}

static double correct_digits(dense x, dense certified)
{
    double worst = 0;
    for (FLAG_Dim j = 0; j < x.m; j++)
        worst = fmax(worst, cabs(at(x, j, 0)->value / at(certified, j, 0)->value - 1));
    assert_that(isfinite(max_norm(x)));
    return -log10(worst);
}

TEST(the_nist_sets_get_within_a_digit_of_lapack)
{
    static const char *const names[] = {"Longley", "Filip", "Norris", "Wampler5"};
    for (size_t k = 0; k < COUNT(names); k++) {
        const regression r = read_nist(names[k], k > 0);
        const fit s = must_fit(FLAG_DOUBLE, r.A, r.b, r.A.n);
        const double digits = correct_digits(s.X->expected, r.certified);
        if (digits < r.lapack_digits - 1)
            fail_case("%s has %.1f digits, and LAPACK %.1f", names[k], digits, r.lapack_digits);
    }
}

TEST(filip_keeps_its_rank_when_long_and_shares_a_repeated_column)
{
    const regression r = read_nist("Filip", true);
    assert_that(correct_digits(fit_repeated(FLAG_DOUBLE, r.A, r.b, 500000, r.A.n), r.certified) >
                5);

    for (FLAG_Dim j = 0; j < r.A.n; j += 5) {
        const dense A = filled(r.A.m, r.A.n + 1, 0), x = filled(A.n, 1, 0);
        assign(window(A, 0, 0, A.m, r.A.n), r.A);
        assign(window(A, 0, r.A.n, A.m, 1), window(r.A, 0, j, A.m, 1));
        assign(window(x, 0, 0, r.A.n, 1), r.certified);
        at(x, r.A.n, 0)->value = at(x, j, 0)->value /= 2;
        const double digits = correct_digits(must_fit(FLAG_DOUBLE, A, r.b, r.A.n).X->expected, x);
        assert_that(digits > 6);
    }
}

TEST(the_outside_matrices_have_their_ranks)
{
    const char *table = file_text(data_path("mtx/reference.csv"));
    for (const known_matrix *known = known_matrices(); known->path != NULL; known++) {
        if (known->n > 1000)
            continue;
        describe_case("%s", known->path);
        const char *field = strstr(table, strrchr(known->path, '/') + 1);
        for (int k = 0; k < 7; k++) /* the columns before the rank */
            field = strchr(field, ',') + 1;

        FLAG_Obj file;
        assert_success(FLAG_Obj_read(known->path, &file));
        const dense A = contents(file), b = product(A, filled(A.n, 1, 1));
        const FLAG_Datatype type = FLAG_Obj_datatype(file);
        assert_success(FLAG_Obj_free(&file));
        const dense x = must_fit(type, A, b, strtol(field, NULL, 10)).X->expected;
        check_solution(type, A, x, b);
        assert_that(column_norm(x, 0) <= sqrt((double)A.n) * (1 + 1e-6));
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(the_whole_range_is_in_reach),
        batched_test(the_whole_range_is_in_reach),
        library_test(columns_of_any_scale_keep_the_rank_and_the_least_norm),
        batched_test(columns_of_any_scale_keep_the_rank_and_the_least_norm),
        library_test(a_large_graded_matrix_takes_one_copy_on_the_device),
        library_test(scales_may_differ_by_more_than_the_range),
        batched_test(scales_may_differ_by_more_than_the_range),
        library_test(magnified_errors_of_long_columns_do_not_stand_in_for_a_short_one),
        batched_test(magnified_errors_of_long_columns_do_not_stand_in_for_a_short_one),
        library_test(a_short_row_keeps_its_scale_if_the_columns_explain_it),
        batched_test(a_short_row_keeps_its_scale_if_the_columns_explain_it),
        library_test(rows_of_any_scale_leave_an_underdetermined_system_as_it_is),
        batched_test(rows_of_any_scale_leave_an_underdetermined_system_as_it_is),
        library_test(a_square_system_may_have_both_kinds_of_scale),
        batched_test(a_square_system_may_have_both_kinds_of_scale),
        library_test(kahans_matrix_loses_the_rank_that_its_pivots_hide),
        library_test(a_sketch_hides_no_dependence_and_leaves_the_random_numbers_alone),
        library_test(a_faint_column_counts_among_dependent_ones),
        batched_test(a_faint_column_counts_among_dependent_ones),
        library_test(a_later_column_may_supply_what_kahans_matrix_lacks),
        library_test(an_inverse_that_overflows_is_a_loss_of_rank),
        library_test(constant_columns_and_dummy_variables_are_collinear_at_any_length),
        library_test(constant_columns_are_collinear_in_a_nearly_square_matrix),
        library_test(a_million_rows_cost_no_rank),
        library_test(a_million_columns_hide_no_dependence),
        library_test(the_nist_sets_get_within_a_digit_of_lapack),
        batched_test(the_nist_sets_get_within_a_digit_of_lapack),
        library_test(filip_keeps_its_rank_when_long_and_shares_a_repeated_column),
        batched_test(filip_keeps_its_rank_when_long_and_shares_a_repeated_column),
        library_test(the_outside_matrices_have_their_ranks),
    };
    return RUN_TESTS(tests, argc, argv);
}
