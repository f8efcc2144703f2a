/* Stepwise regression, against a search that fits every candidate afresh in extended precision. */
#include <flag.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "support/chance.h"
#include "support/harness.h"
#include "support/scratch.h"

#define FOR_EACH_STEPWISE(method)                                                                  \
    for (FLAG_Stepwise_method method = FLAG_STEPWISE_BACKWARD; (method) <= FLAG_STEPWISE_FORWARD;  \
         (method)++)

#define assert_order(path, ...)                                                                    \
    assert_ranking(path, (const FLAG_Dim[]){__VA_ARGS__}, COUNT(((FLAG_Dim[]){__VA_ARGS__})))

typedef const FLAG_Stepwise_path *path_t;

/* [X y] by columns. */
typedef struct sample {
    FLAG_Dim m, n;
    double *values;
} sample;

static double *column(sample s, FLAG_Dim j)
{
    return s.values + j * s.m;
}

/* The first column is ones. */
static sample random_sample(FLAG_Dim m, FLAG_Dim n)
{
    const sample s = {m, n, scratch_memory((size_t)(m * (n + 1) + 1) * sizeof(double))};
    for (FLAG_Dim k = 0; k < m * (n + 1); k++)
        s.values[k] = k < m && n > 0 ? 1 : chance_real();
    return s;
}

/* Column j := a times column p + b times column q. */
static void combine(sample s, FLAG_Dim j, double a, FLAG_Dim p, double b, FLAG_Dim q)
{
    for (FLAG_Dim i = 0; i < s.m; i++)
        column(s, j)[i] = a * column(s, p)[i] + b * column(s, q)[i];
}

/* A view inside NaNs, by rows or by columns. */
static FLAG_Obj operand(FLAG_Dim m, FLAG_Dim n, const double *values)
{
    const FLAG_Obj whole = chance_coin()
                               ? scratch_object(FLAG_DOUBLE, m + 2, n + 2)
                               : FLAG_Obj_transposed(scratch_object(FLAG_DOUBLE, n + 2, m + 2));
    const FLAG_Obj A = FLAG_Obj_view(whole, 1, 1, m, n);
    assert_success(FLAG_Set(FLAG_Scalar(NAN), whole));
    if (values != NULL)
        assert_success(FLAG_Obj_set_from_buffer(values, &A));
    return A;
}

static sample orthonormal_sample(FLAG_Dim m, FLAG_Dim n)
{
    const sample s = random_sample(m, n);
    const FLAG_Obj Q = operand(m, n, s.values), t = scratch_object(FLAG_DOUBLE, n, 1);
    assert_success(FLAG_QR(Q, t));
    assert_success(FLAG_QR_form_Q(Q, t, Q));
    assert_success(FLAG_get_from_Obj(&Q, s.values));
    return s;
}

static void free_path(void *path)
{
    assert_success(FLAG_Stepwise_free(path));
}

static path_t path_at(double tolerance, FLAG_Stepwise_method method, sample s, FLAG_Dim kept)
{
    describe_case("method %d on %lld x %lld, with %lld kept", (int)method, (long long)s.m,
                  (long long)s.n, (long long)kept);
    FLAG_Stepwise_path *path = NULL;
    assert_success(FLAG_Stepwise(method, operand(s.m, s.n, s.values),
                                 operand(s.m, 1, column(s, s.n)), kept, tolerance, &path));
    scratch_defer(free_path, path);
    return path;
}

static path_t path_of(FLAG_Stepwise_method method, sample s, FLAG_Dim kept)
{
    return path_at(-1, method, s, kept);
}

static FLAG_Dim *order_of(path_t path, FLAG_Dim n)
{
    FLAG_Dim *order = scratch_memory((size_t)(n + 1) * sizeof *order);
    for (FLAG_Dim k = 0; k < n; k++)
        order[k] = FLAG_Stepwise_column(path, k);
    return order;
}

static double *coefficients_of(path_t path, FLAG_Dim n, FLAG_Dim size)
{
    const FLAG_Obj beta = chance_coin() ? operand(n, 1, NULL) : operand(1, n, NULL);
    double *values = scratch_memory((size_t)(n + 1) * sizeof *values);
    assert_success(FLAG_Stepwise_coefficients(path, size, beta));
    assert_success(FLAG_get_from_Obj(&beta, values));
    return values;
}

static void assert_ranking(path_t path, const FLAG_Dim *order, FLAG_Dim n)
{
    for (FLAG_Dim k = 0; k < n; k++)
        if (FLAG_Stepwise_column(path, k) != order[k])
            fail_case("place %lld has column %lld, not %lld", (long long)k,
                      (long long)FLAG_Stepwise_column(path, k), (long long)order[k]);
}

/* ---- The reference ---- */

enum { MOST_ROWS = 40, MOST_COLUMNS = 40 };

/* By modified Gram-Schmidt, for the first `size` of the listed columns but `left_out`. */
static double fresh_rss(sample s, const FLAG_Dim *order, FLAG_Dim size, FLAG_Dim left_out)
{
    static long double q[MOST_COLUMNS + 1][MOST_ROWS];
    long double squares[MOST_COLUMNS + 1], rss = 0;
    FLAG_Dim count = 0;
    for (FLAG_Dim k = 0; k <= size; k++) {
        if (k == left_out)
            continue;
        long double *v = q[count];
        for (FLAG_Dim i = 0; i < s.m; i++)
            v[i] = column(s, k < size ? order[k] : s.n)[i];
        for (FLAG_Dim j = 0; j <= count; j++) {
            long double product = 0;
            for (FLAG_Dim i = 0; i < s.m; i++)
                product += q[j][i] * v[i];
            squares[count] = product;
            for (FLAG_Dim i = 0; i < s.m && j < count; i++)
                v[i] -= product / squares[j] * q[j][i];
        }
        rss = squares[count++];
    }
    return (double)rss;
}

/* No other step would have done better than each one taken, by more than `slack`. */
static void assert_greedy(path_t path, bool forward, sample s, FLAG_Dim kept, double slack)
{
    const FLAG_Dim rank = FLAG_Stepwise_rank(path);
    FLAG_Dim *order = order_of(path, s.n);
    for (FLAG_Dim size = kept + 1; size <= rank; size++) {
        const FLAG_Dim taken = order[size - 1];
        const double least = FLAG_Stepwise_rss(path, forward ? size : size - 1) - slack;
        for (FLAG_Dim k = kept; k < size && !forward; k++)
            assert_that(fresh_rss(s, order, size, k) >= least);
        for (FLAG_Dim k = size; k < s.n && forward; k++) {
            order[size - 1] = order[k];
            assert_that(fresh_rss(s, order, size, -1) >= least);
        }
        order[size - 1] = taken;
    }
}

/* Each model has the least RSS that its columns allow, and coefficients that give it. */
static void assert_models(path_t path, sample s, double slack)
{
    const FLAG_Dim *order = order_of(path, s.n), rank = FLAG_Stepwise_rank(path);
    for (FLAG_Dim size = 0; size <= s.n; size++) {
        const FLAG_Dim terms = size < rank ? size : rank;
        const double *beta = coefficients_of(path, s.n, size), rss = FLAG_Stepwise_rss(path, size);
        long double sum = 0;
        for (FLAG_Dim i = 0; i < s.m; i++) {
            long double r = column(s, s.n)[i];
            for (FLAG_Dim j = 0; j < s.n; j++)
                r -= (long double)column(s, j)[i] * beta[j];
            sum += r * r;
        }
        assert_that(fabs(fresh_rss(s, order, terms, -1) - rss) <= slack);
        assert_that(fabs((double)sum - rss) <= slack);
        if (rss > 1e6 * slack)
            assert_that(fabs(FLAG_Stepwise_criterion(path, size, 1, 2) - log(rss) -
                             2 * (double)terms) <= 1e-12);
        for (FLAG_Dim k = terms; k < s.n; k++)
            assert_that(beta[order[k]] == 0);
    }
}

static double rounding(sample s)
{
    return 30 * (double)(s.m + s.n) * DBL_EPSILON * fresh_rss(s, NULL, 0, -1);
}

/* ---- Tests ---- */

TEST(every_step_is_the_best_one)
{
    const FLAG_Dim shapes[][2] = {{1, 1},   {2, 1},  {2, 2},   {5, 2}, {9, 3},  {12, 8}, {9, 8},
                                  {10, 10}, {40, 5}, {40, 18}, {1, 4}, {3, 20}, {8, 9},  {12, 33}};
    for (size_t k = 0; k < COUNT(shapes); k++) {
        const sample s = random_sample(shapes[k][0], shapes[k][1]);
        const FLAG_Dim rank = s.m < s.n ? s.m : s.n;
        for (FLAG_Dim kept = 0; kept <= rank; kept += 1 + kept) {
            FOR_EACH_STEPWISE (method) {
                const path_t path = path_of(method, s, kept);
                assert_int_equal(FLAG_Stepwise_rank(path), rank);
                for (FLAG_Dim j = 0; j < s.n; j++)
                    if (j < kept || (j >= rank && method != FLAG_STEPWISE_FORWARD))
                        assert_int_equal(FLAG_Stepwise_column(path, j), j);
                assert_greedy(path, method == FLAG_STEPWISE_FORWARD, s, kept, rounding(s));
                assert_models(path, s, rounding(s));
            }
        }
        scratch_release();
    }
}

/* The columns are orthogonal, so all methods rank them by their coefficients. The sizes lie around
   that of a GPU's thread group, and beyond the number of its groups. */
TEST(long_paths_are_found)
{
    const FLAG_Dim sizes[] = {127, 129, on_gpu() ? 1200 : 260};
    for (size_t k = 0; k < COUNT(sizes); k++) {
        const FLAG_Dim n = sizes[k], m = n + 3;
        const sample s = orthonormal_sample(m, n);
        FLAG_Dim *order = scratch_memory((size_t)n * sizeof *order);
        for (FLAG_Dim place = 0; place < n; place++) {
            order[place] = place * 7 % n;
            combine(s, n, place > 0, n, (double)(n - place), order[place]);
        }
        assert_ranking(path_of(FLAG_STEPWISE_BACKWARD, s, 0), order, n);
        assert_ranking(path_of(FLAG_STEPWISE_FORWARD, s, 0), order, n);
        scratch_release();
    }
}

static void assert_variants_agree(sample s)
{
    const path_t update = path_of(FLAG_STEPWISE_BACKWARD, s, 1);
    const path_t batched = path_of(FLAG_STEPWISE_BATCHED, s, 1);
    assert_ranking(batched, order_of(update, s.n), s.n);
    for (FLAG_Dim size = 0; size <= s.n; size++)
        assert_that(fabs(FLAG_Stepwise_rss(update, size) - FLAG_Stepwise_rss(batched, size)) <=
                    1e-9 * FLAG_Stepwise_rss(update, size));
}

/* On the host the first steps have several groups of candidates. */
TEST(the_update_and_the_batched_qr_agree)
{
    assert_variants_agree(random_sample(100, 44));

    const sample powers = random_sample(60, 9);
    for (FLAG_Dim j = 2; j < powers.n; j++)
        for (FLAG_Dim i = 0; i < powers.m; i++)
            column(powers, j)[i] = column(powers, j - 1)[i] * column(powers, 1)[i];
    assert_variants_agree(powers);
}

/* Columns 1 and 2 differ by 1e-12, in a direction that y lacks, so one leaves first. The other then
   competes with column 3, by a margin that is far below the errors of the update. */
TEST(a_close_choice_after_a_nearly_dependent_pair_is_right)
{
    for (int trial = 0; trial < 20; trial++) {
        const sample s = orthonormal_sample(12, 5);
        combine(s, 5, 1, 1, trial % 2 == 0 ? 1 + 1e-8 : 1 - 1e-8, 3);
        combine(s, 5, 1, 5, 3, 4);
        combine(s, 2, 1, 1, 1e-12, 2);
        combine(s, 4, 1, 4, 0.5, 0);
        const path_t path = path_of(FLAG_STEPWISE_BACKWARD, s, 1);
        assert_int_equal(FLAG_Stepwise_rank(path), 5);
        assert_int_equal(FLAG_Stepwise_column(path, 1), 4);
        assert_int_equal(FLAG_Stepwise_column(path, trial % 2 == 0 ? 2 : 3), 3);
    }
}

/* Rounding decides which of a pair leaves first, and blurs RSS by epsilon times the condition. */
TEST(many_nearly_dependent_pairs_are_eliminated_well)
{
    for (int trial = 0; trial < 10; trial++) {
        const sample s = random_sample(24, 11);
        for (FLAG_Dim j = 2; j < s.n; j += 2)
            combine(s, j, 1, j - 1, 1e-10, j);
        FOR_EACH_STEPWISE (method)
            assert_greedy(path_of(method, s, 1), method == FLAG_STEPWISE_FORWARD, s, 1,
                          1e10 * DBL_EPSILON * 30 * fresh_rss(s, NULL, 0, -1));
    }
}

TEST(a_useless_column_is_dropped_by_aic)
{
    const sample s = {4, 2, (double[]){1, 1, 1, 1, 1, -1, 1, -1, 1, 1, 3, 3}};
    FOR_EACH_STEPWISE (method) {
        const path_t path = path_of(method, s, 1);
        assert_int_equal(FLAG_Stepwise_stop_size(path, 4, 2), 1);
        const double *beta = coefficients_of(path, 2, 1);
        assert_that(fabs(beta[0] - 2) <= 8 * DBL_EPSILON && beta[1] == 0);
        assert_that(fabs(FLAG_Stepwise_rss(path, 1) - 4) <= 32 * DBL_EPSILON);
        assert_that(fabs(FLAG_Stepwise_criterion(path, 1, 4, 2) - 2) <= 1e-14);
        assert_that(fabs(FLAG_Stepwise_criterion(path, 2, 4, 3) - 6) <= 1e-14);
    }
}

/* The two columns explain y together, and hardly alone. */
TEST(a_method_stops_at_the_first_step_that_does_not_pay)
{
    const sample s = {3, 2, (double[]){1, 0, 0, 1, 0.01, 0, 0, 1, 0.5}};
    const path_t backward = path_of(FLAG_STEPWISE_BACKWARD, s, 0);
    assert_that(FLAG_Stepwise_criterion(backward, 0, 3, 3) <
                FLAG_Stepwise_criterion(backward, 2, 3, 3));
    assert_int_equal(FLAG_Stepwise_stop_size(backward, 3, 3), 2);
    assert_int_equal(FLAG_Stepwise_stop_size(backward, 3, 5), 0);
    assert_int_equal(FLAG_Stepwise_stop_size(path_of(FLAG_STEPWISE_BACKWARD, s, 1), 3, 5), 1);

    const path_t forward = path_of(FLAG_STEPWISE_FORWARD, s, 0);
    assert_that(FLAG_Stepwise_criterion(forward, 2, 3, 2) <
                FLAG_Stepwise_criterion(forward, 0, 3, 2));
    assert_int_equal(FLAG_Stepwise_stop_size(forward, 3, 2), 0);
    assert_int_equal(FLAG_Stepwise_stop_size(forward, 3, 0), 2);
}

TEST(the_later_of_dependent_columns_goes_first)
{
    const sample s = random_sample(30, 11);
    combine(s, 2, 3, 0, 0, 0);
    combine(s, 4, 0.1, 1, -7, 3);
    combine(s, 5, 0, 0, 0, 0);
    combine(s, 7, 1, 6, 1e-6, 7);
    combine(s, 8, 1e6, 7, -1e6, 6); /* its own norm does not show how large its rounding is */
    combine(s, 10, -1e100, 9, 0, 0);
    FOR_EACH_STEPWISE (method) {
        const path_t path = path_of(method, s, 3);
        assert_int_equal(FLAG_Stepwise_rank(path), 6);
        assert_order(path, 0, 1);
        assert_int_equal(FLAG_Stepwise_stop_size(path, 30, 1e6), 2);
        assert_that(FLAG_Stepwise_criterion(path, 11, 30, 2) ==
                    FLAG_Stepwise_criterion(path, 6, 30, 2));
        assert_models(path, s, 1e6 * rounding(s));
        if (method != FLAG_STEPWISE_FORWARD)
            assert_memory_equal(order_of(path, 11) + 6, ((FLAG_Dim[]){2, 4, 5, 8, 10}),
                                sizeof(FLAG_Dim[5]));
        assert_int_equal(FLAG_Stepwise_column(path, 10), 10);
    }
}

TEST(the_tolerance_says_what_is_collinear)
{
    const sample s = random_sample(20, 3);
    combine(s, 2, 1, 1, 1e-9, 2);
    FOR_EACH_STEPWISE (method) {
        assert_int_equal(FLAG_Stepwise_rank(path_at(0, method, s, 1)), 3);
        assert_int_equal(FLAG_Stepwise_rank(path_at(1e-10, method, s, 1)), 3);
        assert_int_equal(FLAG_Stepwise_rank(path_at(1e-8, method, s, 1)), 2);
        assert_int_equal(FLAG_Stepwise_rank(path_at(INFINITY, method, s, 1)), 0);
    }
}

/* Kahan's matrix is singular to working precision, although no pivot is small. */
TEST(a_dependence_without_a_small_pivot_is_found)
{
    const sample s = random_sample(120, 120);
    for (FLAG_Dim j = 0; j < s.n; j++)
        for (FLAG_Dim i = 0; i < s.m; i++)
            column(s, j)[i] = pow(sin(1.2), (double)i) * (i == j ? 1 : i < j ? -cos(1.2) : 0);
    assert_that(FLAG_Stepwise_rank(path_of(FLAG_STEPWISE_BACKWARD, s, 0)) < s.n);
}

TEST(the_units_of_the_columns_do_not_matter)
{
    const double units[] = {1e-250, 3e250, 1, 7e-9, 1e160, 1e-160, 5, 1e12};
    const sample s = random_sample(25, 8), scaled = random_sample(25, 8);
    for (FLAG_Dim k = 0; k < s.m * (s.n + 1); k++)
        scaled.values[k] = s.values[k] * (k < s.m * s.n ? units[k / s.m] : 1e-30);
    FOR_EACH_STEPWISE (method) {
        const path_t plain = path_of(method, s, 1), path = path_of(method, scaled, 1);
        assert_ranking(path, order_of(plain, s.n), s.n);
        const double *beta = coefficients_of(path, 8, 8), *expected = coefficients_of(plain, 8, 8);
        for (FLAG_Dim j = 0; j < s.n; j++)
            assert_that(fabs(beta[j] * units[j] * 1e30 - expected[j]) <= 1e-13);
        assert_that(fabs(FLAG_Stepwise_rss(path, 3) * 1e60 - FLAG_Stepwise_rss(plain, 3)) <= 1e-12);
    }

    const FLAG_Dim stop = FLAG_Stepwise_stop_size(path_of(FLAG_STEPWISE_BACKWARD, s, 1), 25, 0.5);
    combine(s, s.n, 1e200, s.n, 0, 0);
    const path_t huge = path_of(FLAG_STEPWISE_BACKWARD, s, 1);
    assert_that(isinf(FLAG_Stepwise_rss(huge, 3)));
    assert_that(isfinite(FLAG_Stepwise_criterion(huge, 3, 25, 2)));
    assert_int_equal(FLAG_Stepwise_stop_size(huge, 25, 0.5), stop);
}

TEST(an_exact_fit_keeps_the_columns_that_it_needs)
{
    const sample s = random_sample(40, 9);
    combine(s, 9, 1, 2, -4, 6);
    FOR_EACH_STEPWISE (method) {
        const path_t path = path_of(method, s, 1);
        assert_order(path, 0, 6, 2, 1, 3, 4, 5, 7, 8);
        assert_int_equal(FLAG_Stepwise_stop_size(path, 40, 2), 3);
    }
    combine(s, 9, 0, 0, 0, 0);
    FOR_EACH_STEPWISE (method) {
        const path_t path = path_of(method, s, 1);
        assert_order(path, 0, 1, 2, 3, 4, 5, 6, 7, 8);
        assert_int_equal(FLAG_Stepwise_stop_size(path, 40, 2), 1);
        assert_that(FLAG_Stepwise_rss(path, 0) == 0);
    }
}

/* A two-level factorial design, in awkward units, with effects of two sizes. */
TEST(ties_favour_the_earlier_column)
{
    const sample s = random_sample(16, 8);
    for (FLAG_Dim j = 1; j < s.n; j++) {
        for (FLAG_Dim i = 0; i < s.m; i++)
            column(s, j)[i] = __builtin_parityll((unsigned long long)(i & j)) ? 1 : -1;
        combine(s, s.n, j > 1, s.n, j % 3 == 0 ? -0.7 : 0.3, j);
        combine(s, j, 0.1 * (double)j, j, 0.3, 0);
    }
    FOR_EACH_STEPWISE (method)
        assert_order(path_of(method, s, 1), 0, 3, 6, 1, 2, 4, 5, 7);
}

TEST(empty_problems_have_paths)
{
    FOR_EACH_STEPWISE (method) {
        const path_t no_rows = path_of(method, random_sample(0, 3), 1);
        assert_int_equal(FLAG_Stepwise_rank(no_rows), 0);
        assert_order(no_rows, 0, 1, 2);
        assert_models(no_rows, random_sample(0, 3), 0);
        const sample s = random_sample(4, 0);
        assert_models(path_of(method, s, 0), s, rounding(s));
        assert_int_equal(FLAG_Stepwise_stop_size(path_of(method, random_sample(0, 0), 0), 1, 2), 0);
    }
}

static int64_t downloads_for(FLAG_Stepwise_method method, FLAG_Dim n)
{
    const int64_t before = FLAG_Get_count(FLAG_COUNT_DOWNLOADS);
    path_of(method, random_sample(2 * n, n), 1);
    return FLAG_Get_count(FLAG_COUNT_DOWNLOADS) - before;
}

TEST(a_step_reads_nothing_back)
{
    assert_int_equal(downloads_for(FLAG_STEPWISE_BACKWARD, 60),
                     downloads_for(FLAG_STEPWISE_BACKWARD, 6));
    assert_int_equal(downloads_for(FLAG_STEPWISE_FORWARD, 60),
                     downloads_for(FLAG_STEPWISE_FORWARD, 6));
}

TEST(bad_problems_are_refused)
{
    const FLAG_Stepwise_method any = FLAG_STEPWISE_BACKWARD;
    const sample s = random_sample(5, 3);
    const FLAG_Obj X = operand(5, 3, s.values), y = operand(5, 1, column(s, 3));
    const FLAG_Obj single = scratch_object(FLAG_FLOAT, 1, 1);
    FLAG_Stepwise_path *path = scratch_memory(1);
    assert_error(FLAG_Stepwise((FLAG_Stepwise_method)0, X, y, 0, -1, &path), FLAG_ERROR_ARGUMENT,
                 "FLAG_Stepwise", "method");
    assert_null(path);
    assert_error(FLAG_Stepwise(any, X, y, 4, -1, &path), FLAG_ERROR_ARGUMENT, "kept is 4");
    assert_error(FLAG_Stepwise(any, X, y, -1, -1, &path), FLAG_ERROR_ARGUMENT, "kept is -1");
    assert_error(FLAG_Stepwise(any, X, y, 0, NAN, &path), FLAG_ERROR_ARGUMENT, "tolerance");
    assert_error(FLAG_Stepwise(any, X, y, 0, -1, NULL), FLAG_ERROR_ARGUMENT, "path");
    assert_error(FLAG_Stepwise(any, X, X, 0, -1, &path), FLAG_ERROR_SHAPE, "y");
    assert_error(FLAG_Stepwise(any, X, operand(4, 1, NULL), 0, -1, &path), FLAG_ERROR_SHAPE,
                 "y needs");
    assert_error(FLAG_Stepwise(any, single, single, 0, -1, &path), FLAG_ERROR_TYPE, "FLAG_DOUBLE");
    FLAG_Obj batch;
    assert_success(FLAG_Obj_create_batch(FLAG_DOUBLE, 5, 3, 2, &batch));
    assert_error(FLAG_Stepwise(any, batch, y, 0, -1, &path), FLAG_ERROR_OBJECT, "batch");
    assert_success(FLAG_Obj_free(&batch));
    FOR_EACH_STEPWISE (method) {
        const FLAG_Obj bad = operand(5, 1, (double[]){1, 2, chance_coin() ? NAN : INFINITY, 4, 5});
        assert_error(FLAG_Stepwise(method, X, bad, 0, -1, &path), FLAG_ERROR_ARGUMENT, "NaN");
        assert_error(FLAG_Stepwise(method, bad, y, 0, -1, &path), FLAG_ERROR_ARGUMENT, "NaN");
        assert_null(path);
    }
    assert_success(FLAG_Stepwise_free(NULL));
}

#define assert_refused(is_bad, ...)                                                                \
    (assert_that(is_bad), assert_error(FLAG_Status(), FLAG_ERROR_ARGUMENT, __VA_ARGS__))

TEST(bad_queries_are_refused)
{
    const path_t path =
        path_of(FLAG_STEPWISE_BACKWARD, (sample){1, 1, (double[]){1e-200, 1e200}}, 0);
    assert_refused(FLAG_Stepwise_rank(NULL) == -1, "FLAG_Stepwise_rank", "path");
    assert_refused(FLAG_Stepwise_column(path, 1) == -1, "place is 1");
    assert_refused(isnan(FLAG_Stepwise_rss(path, 2)), "size is 2");
    assert_refused(isnan(FLAG_Stepwise_criterion(path, -1, 1, 2)), "size is -1");
    assert_refused(isnan(FLAG_Stepwise_criterion(path, 0, 0, 2)), "observations");
    assert_refused(FLAG_Stepwise_stop_size(path, 1, NAN) == -1, "penalty");

    const FLAG_Obj beta = operand(1, 1, (double[]){7});
    assert_error(FLAG_Stepwise_coefficients(NULL, 0, beta), FLAG_ERROR_ARGUMENT, "path");
    assert_error(FLAG_Stepwise_coefficients(path, 2, beta), FLAG_ERROR_ARGUMENT, "size");
    assert_error(FLAG_Stepwise_coefficients(path, 1, operand(2, 1, NULL)), FLAG_ERROR_SHAPE,
                 "beta");
    assert_error(FLAG_Stepwise_coefficients(path, 1, scratch_object(FLAG_FLOAT, 1, 1)),
                 FLAG_ERROR_TYPE, "FLAG_DOUBLE");
    assert_error(FLAG_Stepwise_coefficients(path, 1, beta), FLAG_ERROR_NO_CONVERGENCE, "overflows");
    double kept = 0;
    assert_success(FLAG_Obj_get_scalar(beta, &kept, NULL));
    assert_that(kept == 7);
}

TEST(a_large_mean_hides_no_predictor)
{
    enum { ROWS = 40000 };
    const sample s = random_sample(ROWS, 4);
    for (int is_exact = 0; is_exact <= 1; is_exact++) {
        for (FLAG_Dim i = 0; i < ROWS; i++)
            column(s, 4)[i] =
                1.7e12 + column(s, 2)[i] + 2 * column(s, 3)[i] + (is_exact ? 0 : chance_real());
        FOR_EACH_STEPWISE (method) {
            const path_t path = path_of(method, s, 1);
            const double *values = coefficients_of(path, 4, 3);
            assert_order(path, 0, 3, 2, 1);
            assert_int_equal(FLAG_Stepwise_stop_size(path, ROWS, log(ROWS)), 3);
            assert_that(fabs(values[0] - 1.7e12) < 0.02 && fabs(values[3] - 2) < 0.02);
            assert_that(fabs(FLAG_Stepwise_rss(path, 0) / (ROWS * 1.7e12 * 1.7e12) - 1) < 1e-9);
        }
    }
}

/* Column 2 counts from an offset, in whole numbers or in the last digits of fractions. */
TEST(a_predictor_with_a_huge_offset_keeps_its_slope)
{
    const double offsets[][2] = {{1.7e15, 10}, {-8e15, 1}, {1.7e9, 0x1p-17}};
    for (size_t k = 0; k < COUNT(offsets); k++) {
        const double offset = offsets[k][0], step = offsets[k][1];
        const sample s = random_sample(12, 4), moved = random_sample(12, 4);
        for (FLAG_Dim i = 0; i < s.m; i++) {
            column(s, 0)[i] = 3;
            column(s, 2)[i] = step * (double)i;
            column(s, 4)[i] += 2 * (double)i + 5 * column(s, 3)[i];
        }
        memcpy(moved.values, s.values, (size_t)(s.m * (s.n + 1)) * sizeof(double));
        for (FLAG_Dim i = 0; i < s.m; i++)
            column(moved, 2)[i] += offset;
        FOR_EACH_STEPWISE (method) {
            const path_t plain = path_of(method, s, 1), path = path_of(method, moved, 1);
            assert_int_equal(FLAG_Stepwise_rank(path), 4);
            assert_ranking(path, order_of(plain, 4), 4);
            double *expected = coefficients_of(plain, 4, 3);
            const double *beta = coefficients_of(path, 4, 3);
            expected[0] -= offset / 3 * expected[2];
            for (FLAG_Dim j = 0; j < s.n; j++)
                assert_that(fabs(beta[j] - expected[j]) <= 1e-12 * fabs(expected[j]));
            assert_that(fabs(FLAG_Stepwise_rss(path, 3) / FLAG_Stepwise_rss(plain, 3) - 1) < 1e-12);
        }
    }
}

/* Column 2 is constant but for its last bit, and column 3 is column 1 in another unit. */
TEST(the_rounding_of_an_offset_is_no_predictor)
{
    const sample s = random_sample(30, 4);
    for (FLAG_Dim i = 0; i < s.m; i++) {
        column(s, 1)[i] += 1.7e9;
        column(s, 2)[i] = chance_coin() ? 0.3 : nextafter(0.3, 1);
        column(s, 3)[i] = column(s, 1)[i] / 60;
    }
    FOR_EACH_STEPWISE (method) {
        const path_t path = path_of(method, s, 2);
        assert_int_equal(FLAG_Stepwise_rank(path), 2);
        assert_order(path, 0, 1, 2, 3);
    }
}

TEST(subnormal_data_gets_its_fit_or_a_failure)
{
    const double u = 3 * DBL_TRUE_MIN;
    const sample s = {4, 2, (double[]){u, 0, 0, u, 0, u, 0, u, 2 * u, 5 * u, u, 7 * u}};
    FOR_EACH_STEPWISE (method) {
        const path_t path = path_of(method, s, 0);
        const double *beta = coefficients_of(path, 2, FLAG_Stepwise_stop_size(path, 4, 2));
        assert_that(fabs(beta[0] - 2) < 1e-14 && fabs(beta[1] - 5) < 1e-14);
    }
    const path_t path =
        path_of(FLAG_STEPWISE_BACKWARD, (sample){1, 1, (double[]){1e200, 1e-200}}, 0);
    assert_error(FLAG_Stepwise_coefficients(path, 1, operand(1, 1, NULL)),
                 FLAG_ERROR_NO_CONVERGENCE, "underflows");
}

/* ---- Groups ---- */

static FLAG_Error find_grouped(FLAG_Stepwise_method method, sample s, const FLAG_Dim *labels,
                               double penalty, FLAG_Stepwise_path **path)
{
    const FLAG_Error error =
        FLAG_Stepwise_groups(method, operand(s.m, s.n, s.values), operand(s.m, 1, column(s, s.n)),
                             1, -1, labels, s.m, penalty, path);
    scratch_defer(free_path, *path);
    return error;
}

/* The columns are orthonormal. The pair explains more than the single column, but not for each. */
TEST(a_group_pays_for_each_of_its_columns)
{
    const sample s = orthonormal_sample(20, 5), data = random_sample(20, 4);
    memcpy(data.values, s.values, (size_t)(s.m * s.n) * sizeof *s.values);
    combine(data, 4, 1, 4, 0.5, 1);
    combine(data, 4, 1, 4, 0.45, 3);
    const FLAG_Dim labels[] = {7, 7, 7, 8};
    FOR_EACH_STEPWISE (method) {
        FLAG_Stepwise_path *path = NULL;
        assert_success(find_grouped(method, data, labels, 0.1, &path));
        assert_order(path, 0, 1, 2, 3);
        assert_int_equal(FLAG_Stepwise_stop_size(path, 20, 0.1), 4);
        assert_success(find_grouped(method, data, labels, 2.5, &path));
        assert_order(path, 0, 3, 1, 2);
        assert_int_equal(FLAG_Stepwise_stop_size(path, 20, 2.5), 2);
        assert_models(path, data, rounding(data));
    }
}

/* Column 3 repeats column 1, so the groups {1, 2} and {3, 4} each add one to the other's rank, and
   group {5} nothing to either. Only column 4 and the repeated one explain y. */
TEST(a_group_keeps_the_columns_that_another_shared)
{
    const sample s = random_sample(30, 6);
    combine(s, 3, 2, 1, 1, 0);
    combine(s, 5, 1, 2, 1, 4);
    combine(s, 6, 1e-3, 6, 1, 1);
    combine(s, 6, 1, 6, 1, 4);
    FOR_EACH_STEPWISE (method) {
        FLAG_Stepwise_path *path = NULL;
        assert_success(find_grouped(method, s, (const FLAG_Dim[]){0, 1, 1, 2, 2, 3}, 20, &path));
        assert_int_equal(FLAG_Stepwise_rank(path), 4);
        assert_order(path, 0, 3, 4, 2);
        assert_int_equal(FLAG_Stepwise_stop_size(path, 30, 20), 3);
        assert_models(path, s, rounding(s));
    }
}

/* Column 3 is the sum of 1 and 2, so column 1 adds nothing to the group {2, 3}. */
TEST(a_group_does_not_stand_in_for_itself)
{
    const sample s = random_sample(30, 4);
    combine(s, 3, 1, 1, 1, 2);
    combine(s, 4, 1e-3, 4, 1, 2);
    FOR_EACH_STEPWISE (method) {
        FLAG_Stepwise_path *path = NULL;
        assert_success(find_grouped(method, s, (const FLAG_Dim[]){0, 1, 2, 2}, 2, &path));
        assert_order(path, 0, 2, 3, 1);
    }
}

TEST(bad_groups_are_refused)
{
    FLAG_Stepwise_path *path = NULL;
    const sample s = random_sample(5, 3);
    assert_error(find_grouped(FLAG_STEPWISE_BACKWARD, s, NULL, 2, &path), FLAG_ERROR_ARGUMENT,
                 "labels");
    assert_error(find_grouped(FLAG_STEPWISE_BACKWARD, s, (const FLAG_Dim[]){0, 1, 1}, -1, &path),
                 FLAG_ERROR_ARGUMENT, "penalty");
    assert_null(path);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_step_is_the_best_one),
        library_test(long_paths_are_found),
        library_test(the_update_and_the_batched_qr_agree),
        library_test(a_close_choice_after_a_nearly_dependent_pair_is_right),
        library_test(many_nearly_dependent_pairs_are_eliminated_well),
        library_test(a_useless_column_is_dropped_by_aic),
        library_test(a_method_stops_at_the_first_step_that_does_not_pay),
        library_test(the_later_of_dependent_columns_goes_first),
        library_test(the_tolerance_says_what_is_collinear),
        library_test(a_dependence_without_a_small_pivot_is_found),
        library_test(the_units_of_the_columns_do_not_matter),
        library_test(an_exact_fit_keeps_the_columns_that_it_needs),
        library_test(ties_favour_the_earlier_column),
        library_test(empty_problems_have_paths),
        library_test(a_step_reads_nothing_back),
        library_test(bad_problems_are_refused),
        library_test(bad_queries_are_refused),
        library_test(a_large_mean_hides_no_predictor),
        library_test(a_predictor_with_a_huge_offset_keeps_its_slope),
        library_test(the_rounding_of_an_offset_is_no_predictor),
        library_test(subnormal_data_gets_its_fit_or_a_failure),
        library_test(a_group_pays_for_each_of_its_columns),
        library_test(a_group_keeps_the_columns_that_another_shared),
        library_test(a_group_does_not_stand_in_for_itself),
        library_test(bad_groups_are_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
