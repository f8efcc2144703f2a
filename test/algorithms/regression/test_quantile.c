/* Quantile regression. Each fit comes with a dual solution, which proves it optimal or fails it. */
#include <float.h>
#include <math.h>

#include "support/chance.h"
#include "support/harness.h"
#include "support/scratch.h"

#define FOR_EACH_METHOD(method)                                                                    \
    for (FLAG_Quantile_method method = FLAG_QUANTILE_SIMPLEX; (method) <= FLAG_QUANTILE_INTERIOR;  \
         (method)++)

enum { THRESHOLD = 30 };

typedef struct sample {
    FLAG_Dim m, n;
    double *x, *y; /* by columns */
} sample;

typedef struct fit {
    FLAG_Quantile_result result;
    double *beta, *d;
    FLAG_Dim interpolated; /* rows whose residual is rounding */
    double rounding;       /* of the objective */
} fit;

static double *numbers(FLAG_Dim count)
{
    return scratch_memory((size_t)(count + 1) * sizeof(double));
}

/* A view inside NaNs, with the given elements unless they are NULL. */
static FLAG_Obj operand(FLAG_Dim m, FLAG_Dim n, const double *values)
{
    const FLAG_Obj whole = scratch_object(FLAG_DOUBLE, m + 2, n + 2);
    const FLAG_Obj A = FLAG_Obj_view(whole, 1, 1, m, n);
    assert_success(FLAG_Set(FLAG_Scalar(NAN), whole));
    if (values != NULL)
        assert_success(FLAG_Obj_set_from_buffer(values, &A));
    return A;
}

/* d is within its bounds and orthogonal to X, and y^T d meets the objective. */
static void assert_certificate(sample s, double tau, fit *f)
{
    double objective = 0, bound = 0, size = 0, *terms = numbers(s.m), *r = numbers(s.m);
    for (FLAG_Dim i = 0; i < s.m; i++) {
        r[i] = s.y[i];
        terms[i] = fabs(s.y[i]);
        for (FLAG_Dim j = 0; j < s.n; j++) {
            r[i] -= s.x[i + j * s.m] * f->beta[j];
            terms[i] += fabs(s.x[i + j * s.m] * f->beta[j]);
        }
        assert_that(f->d[i] >= tau - 1 && f->d[i] <= tau);
        objective += r[i] * (r[i] > 0 ? tau : tau - 1);
        bound += s.y[i] * f->d[i];
        size += terms[i];
    }
    const double unit = THRESHOLD * (double)(s.m + s.n) * DBL_EPSILON;
    f->rounding = unit * size;
    assert_that(fabs(objective - f->result.objective) <= f->rounding);
    if (!(fabs(objective - bound) <= f->rounding))
        fail_case("the objective is %.17g, and its bound %.17g", objective, bound);
    for (FLAG_Dim i = 0; i < s.m; i++)
        f->interpolated += fabs(r[i]) <= f->rounding / (double)s.m;

    for (FLAG_Dim j = 0; j < s.n; j++) {
        double sum = 0, norm = 0;
        for (FLAG_Dim i = 0; i < s.m; i++) {
            sum += s.x[i + j * s.m] * f->d[i];
            norm += fabs(s.x[i + j * s.m]);
        }
        if (!(fabs(sum) <= unit * norm))
            fail_case("column %lld misses by %g of its norm", (long long)j, sum / norm);
    }
}

static fit proven_fit(FLAG_Quantile_method method, double tau, sample s)
{
    const FLAG_Obj X = operand(s.m, s.n, s.x), y = operand(s.m, 1, s.y);
    const FLAG_Obj beta = operand(1, s.n, NULL), dual = operand(s.m, 1, NULL);
    fit f = {.beta = numbers(s.n), .d = numbers(s.m)};
    assert_success(FLAG_Quantile_fit(method, tau, X, y, beta, &dual, &f.result));
    assert_success(FLAG_get_from_Obj(&beta, f.beta));
    assert_success(FLAG_get_from_Obj(&dual, f.d));
    assert_certificate(s, tau, &f);
    assert_that(method == FLAG_QUANTILE_AUTO || f.result.method == method);
    assert_that(f.result.method != FLAG_QUANTILE_SIMPLEX || f.interpolated >= f.result.rank);
    return f;
}

/* Gives the rank. */
static FLAG_Dim assert_methods_agree(double tau, sample s)
{
    const fit vertex = proven_fit(FLAG_QUANTILE_SIMPLEX, tau, s);
    const fit inner = proven_fit(FLAG_QUANTILE_INTERIOR, tau, s);
    assert_that(fabs(vertex.result.objective - inner.result.objective) <= vertex.rounding);
    assert_int_equal(vertex.result.rank, inner.result.rank);
    return vertex.result.rank;
}

/* With an intercept. The values are whole numbers up to `levels`, or real if that is 0. */
static sample random_sample(FLAG_Dim m, FLAG_Dim n, int levels)
{
    const sample s = {m, n, numbers(m * n), numbers(m)};
    for (FLAG_Dim k = 0; k < m * n; k++)
        s.x[k] = k < m ? 1 : levels > 0 ? (double)chance_between(0, levels) : chance_real();
    for (FLAG_Dim i = 0; i < m; i++)
        s.y[i] = levels > 0 ? (double)chance_between(0, levels) : tan(1.5 * chance_real());
    return s;
}

static const double taus[] = {1e-6, 0.01, 0.1, 0.25, 1.0 / 3, 0.5, 0.5, 0.75, 0.9, 0.999};

static int trials(void)
{
    return on_gpu() ? 8 : 100;
}

TEST(random_problems_are_solved)
{
    for (int trial = 0; trial < trials(); trial++) {
        const FLAG_Dim n = chance_between(1, 12), m = n + chance_between(0, 100);
        const double tau = CHANCE_PICK(taus);
        describe_case("trial %d, %lld x %lld, tau %g", trial, (long long)m, (long long)n, tau);
        assert_int_equal(assert_methods_agree(tau, random_sample(m, n, 0)), n);
        scratch_release();
    }
    describe_case("nearly square");
    assert_int_equal(assert_methods_agree(0.5, random_sample(120, 90, 0)), 90);
}

TEST(ties_and_repeated_rows_are_solved)
{
    for (int trial = 0; trial < trials(); trial++) {
        const FLAG_Dim n = chance_between(1, 10), m = chance_between(1, 120);
        const double tau = CHANCE_PICK(taus);
        describe_case("trial %d, %lld x %lld, tau %g", trial, (long long)m, (long long)n, tau);
        const sample s = random_sample(m, n, (int)chance_between(0, 3));
        const FLAG_Dim period = chance_coin() ? m : chance_between(1, m);
        const bool repeats_y = chance_coin();
        for (FLAG_Dim i = period; i < m; i++) {
            for (FLAG_Dim j = 0; j < n; j++)
                s.x[i + j * m] = s.x[i - period + j * m];
            s.y[i] = s.y[repeats_y ? i - period : i];
        }
        assert_that(assert_methods_agree(tau, s) <= period);
        scratch_release();
    }
}

TEST(offsets_and_uneven_rows_are_solved)
{
    for (int trial = 0; trial < trials(); trial++) {
        const FLAG_Dim n = chance_between(2, 8), m = n + chance_between(0, 80);
        const double tau = CHANCE_PICK(taus), offset = pow(10, (double)chance_between(0, 9));
        const double decades = (double)chance_between(0, 4);
        describe_case("trial %d, tau %g, offset %g, %g decades", trial, tau, offset, decades);
        const sample s = random_sample(m, n, chance_coin() ? 3 : 0);
        for (FLAG_Dim i = 0; i < m; i++) {
            const double weight = pow(10, decades * chance_real());
            s.y[i] = weight * (s.y[i] + offset);
            for (FLAG_Dim j = 0; j < n; j++)
                s.x[i + j * m] *= weight;
        }
        assert_methods_agree(tau, s);
        scratch_release();
    }
}

TEST(an_intercept_alone_is_the_samples_quantile)
{
    const sample s = {4, 1, (double[]){1, 1, 1, 1}, (double[]){7, 1, 4, 2}};
    FOR_EACH_METHOD(method)
    {
        const fit f = proven_fit(method, 0.6, s);
        assert_that(fabs(f.beta[0] - 4) < 1e-13 && fabs(f.result.objective - 3.8) < 1e-13);
    }
    const double vertex = proven_fit(FLAG_QUANTILE_SIMPLEX, 0.5, s).beta[0];
    const double inner = proven_fit(FLAG_QUANTILE_INTERIOR, 0.5, s).beta[0];
    assert_that(fabs(fabs(vertex - 3) - 1) < 1e-14 && fabs(inner - 3) < 0.99);
}

/* Most rows lie on y = 3 + 2 x. The others, however far, must not cost it a digit. */
TEST(outliers_and_scales_leave_an_exact_fit_exact)
{
    static const double cases[][3] = {/* outlier, scale of x, scale of y */
                                      {0, 1, 1},        {10, 1, 1},      {1e12, 1, 1},
                                      {1e100, 1, 1},    {10, 1e-200, 1}, {10, 1e200, 1e250},
                                      {1e12, 1, 1e-290}};
    for (size_t k = 0; k < COUNT(cases); k++) {
        const double x_scale = cases[k][1], y_scale = cases[k][2];
        const sample s = random_sample(40, 2, 0);
        for (FLAG_Dim i = 0; i < s.m; i++) {
            s.y[i] = y_scale * (3 + 2 * s.x[s.m + i] + (i < 4 ? cases[k][0] : 0));
            s.x[s.m + i] *= x_scale;
        }
        FOR_EACH_METHOD(method)
        {
            describe_case("case %zu, method %d", k, method);
            const fit f = proven_fit(method, 0.5, s);
            assert_that(fabs(f.beta[0] / y_scale - 3) < 1e-13);
            assert_that(fabs(f.beta[1] * x_scale / y_scale - 2) < 1e-13);
        }
    }
}

TEST(subnormal_data_keeps_its_slope)
{
    const double t = 0x1p-1070, x[] = {t, 2 * t, 3 * t}, y[] = {2 * t, 4 * t, 9 * t};
    FOR_EACH_METHOD(method)
    {
        const FLAG_Obj beta = operand(1, 1, NULL);
        assert_success(
            FLAG_Quantile_fit(method, 0.25, operand(3, 1, x), operand(3, 1, y), beta, NULL, NULL));
        double slope = 0;
        assert_success(FLAG_Obj_get_scalar(beta, &slope, NULL));
        assert_that(fabs(slope - 2) < 1e-13);
    }
}

TEST(times_in_microseconds_keep_their_slope)
{
    enum { M = 9 };
    double x[2 * M], y[M], b[2];
    for (int i = 0; i < M; i++) {
        x[i] = 1;
        x[M + i] = 1.6e15 + 4 * i;
        y[i] = i == 3 ? 50 : 2 + i;
    }
    FOR_EACH_METHOD(method)
    {
        const FLAG_Obj beta = operand(2, 1, NULL);
        FLAG_Quantile_result result;
        assert_success(FLAG_Quantile_fit(method, 0.5, operand(M, 2, x), operand(M, 1, y), beta,
                                         NULL, &result));
        assert_success(FLAG_get_from_Obj(&beta, b));
        assert_that(result.rank == 2 && fabs(b[1] - 0.25) < 1e-9 && fabs(b[0] / 4e14 + 1) < 1e-9);
    }
}

TEST(dependent_columns_get_zeros)
{
    const sample s = random_sample(50, 6, 0);
    for (FLAG_Dim i = 0; i < s.m; i++) {
        s.x[i + 2 * s.m] = 0;
        s.x[i + 4 * s.m] = 0.1 - 3 * s.x[i + s.m];
    }
    FOR_EACH_METHOD(method)
    {
        const fit f = proven_fit(method, 0.3, s);
        assert_int_equal(f.result.rank, 4);
        assert_that(f.beta[2] == 0 && f.beta[0] * f.beta[1] * f.beta[4] == 0);
    }
}

TEST(a_polynomial_of_high_degree_is_fitted)
{
    const sample s = random_sample(80, 12, 0);
    for (FLAG_Dim k = s.m; k < s.m * s.n; k++)
        s.x[k] = s.x[k - s.m] * (double)(k % s.m);
    assert_int_equal(assert_methods_agree(0.5, s), 12);
}

TEST(wide_empty_and_zero_problems_are_solved)
{
    assert_int_equal(assert_methods_agree(0.2, random_sample(3, 7, 0)), 3);
    assert_int_equal(assert_methods_agree(0.2, random_sample(0, 2, 0)), 0);
    assert_int_equal(assert_methods_agree(0.2, random_sample(5, 0, 0)), 0);
    assert_int_equal(assert_methods_agree(0.2, (sample){3, 2, numbers(6), (double[]){1, -2, 0}}),
                     0);
    assert_int_equal(assert_methods_agree(0.2, (sample){3, 1, (double[]){1, 2, 3}, numbers(3)}), 1);
}

TEST(the_default_picks_by_size)
{
    const FLAG_Dim shapes[][2] = {{3000, 3}, {70, 32}, {70, 33}};
    for (size_t k = 0; k < COUNT(shapes); k++) {
        const fit f =
            proven_fit(FLAG_QUANTILE_AUTO, 0.9, random_sample(shapes[k][0], shapes[k][1], 0));
        assert_int_equal(f.result.method, k < 2 ? FLAG_QUANTILE_SIMPLEX : FLAG_QUANTILE_INTERIOR);
    }
}

TEST(bad_arguments_are_refused)
{
    const FLAG_Quantile_method any = FLAG_QUANTILE_AUTO;
    const FLAG_Obj X = operand(2, 1, (double[]){1, 2}), beta = operand(1, 1, (double[]){7});
    const FLAG_Obj bad = operand(2, 1, (double[]){1, NAN}),
                   single = scratch_object(FLAG_FLOAT, 1, 1);
    const double outside[] = {0, 1, -0.5, 50, NAN};
    for (size_t k = 0; k < COUNT(outside); k++)
        assert_error(FLAG_Quantile_fit(any, outside[k], X, X, beta, NULL, NULL),
                     FLAG_ERROR_ARGUMENT, "FLAG_Quantile_fit", "tau");
    assert_error(FLAG_Quantile_fit(any - 1, 0.5, X, X, beta, NULL, NULL), FLAG_ERROR_ARGUMENT,
                 "method");
    assert_error(FLAG_Quantile_fit(any, 0.5, bad, X, beta, NULL, NULL), FLAG_ERROR_ARGUMENT,
                 "X holds a NaN");
    assert_error(FLAG_Quantile_fit(any, 0.5, X, bad, beta, NULL, NULL), FLAG_ERROR_ARGUMENT,
                 "y holds a NaN");
    assert_error(FLAG_Quantile_fit(any, 0.5, X, beta, beta, NULL, NULL), FLAG_ERROR_SHAPE,
                 "y needs");
    assert_error(FLAG_Quantile_fit(any, 0.5, X, X, bad, NULL, NULL), FLAG_ERROR_SHAPE,
                 "beta needs");
    assert_error(FLAG_Quantile_fit(any, 0.5, X, X, beta, &beta, NULL), FLAG_ERROR_SHAPE,
                 "dual needs");
    assert_error(FLAG_Quantile_fit(any, 0.5, single, single, single, NULL, NULL), FLAG_ERROR_TYPE,
                 "FLAG_DOUBLE");

    const FLAG_Obj tiny = operand(1, 1, (double[]){1e-200}),
                   huge = operand(1, 1, (double[]){1e200});
    assert_error(FLAG_Quantile_fit(any, 0.5, tiny, huge, beta, NULL, NULL),
                 FLAG_ERROR_NO_CONVERGENCE, "overflows");
    assert_error(FLAG_Quantile_fit(any, 0.5, huge, tiny, beta, NULL, NULL),
                 FLAG_ERROR_NO_CONVERGENCE, "underflows");
    const FLAG_Obj ones = operand(3, 1, (double[]){1, 1, 1});
    const FLAG_Obj apart = operand(3, 1, (double[]){1e-200, 2e-200, 1e200});
    assert_error(FLAG_Quantile_fit(any, 0.5, ones, apart, beta, NULL, NULL),
                 FLAG_ERROR_NO_CONVERGENCE, "two elements of y");
    double kept = 0;
    assert_success(FLAG_Obj_get_scalar(beta, &kept, NULL));
    assert_that(kept == 7);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(random_problems_are_solved),
        library_test(ties_and_repeated_rows_are_solved),
        library_test(offsets_and_uneven_rows_are_solved),
        library_test(an_intercept_alone_is_the_samples_quantile),
        library_test(outliers_and_scales_leave_an_exact_fit_exact),
        library_test(subnormal_data_keeps_its_slope),
        library_test(times_in_microseconds_keep_their_slope),
        library_test(dependent_columns_get_zeros),
        library_test(a_polynomial_of_high_degree_is_fitted),
        library_test(wide_empty_and_zero_problems_are_solved),
        library_test(the_default_picks_by_size),
        library_test(bad_arguments_are_refused),
    };
    return RUN_TESTS(tests, argc, argv);
}
