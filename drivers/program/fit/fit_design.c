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
    return design->numbers.values + i * design->numbers.columns;
}

/* ---- The terms ---- */

/* Of each column of the numbers, less its origin. */
typedef struct Extent {
    double least, most;
    double scale, sum; /* of the scaled differences from the first row */
} Extent;

static int exponent_of(double origin, Extent extent)
{
    const double size = fmax(fabs(origin + extent.least), fabs(origin + extent.most));
    return size > 0 ? ilogb(fmax(size, DBL_MIN)) : 0;
}

/* For free(). */
static Extent *measure_columns(const Design *design)
{
    const int n = design->numbers.columns;
    const double *first = row_of(design, 0);
    Extent *extents = allocate((size_t)n, sizeof *extents);
    for (int j = 0; j < n; j++)
        extents[j].least = extents[j].most = first[j];
    for (FLAG_Dim i = 0; i < design->rows; i++) {
        const double *row = row_of(design, i);
        for (int j = 0; j < n; j++) {
            extents[j].least = row[j] < extents[j].least ? row[j] : extents[j].least;
            extents[j].most = row[j] > extents[j].most ? row[j] : extents[j].most;
        }
    }
    for (int j = 0; j < n; j++)
        extents[j].scale = ldexp(1, -exponent_of(design->numbers.origins[j].value, extents[j]));
    for (FLAG_Dim i = 0; i < design->rows; i++)
        for (int j = 0; j < n; j++)
            extents[j].sum += extents[j].scale * row_of(design, i)[j] - extents[j].scale * first[j];
    return extents;
}

/* The mean is measured from the first row, so that a constant column becomes exactly zero. */
static Term centred_term(const Design *design, int column, Extent extent)
{
    const double scale = extent.scale, range = scale * extent.most - scale * extent.least;
    Term term = {column, -ilogb(scale), scale * design->numbers.origins[column].value,
                 scale * row_of(design, 0)[column] + extent.sum / (double)design->rows,
                 .is_constant = range == 0};
    const double rounding = DBL_EPSILON * fabs(term.origin + term.centre);
    term.has_huge_offset = range > 0 && range < sqrt(DBL_EPSILON) * fabs(term.origin);
    if (!numbers_are_exact(&design->numbers, column))
        term.noise = fmax(LEAST_NOISE * rounding, fmin(SAVED_NOISE * rounding, range / RESOLUTION));
    return term;
}

static int first_constant(const Design *design)
{
    for (int k = 0; k < design->terms; k++)
        if (design->term[k].is_constant && design->term[k].origin + design->term[k].centre != 0)
            return k;
    return NO_TERM;
}

Design design_of(Numbers numbers, bool intercept, bool all_stay)
{
    Design design = {numbers, (FLAG_Dim)numbers.rows, .terms = numbers.columns - 1 + intercept};
    design.term = allocate((size_t)design.terms + 1, sizeof *design.term);
    if (intercept)
        design.term[0] = (Term){ONES, .origin = 1, .is_constant = true};
    Extent *extents = measure_columns(&design);
    bool centres = intercept || all_stay;
    for (int j = 0; j < numbers.columns; j++) {
        design.term[intercept + j] = centred_term(&design, j, extents[j]);
        centres |= design.term[intercept + j].has_huge_offset;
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
    Design subset = {design->numbers, design->rows, .constant = NO_TERM};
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

void design_forget_means(Design *design)
{
    for (int k = 0; k <= design->terms; k++)
        if (design->constant != NO_TERM && k != design->constant)
            design->term[k].centre = 0;
}

static double element_of(const Term *term, double scale, const double *row)
{
    return (term->column == ONES ? 0 : scale * row[term->column]) - term->centre;
}

/* The value of the constant term. */
static double level_of(const Design *design)
{
    const Term *term = &design->term[design->constant];
    return element_of(term, ldexp(1, -term->exponent), row_of(design, 0));
}

double design_offset(const Design *design, int k)
{
    const Term *term = &design->term[k];
    return design->constant == NO_TERM ? 0 : (term->origin + term->centre) / level_of(design);
}

double design_unscale(const Design *design, double value)
{
    return ldexp(value, design->term[design->terms].exponent);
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
        for (FLAG_Dim i = 0; i < b; i++)
            for (FLAG_Dim j = 0; j < n; j++)
                block[i + j * b] =
                    element_of(&design->term[j], scales[j], row_of(design, first + done + i));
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
