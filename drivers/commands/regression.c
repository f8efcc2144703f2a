#include "regression.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "matrix.h"

/* The rows go to the device in blocks of about BLOCK_ELEMENTS. Data that was saved with 15 digits
   is collinear only to within LEAST_TOLERANCE epsilons. */
enum { BLOCK_ELEMENTS = 1 << 20, LEAST_TOLERANCE = 256, EXACT_TOLERANCE = 16 };

static FLAG_Dim smaller(FLAG_Dim a, FLAG_Dim b)
{
    return a < b ? a : b;
}

static FLAG_Obj copy_of(FLAG_Obj A)
{
    FLAG_Obj copy;
    require(FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, A, &copy));
    return copy;
}

/* ---- From the sample to a triangle ---- */

/* Measured from the first row, so that a constant column has its exact value as its mean. */
static void find_means(const Sample *sample, double *means)
{
    const size_t n = (size_t)sample->columns;
    const double *first = sample->values, weight = 1 / (double)sample->rows;
    for (size_t i = 0; i < sample->rows; i++)
        for (size_t j = 0; j < n; j++)
            means[j] += weight * (sample->values[i * n + j] - first[j]);
    for (size_t j = 0; j < n; j++)
        means[j] += first[j];
}

/* A := rows of the sample from `first` on, less `shift`, after a column of ones if A has room. */
static void load_rows(const Sample *sample, FLAG_Dim first, const double *shift, FLAG_Obj A)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A), ones = n - sample->columns;
    double *block = allocate((size_t)(m * n), sizeof *block);
    for (FLAG_Dim i = 0; i < m; i++) {
        const double *row = sample->values + (first + i) * sample->columns;
        for (FLAG_Dim j = 0; j < n; j++)
            block[i + j * m] = j < ones ? 1 : row[j - ones] - shift[j];
    }
    require(FLAG_Obj_set_from_buffer(block, &A));
    free(block);
}

/* Adding a multiple of the column of ones to another column changes only the first row of R. */
static void undo_shift(FLAG_Obj R, const double *shift)
{
    const FLAG_Obj top = matrix_rows(R, 0, 1);
    double *row = matrix_download(top);
    for (FLAG_Dim j = 1; j < FLAG_Obj_width(R); j++)
        row[j] += row[0] * shift[j];
    require(FLAG_Obj_set_from_buffer(row, &top));
    free(row);
}

/* Each block of rows is factored below the triangle of those before it. With an intercept the
   columns are centred first, so that large means cost the slopes no digits. */
FLAG_Obj regression_triangle(const Sample *sample, bool intercept)
{
    const FLAG_Dim m = (FLAG_Dim)sample->rows, n = sample->columns + intercept;
    const FLAG_Dim room = smaller(m, 2 * n + BLOCK_ELEMENTS / n);
    double *shift = allocate((size_t)n, sizeof *shift);
    if (intercept)
        find_means(sample, shift + 1);

    FLAG_Obj A = matrix_create(FLAG_DOUBLE, room, n);
    FLAG_Obj t = matrix_create(FLAG_DOUBLE, smaller(m, n), 1);
    FLAG_Dim k = 0; /* the rows of the triangle */
    for (FLAG_Dim done = 0, b; done < m; done += b) {
        progress("fitting, row %lld of %lld", (long long)done, (long long)m);
        b = smaller(room - k, m - done);
        load_rows(sample, done, shift, matrix_rows(A, k, b));
        require(FLAG_QR(matrix_rows(A, 0, k + b), t));
        k = smaller(m, n);
        require(FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, matrix_rows(A, 0, k)));
    }

    const FLAG_Obj R = copy_of(matrix_rows(A, 0, k));
    if (intercept)
        undo_shift(R, shift);
    require(FLAG_Obj_free(&A));
    require(FLAG_Obj_free(&t));
    free(shift);
    return R;
}

/* ---- Standard errors ---- */

/* Divides each column of A that is not zero by its norm. Returns the norms, for free(). */
static double *normalize_columns(FLAG_Obj A)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A);
    double *a = matrix_download(A), *norms = allocate((size_t)n, sizeof *norms);
    for (FLAG_Dim j = 0; j < n; j++) {
        for (FLAG_Dim i = 0; i < m; i++)
            norms[j] = hypot(norms[j], a[i + j * m]);
        for (FLAG_Dim i = 0; i < m && norms[j] > 0; i++)
            a[i + j * m] /= norms[j];
    }
    require(FLAG_Obj_set_from_buffer(a, &A));
    free(a);
    return norms;
}

/* A P^T = Q R in place. Returns the column that went to each place, for free(). */
static FLAG_Dim *factor_with_pivoting(FLAG_Obj A)
{
    const FLAG_Dim n = FLAG_Obj_width(A), k = FLAG_Obj_min_dim(A);
    FLAG_Obj t = matrix_create(FLAG_DOUBLE, k, 1), p = matrix_create(FLAG_INT, k, 1);
    require(FLAG_QR_piv(A, t, p, 0, NULL));
    int *pivots = matrix_download(p);
    FLAG_Dim *order = allocate((size_t)n, sizeof *order);
    for (FLAG_Dim j = 0; j < n; j++)
        order[j] = j;
    for (FLAG_Dim j = 0; j < k; j++) {
        const FLAG_Dim other = order[j + pivots[j]];
        order[j + pivots[j]] = order[j];
        order[j] = other;
    }
    free(pivots);
    require(FLAG_Obj_free(&t));
    require(FLAG_Obj_free(&p));
    return order;
}

/* [R11 R12] := [inv(R11), inv(R11) R12], for a square R11. */
static void invert_leading(FLAG_Obj R)
{
    const FLAG_Dim r = FLAG_Obj_length(R);
    const FLAG_Obj R11 = matrix_columns(R, 0, r), R12 = matrix_columns(R, r, FLAG_Obj_width(R) - r);
    require(FLAG_Trsm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG,
                      FLAG_ONE, R11, R12));
    require(FLAG_Trinv(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, R11));
}

/* Pivoting brings forward a basis R11 of the columns, and W = inv(R11) R12 gives the others in that
   basis. Let s be the norm of row i of inv(R11). Without basis column i, column j would miss the
   span by |W(i, j)| / s. If none does, coefficient i is estimable, with the standard error sigma
   s. */
static void find_std_errors(Regression *fit, FLAG_Obj terms, double tolerance)
{
    const double sigma = fit->freedom > 0 ? fit->residual / sqrt((double)fit->freedom) : NAN;
    const FLAG_Dim r = fit->rank, n = fit->terms;
    FLAG_Obj R = copy_of(terms);
    double *norms = normalize_columns(R);
    FLAG_Dim *order = factor_with_pivoting(R);
    invert_leading(matrix_rows(R, 0, r));
    double *inverse = matrix_download(matrix_rows(R, 0, r));

    for (FLAG_Dim j = 0; j < n; j++)
        fit->std_errors[j] = NAN;
    for (FLAG_Dim i = 0; i < r; i++) {
        double s = 0, use = 0;
        for (FLAG_Dim j = i; j < r; j++)
            s = hypot(s, inverse[i + j * r]);
        for (FLAG_Dim j = r; j < n; j++)
            use = fmax(use, fabs(inverse[i + j * r]));
        fit->estimable[order[i]] = use <= tolerance * s;
        if (fit->estimable[order[i]])
            fit->std_errors[order[i]] = sigma / norms[order[i]] * s;
    }
    free(inverse);
    free(order);
    free(norms);
    require(FLAG_Obj_free(&R));
}

/* ---- The fit ---- */

/* The intercept takes up the first row, which holds the means. It would add only rounding. */
static void measure_residual(Regression *fit, FLAG_Obj R, FLAG_Obj x, bool intercept)
{
    const FLAG_Obj centred = matrix_rows(R, intercept, FLAG_Obj_length(R) - intercept);
    FLAG_Obj r = copy_of(matrix_columns(centred, fit->terms, 1));
    const double variation = matrix_measure(FLAG_Nrm2, r);
    require(FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE,
                      matrix_columns(centred, 0, fit->terms), x, FLAG_ONE, r));
    fit->residual = fit->freedom > 0 ? fmin(matrix_measure(FLAG_Nrm2, r), variation) : 0;
    const double unexplained = fit->residual / variation;
    fit->r_squared = (1 - unexplained) * (1 + unexplained);
    require(FLAG_Obj_free(&r));
}

double regression_tolerance(FLAG_Dim rows, FLAG_Dim terms)
{
    return DBL_EPSILON * fmax(LEAST_TOLERANCE, fmax((double)rows, (double)terms));
}

Regression regression_fit(FLAG_Obj R, FLAG_Dim rows, bool intercept)
{
    const FLAG_Dim n = FLAG_Obj_width(R) - 1;
    const FLAG_Obj terms = matrix_columns(R, 0, n), response = matrix_columns(R, n, 1);
    const double tolerance = regression_tolerance(rows, n);
    Regression fit = {
        .terms = n,
        .std_errors = allocate((size_t)n, sizeof *fit.std_errors),
        .estimable = allocate((size_t)n, sizeof *fit.estimable),
    };

    FLAG_Obj x = matrix_create(FLAG_DOUBLE, n, 1);
    require(FLAG_Lstsq(terms, response, x, tolerance, &fit.rank, NULL));
    fit.coefficients = matrix_download(x);
    fit.freedom = rows - fit.rank;
    measure_residual(&fit, R, x, intercept);
    require(FLAG_Obj_free(&x));

    find_std_errors(&fit, terms, tolerance);
    fit.exact = fit.residual <= EXACT_TOLERANCE * DBL_EPSILON * matrix_measure(FLAG_Nrm2, response);
    return fit;
}

void regression_free(Regression *fit)
{
    free(fit->coefficients);
    free(fit->std_errors);
    free(fit->estimable);
}

/* ---- Quantiles ---- */

double *regression_quantile(const Sample *sample, bool intercept, double tau,
                            FLAG_Quantile_method method, FLAG_Quantile_result *result)
{
    const FLAG_Dim m = (FLAG_Dim)sample->rows, n = sample->columns - 1 + intercept;
    FLAG_Obj A = matrix_create(FLAG_DOUBLE, m, n + 1), beta = matrix_create(FLAG_DOUBLE, n, 1);
    require(FLAG_Set(FLAG_ONE, matrix_columns(A, 0, intercept)));
    require(FLAG_Copy_buffer_to_object(FLAG_NO_TRANSPOSE, m, sample->columns, sample->values,
                                       sample->columns, 1, 0, intercept, A));
    progress("fitting the quantile");
    const FLAG_Error error = FLAG_Quantile_fit(method, tau, matrix_columns(A, 0, n),
                                               matrix_columns(A, n, 1), beta, NULL, result);

    /* The values are finite, so only a norm that overflows can be refused. */
    if (error == FLAG_ERROR_ARGUMENT || is_numerical(error)) {
        say("%s: %s; try rescaling the columns, or another --method", sample->path,
            FLAG_Status_message());
        FLAG_Status_clear();
    } else {
        require(error);
    }
    double *coefficients = error == FLAG_SUCCESS ? matrix_download(beta) : NULL;
    require(FLAG_Obj_free(&beta));
    require(FLAG_Obj_free(&A));
    return coefficients;
}
