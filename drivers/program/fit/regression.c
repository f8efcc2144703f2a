#include "regression.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "measure/matrix.h"

/* In epsilons of the response's variation, and as a divisor of its noise. */
enum { EXACT_TOLERANCE = 16 };

static double norm_of(FLAG_Obj x)
{
    return matrix_measure(FLAG_Nrm2, x);
}

/* The coefficient of term k is `value` in the design's units, where `noise` is as good as 0. */
static void set_coefficient(Regression *fit, const Design *design, int k, double value,
                            double noise)
{
    fit->coefficients[k] = design_unscale_coefficient(design, k, value);
    if (!isfinite(fit->coefficients[k]) || (fit->coefficients[k] == 0 && fabs(value) > noise))
        fit->in_range = false;
}

/* ---- A basis of the terms ---- */

/* With the terms divided by `norms`, pivoting brings forward a basis R11 of them. The best fits are
   then the z with [I W] z = x, where W = inv(R11) R12. */
typedef struct Basis {
    const Design *design;
    FLAG_Dim rank;
    int *order; /* the term at each place */
    double *norms;
    double *table;   /* [inv(R11), W, x], by columns */
    double *lengths; /* the norms of the rows of inv(R11) */
    double residual;
} Basis;

static double *entry(const Basis *basis, FLAG_Dim i, FLAG_Dim j)
{
    return &basis->table[i + j * basis->rank];
}

/* Divides the terms in R by their norms for the rank. Returns those, for free(). */
static double *normalize_terms(const Design *design, FLAG_Obj R)
{
    const FLAG_Dim m = FLAG_Obj_length(R);
    FLAG_Obj A = design_for_rank(design, R);
    double *a = matrix_download(A), *r = matrix_download(R);
    double *norms = allocate((size_t)design->terms, sizeof *norms);
    for (FLAG_Dim j = 0; j < design->terms; j++) {
        for (FLAG_Dim i = 0; i < m; i++)
            norms[j] = hypot(norms[j], a[i + j * m]);
        norms[j] = norms[j] > 0 ? norms[j] : 1;
        for (FLAG_Dim i = 0; i < m; i++)
            r[i + j * m] /= norms[j];
    }
    matrix_set(R, r);
    free(r);
    free(a);
    require(FLAG_Obj_free(&A));
    return norms;
}

/* R := Q^T R, with the terms in the order of the pivots. */
static void factor_with_pivoting(Basis *basis, FLAG_Obj R)
{
    const int n = basis->design->terms;
    const FLAG_Obj A = matrix_columns(R, 0, n);
    const FLAG_Dim k = FLAG_Obj_min_dim(A);
    FLAG_Obj t = matrix_create(FLAG_DOUBLE, k, 1), p = matrix_create(FLAG_INT, k, 1);
    require(FLAG_QR_piv(A, t, p, design_tolerance(basis->design), &basis->rank));
    require(FLAG_QR_apply_Q(FLAG_LEFT, FLAG_TRANSPOSE, A, t, matrix_columns(R, n, 1)));
    require(FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG,
                               matrix_rows(A, 0, basis->rank)));
    int *pivots = matrix_download(p), *order = allocate((size_t)n, sizeof *order);
    for (int j = 0; j < n; j++)
        order[j] = j;
    for (FLAG_Dim j = 0; j < k; j++) {
        const int other = order[j + pivots[j]];
        order[j + pivots[j]] = order[j];
        order[j] = other;
    }
    basis->order = order;
    free(pivots);
    require(FLAG_Obj_free(&t));
    require(FLAG_Obj_free(&p));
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

static double row_length(const Basis *basis, FLAG_Dim i)
{
    double length = 0;
    for (FLAG_Dim j = 0; j < basis->rank; j++)
        length = hypot(length, *entry(basis, i, j));
    return length;
}

/* Without basic term i, term j would miss the span by |W(i, j)| / lengths[i]. Where that is only
   rounding, W gets a zero. */
static Basis basis_of(const Design *design, FLAG_Obj triangle)
{
    FLAG_Obj R;
    require(FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, triangle, &R));
    Basis basis = {design, .norms = normalize_terms(design, R)};
    factor_with_pivoting(&basis, R);
    const FLAG_Dim r = basis.rank;
    basis.residual = norm_of(FLAG_Obj_view(R, r, design->terms, FLAG_Obj_length(R) - r, 1));
    invert_leading(matrix_rows(R, 0, r));
    basis.table = matrix_download(matrix_rows(R, 0, r));
    require(FLAG_Obj_free(&R));

    const double tolerance = design_tolerance(design);
    basis.lengths = allocate((size_t)r, sizeof *basis.lengths);
    for (FLAG_Dim i = 0; i < r; i++) {
        basis.lengths[i] = row_length(&basis, i);
        for (FLAG_Dim j = r; j < design->terms; j++)
            if (fabs(*entry(&basis, i, j)) <= tolerance * basis.lengths[i])
                *entry(&basis, i, j) = 0;
    }
    return basis;
}

static void basis_free(Basis *basis)
{
    free(basis->order);
    free(basis->norms);
    free(basis->table);
    free(basis->lengths);
}

/* Makes the row of the constant term, at place q, that of the data with its offsets. The term is
   basic, being orthogonal to the others. */
static void undo_centring(const Basis *basis, FLAG_Dim q)
{
    const Design *design = basis->design;
    const FLAG_Dim r = basis->rank, n = design->terms;
    double *offsets = allocate((size_t)n + 1, sizeof *offsets);
    for (FLAG_Dim j = 0; j < n; j++)
        offsets[j] = design_offset(design, basis->order[j]) / basis->norms[basis->order[j]];
    offsets[n] = design_offset(design, design->terms);

    const double norm = basis->norms[design->constant], tolerance = design_tolerance(design);
    for (FLAG_Dim j = 0; j <= n; j++) {
        double rest = j < r ? 0 : offsets[j], size = fabs(rest);
        for (FLAG_Dim i = 0; i < r; i++) {
            rest -= offsets[i] * *entry(basis, i, j);
            size += *entry(basis, i, j) != 0 ? fabs(offsets[i]) * basis->lengths[i] : 0;
        }
        const bool is_rounding = j >= r && j < n && fabs(rest) <= tolerance * size;
        *entry(basis, q, j) += is_rounding ? 0 : norm * rest;
    }
    basis->lengths[q] = row_length(basis, q);
    free(offsets);
}

/* ---- Least squares ---- */

static bool is_estimable(const Basis *basis, FLAG_Dim i)
{
    for (FLAG_Dim j = basis->rank; j < basis->design->terms; j++)
        if (*entry(basis, i, j) != 0)
            return false;
    return true;
}

/* Row i of [I W x], for coefficients in the units of the data, and scaled to stay in range. Its
   elements go to `row`, a stride apart, by their terms. */
static void write_equation(const Basis *basis, FLAG_Dim i, double *row, FLAG_Dim stride)
{
    const Design *design = basis->design;
    const FLAG_Dim n = design->terms;
    int top = INT_MIN;
    for (FLAG_Dim j = 0; j < n; j++) {
        const int k = basis->order[j];
        row[k * stride] = (j < basis->rank ? i == j : *entry(basis, i, j)) * basis->norms[k];
        if (row[k * stride] != 0 && design->term[k].exponent > top)
            top = design->term[k].exponent;
    }
    row[n * stride] = *entry(basis, i, n);
    for (FLAG_Dim k = 0; k <= n; k++)
        row[k * stride] = ldexp(row[k * stride], design->term[k].exponent - top);
}

/* The coefficients that the data does not determine := those of least norm. */
static void choose_least_norm(Regression *fit, const Basis *basis)
{
    const FLAG_Dim r = basis->rank, n = basis->design->terms;
    double *equations = allocate((size_t)(r * (n + 1)), sizeof *equations);
    FLAG_Dim count = 0;
    for (FLAG_Dim i = 0; i < r; i++)
        if (!fit->estimable[basis->order[i]])
            write_equation(basis, i, equations + count++, r);
    for (FLAG_Dim i = 0; i < count; i++)
        fit->in_range = fit->in_range && isfinite(equations[i + n * r]);

    FLAG_Obj E = matrix_create(FLAG_DOUBLE, r, n + 1), x = matrix_create(FLAG_DOUBLE, n, 1);
    matrix_set(E, equations);
    if (count > 0 && fit->in_range) {
        require(FLAG_Lstsq(FLAG_Obj_view(E, 0, 0, count, n), FLAG_Obj_view(E, 0, n, count, 1), x, 0,
                           NULL, NULL));
        double *least = matrix_download(x);
        for (FLAG_Dim k = 0; k < n; k++) {
            fit->coefficients[k] = fit->estimable[k] ? fit->coefficients[k] : least[k];
            fit->in_range = fit->in_range && isfinite(least[k]);
        }
        free(least);
    }
    require(FLAG_Obj_free(&x));
    require(FLAG_Obj_free(&E));
    free(equations);
}

/* The fit passes through the means. If a term with a huge offset has taken the constant's part, its
   tiny coefficient is right only beside the others, and gets its own digits from that. */
static void pass_through_means(Regression *fit, const Design *design)
{
    const Term *term = design->term;
    double miss = design_offset(design, design->terms);
    int largest = design->constant;
    for (int k = 0; k < design->terms; k++) {
        miss -= (k == design->constant ? 1 : design_offset(design, k)) *
                ldexp(fit->coefficients[k], term[k].exponent - term[design->terms].exponent);
        if (!fit->estimable[k] && term[k].origin != 0 && term[k].exponent > term[largest].exponent)
            largest = k;
    }
    if (largest != design->constant)
        fit->coefficients[largest] +=
            design_unscale_coefficient(design, largest, miss / design_offset(design, largest));
}

/* `rounding` is that of the residual. */
static void find_coefficients(Regression *fit, const Basis *basis, double rounding)
{
    const Design *design = basis->design;
    const double sigma = fit->freedom > 0 ? basis->residual / sqrt((double)fit->freedom) : NAN;
    for (int k = 0; k < design->terms; k++)
        fit->std_errors[k] = NAN;
    for (FLAG_Dim i = 0; i < basis->rank; i++) {
        const int k = basis->order[i];
        const double sensitivity = basis->lengths[i] / basis->norms[k];
        fit->basic[k] = true;
        fit->estimable[k] = is_estimable(basis, i);
        if (!fit->estimable[k])
            continue;
        set_coefficient(fit, design, k, *entry(basis, i, design->terms) / basis->norms[k],
                        rounding * sensitivity);
        fit->std_errors[k] = design_unscale_coefficient(design, k, sigma * sensitivity);
        fit->in_range = fit->in_range && !isinf(fit->std_errors[k]);
    }
    if (basis->rank < design->terms)
        choose_least_norm(fit, basis);
    if (design->constant != NO_TERM && !fit->estimable[design->constant])
        pass_through_means(fit, design);
}

/* The norm that R^2 compares with: about the mean under an intercept, and otherwise about 0. */
static double baseline_of(const Design *design, double variation)
{
    const Term *response = &design->term[design->terms];
    if (design->constant == NO_TERM || design->term[design->constant].column == ONES)
        return variation;
    return hypot(variation, sqrt(design->total_weight) * (response->origin + response->centre));
}

Regression regression_fit(const Design *design, FLAG_Obj R)
{
    Basis basis = basis_of(design, R);
    double *centred = allocate((size_t)design->terms, sizeof *centred);
    for (FLAG_Dim i = 0; i < basis.rank; i++)
        centred[basis.order[i]] = *entry(&basis, i, design->terms) / basis.norms[basis.order[i]];
    for (FLAG_Dim i = 0; i < basis.rank; i++)
        if (basis.order[i] == design->constant)
            undo_centring(&basis, i);

    const size_t n = (size_t)design->terms;
    const double variation = norm_of(matrix_columns(R, design->terms, 1));
    const double rounding = EXACT_TOLERANCE * DBL_EPSILON * variation +
                            sqrt(design->total_weight) * design->term[n].noise / EXACT_TOLERANCE;
    const double residual = fmin(basis.residual, variation);
    const double unexplained = residual / baseline_of(design, variation);
    Regression fit = {
        .rank = basis.rank,
        .freedom = design->rows - basis.rank,
        .coefficients = allocate(n, sizeof *fit.coefficients),
        .std_errors = allocate(n, sizeof *fit.std_errors),
        .centred = centred,
        .estimable = allocate(n, sizeof *fit.estimable),
        .basic = allocate(n, sizeof *fit.basic),
        .residual = design_unscale(design, residual),
        .r_squared = (1 - unexplained) * (1 + unexplained),
        .exact = residual <= rounding,
        .in_range = true,
    };
    find_coefficients(&fit, &basis, rounding);
    basis_free(&basis);
    return fit;
}

void regression_free(Regression *fit)
{
    free(fit->coefficients);
    free(fit->std_errors);
    free(fit->centred);
    free(fit->estimable);
    free(fit->basic);
}

/* ---- Quantiles ---- */

/* From those of the basic terms, in `beta`. */
static void set_quantile_coefficients(Regression *fit, const Design *design, const Design *basic,
                                      FLAG_Obj beta)
{
    double *values = matrix_download(beta), constant = design_offset(basic, basic->terms);
    for (int j = 0; j < basic->terms; j++)
        constant -= design_offset(basic, j) * values[j];
    fit->in_range = true;
    for (int k = 0, j = 0; k < design->terms; k++) {
        fit->centred[k] = fit->basic[k] ? values[j++] : 0;
        set_coefficient(fit, design, k, fit->centred[k] + (k == design->constant ? constant : 0),
                        design_tolerance(design));
    }
    free(values);
}

FLAG_Error regression_quantile(Design *design, double tau, FLAG_Quantile_method method,
                               Regression *fit, FLAG_Quantile_result *result)
{
    design_for_quantile(design);
    Design basic = design_subset(design, fit->basic);
    const FLAG_Dim n = basic.terms;
    FLAG_Obj A = matrix_create(FLAG_DOUBLE, basic.rows, n + 1);
    FLAG_Obj beta = matrix_create(FLAG_DOUBLE, n, 1);
    design_load(&basic, 0, A);
    progress("fitting the quantile");
    const FLAG_Error error = FLAG_Quantile_fit(method, tau, matrix_columns(A, 0, n),
                                               matrix_columns(A, n, 1), beta, NULL, result);
    if (error == FLAG_SUCCESS) {
        set_quantile_coefficients(fit, design, &basic, beta);
        result->objective = design_unscale(design, result->objective);
        fit->in_range = fit->in_range && isfinite(result->objective);
        fit->rank = result->rank;
    }
    require(FLAG_Obj_free(&beta));
    require(FLAG_Obj_free(&A));
    design_free(&basic);
    return error;
}
