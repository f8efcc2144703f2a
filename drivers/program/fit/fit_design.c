#include "fit_design.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "measure/matrix.h"

/* The rows go to the device in blocks of about this size. */
enum { BLOCK_ELEMENTS = 1 << 20 };

/* In epsilons. Data that was saved with 15 digits is collinear only to within SAVED_NOISE. A column
   that varies little beside its offset is trusted to 1 / RESOLUTION of its range, but never beyond
   LEAST_NOISE. */
enum { SAVED_NOISE = 256, LEAST_NOISE = 2, RESOLUTION = 4096 };

static FLAG_Dim smaller(FLAG_Dim a, FLAG_Dim b)
{
    return a < b ? a : b;
}

static const double *row_of(const Design *design, FLAG_Dim i)
{
    return sample_row(design->sample, (size_t)i);
}

/* ---- Weights ---- */

static double weight_of(const Design *design, FLAG_Dim i)
{
    const Sample *sample = design->sample;
    const int column = sample->predictors + 1;
    if (!sample->has_weights)
        return 1;
    return ldexp(sample->numbers.origins[column].value + row_of(design, i)[column],
                 -2 * design->weight_exponent);
}

static void measure_weights(Design *design)
{
    double most = DBL_MIN;
    for (FLAG_Dim i = 0; i < design->rows; i++)
        most = fmax(most, weight_of(design, i));
    design->weight_exponent = ilogb(most) / 2;
    for (FLAG_Dim i = 0; i < design->rows; i++)
        design->total_weight += weight_of(design, i);
}

/* ---- The terms ---- */

static double value_of(const Term *term, const double *row)
{
    if (term->column == ONES)
        return 0;
    const double value = row[term->column];
    return term->level == NO_LEVEL || isnan(value) ? value : value == term->level;
}

/* Of a term, less its origin. */
typedef struct Extent {
    double first, least, most;
    double scale, sum; /* of the scaled and weighted differences from the first row */
} Extent;

static double origin_of(const Design *design, const Term *term)
{
    return term->column == ONES ? 1 : design->sample->numbers.origins[term->column].value;
}

static int exponent_of(double origin, Extent extent)
{
    const double size = fmax(fabs(origin + extent.least), fabs(origin + extent.most));
    return size > 0 ? ilogb(fmax(size, DBL_MIN)) : 0;
}

/* For free(). */
static Extent *measure_terms(const Design *design)
{
    const int n = design->terms + 1;
    const Term *term = design->term;
    Extent *extents = allocate((size_t)n, sizeof *extents);
    for (int k = 0; k < n; k++)
        extents[k].first = extents[k].least = extents[k].most =
            value_of(&term[k], row_of(design, 0));
    for (FLAG_Dim i = 0; i < design->rows; i++) {
        const double *row = row_of(design, i);
        for (int k = 0; k < n; k++) {
            const double value = value_of(&term[k], row);
            extents[k].least = value < extents[k].least ? value : extents[k].least;
            extents[k].most = value > extents[k].most ? value : extents[k].most;
        }
    }
    for (int k = 0; k < n; k++)
        extents[k].scale = ldexp(1, -exponent_of(origin_of(design, &term[k]), extents[k]));
    for (FLAG_Dim i = 0; i < design->rows; i++) {
        const double *row = row_of(design, i), weight = weight_of(design, i);
        for (int k = 0; k < n; k++)
            extents[k].sum += weight * (extents[k].scale * value_of(&term[k], row) -
                                        extents[k].scale * extents[k].first);
    }
    return extents;
}

/* The mean is measured from the first row, so that a constant column becomes exactly zero. */
static void centre_term(const Design *design, Term *term, Extent extent)
{
    const double scale = extent.scale, range = scale * extent.most - scale * extent.least;
    term->exponent = -ilogb(scale);
    term->origin = scale * origin_of(design, term);
    term->centre = scale * extent.first + extent.sum / design->total_weight;
    term->is_constant = range == 0;
    term->has_huge_offset = range > 0 && range < sqrt(DBL_EPSILON) * fabs(term->origin);
    const double rounding = DBL_EPSILON * fabs(term->origin + term->centre);
    if (term->column != ONES && !numbers_are_exact(&design->sample->numbers, term->column))
        term->noise =
            fmax(LEAST_NOISE * rounding, fmin(SAVED_NOISE * rounding, range / RESOLUTION));
}

static void list_terms(Design *design, bool intercept, bool all_stay)
{
    const Sample *sample = design->sample;
    size_t most = 2;
    for (int j = 0; j < sample->predictors; j++)
        most += 1 + (size_t)sample->variables[j].category.count;
    Term *term = design->term = allocate(most, sizeof *term);
    if (intercept)
        *term++ = (Term){ONES, .level = NO_LEVEL};
    bool has_reference = intercept;
    for (int j = 0; j <= sample->predictors; j++) {
        const int levels = sample->variables[j].category.count;
        if (levels == 0)
            *term++ = (Term){j, .level = NO_LEVEL};
        for (int level = has_reference; level < levels; level++)
            *term++ = (Term){j, .level = level};
        has_reference |= levels > 0 && all_stay;
    }
    design->terms = (int)(term - design->term) - 1;
}

static int first_constant(const Design *design)
{
    for (int k = 0; k < design->terms; k++)
        if (design->term[k].is_constant && design->term[k].origin + design->term[k].centre != 0)
            return k;
    return NO_TERM;
}

Design design_of(const Sample *sample, bool intercept, bool all_stay)
{
    Design design = {sample, .rows = (FLAG_Dim)sample->rows};
    measure_weights(&design);
    list_terms(&design, intercept, all_stay);
    Extent *extents = measure_terms(&design);
    bool centres = intercept || all_stay;
    for (int k = 0; k <= design.terms; k++) {
        centre_term(&design, &design.term[k], extents[k]);
        centres |= design.term[k].has_huge_offset;
    }
    free(extents);

    design.constant = centres ? first_constant(&design) : NO_TERM;
    for (int k = 0; k <= design.terms; k++) {
        if (design.constant != NO_TERM && k != design.constant)
            continue;
        design.term[k].centre = -design.term[k].origin;
        design.term[k].noise = 0;
    }
    return design;
}

Design design_subset(const Design *design, const bool *stays)
{
    Design subset = *design;
    subset.terms = 0;
    subset.constant = NO_TERM;
    subset.term = allocate((size_t)design->terms + 1, sizeof *subset.term);
    for (int k = 0; k < design->terms; k++) {
        if (k == design->constant)
            subset.constant = subset.terms;
        if (stays[k])
            subset.term[subset.terms++] = design->term[k];
    }
    subset.term[subset.terms] = design->term[design->terms];
    return subset;
}

void design_free(Design *design)
{
    free(design->term);
}

void design_for_quantile(Design *design)
{
    design->weighs_linearly = true;
    for (int k = 0; k <= design->terms; k++)
        if (design->constant != NO_TERM && k != design->constant)
            design->term[k].centre = 0;
}

static double element_of(const Term *term, double scale, const double *row)
{
    return scale * value_of(term, row) - term->centre;
}

double design_element(const Design *design, int k, const double *row)
{
    return element_of(&design->term[k], ldexp(1, -design->term[k].exponent), row);
}

/* The value of the constant term. */
static double level_of(const Design *design)
{
    return design_element(design, design->constant, row_of(design, 0));
}

double design_offset(const Design *design, int k)
{
    const Term *term = &design->term[k];
    return design->constant == NO_TERM ? 0 : (term->origin + term->centre) / level_of(design);
}

double design_unscale(const Design *design, double value)
{
    return ldexp(value, design->term[design->terms].exponent +
                            design->weight_exponent * (design->weighs_linearly ? 2 : 1));
}

double design_unscale_coefficient(const Design *design, int k, double value)
{
    return ldexp(value, design->term[design->terms].exponent - design->term[k].exponent);
}

/* ---- The matrix ---- */

void design_load(const Design *design, FLAG_Dim first, FLAG_Obj A)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = design->terms + 1;
    const FLAG_Dim most = smaller(m, BLOCK_ELEMENTS / n + 1);
    double *scales = allocate((size_t)n, sizeof *scales);
    double *block = allocate((size_t)(most * n), sizeof *block);
    for (FLAG_Dim j = 0; j < n; j++)
        scales[j] = ldexp(1, -design->term[j].exponent);
    for (FLAG_Dim done = 0, b; done < m; done += b) {
        b = smaller(most, m - done);
        for (FLAG_Dim i = 0; i < b; i++) {
            const double *row = row_of(design, first + done + i);
            const double weight = weight_of(design, first + done + i);
            const double factor = design->weighs_linearly ? weight : sqrt(weight);
            for (FLAG_Dim j = 0; j < n; j++)
                block[i + j * b] = factor * element_of(&design->term[j], scales[j], row);
        }
        matrix_set(matrix_rows(A, done, b), block);
    }
    free(block);
    free(scales);
}

/* Each block of rows is factored below the triangle of those before it. */
FLAG_Obj design_triangle(const Design *design)
{
    const FLAG_Dim m = design->rows, n = design->terms + 1;
    const FLAG_Dim room = smaller(m, 2 * n + BLOCK_ELEMENTS / n);
    FLAG_Obj A = matrix_create(FLAG_DOUBLE, room, n), R;
    FLAG_Obj t = matrix_create(FLAG_DOUBLE, smaller(m, n), 1);
    FLAG_Dim k = 0; /* the rows of the triangle */
    for (FLAG_Dim done = 0, b; done < m; done += b) {
        progress("fitting, row %lld of %lld", (long long)done, (long long)m);
        b = smaller(room - k, m - done);
        design_load(design, done, matrix_rows(A, k, b));
        require(FLAG_QR(matrix_rows(A, 0, k + b), t));
        k = smaller(m, n);
        require(FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, matrix_rows(A, 0, k)));
    }
    require(FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, matrix_rows(A, 0, k), &R));
    require(FLAG_Obj_free(&A));
    require(FLAG_Obj_free(&t));
    return R;
}

double design_tolerance(const Design *design)
{
    return DBL_EPSILON * fmax(SAVED_NOISE, fmax((double)design->rows, design->terms));
}

FLAG_Obj design_for_rank(const Design *design, FLAG_Obj R)
{
    FLAG_Obj A;
    require(FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, matrix_columns(R, 0, design->terms), &A));
    if (design->constant == NO_TERM)
        return A;
    double *multiples = allocate((size_t)design->terms, sizeof *multiples);
    for (int k = 0; k < design->terms; k++)
        multiples[k] = design->term[k].noise / design_tolerance(design) / level_of(design);
    FLAG_Obj v = matrix_create(FLAG_DOUBLE, design->terms, 1);
    matrix_set(v, multiples);
    require(FLAG_Ger(FLAG_ONE, matrix_columns(R, design->constant, 1), v, A));
    require(FLAG_Obj_free(&v));
    free(multiples);
    return A;
}
