#include "quantile.h"

#include <math.h>
#include <stdlib.h>

#include "measure/matrix.h"
#include "measure/residual.h"
#include "operations/catalog.h"

static const double tau = 0.5;

const Variant quantile_simplex = {.name = "simplex", .kind = VARIANT_default};
const Variant quantile_interior = {.name = "interior", .kind = VARIANT_default};

/* The work depends on the iterations. */
static double unknown_flops(double m, double n)
{
    (void)m, (void)n;
    return NAN;
}

static void observe(FLAG_Obj A, FLAG_Obj b)
{
    lstsq_operation.right_side(A, b);
}

static FLAG_Obj coefficients(const Problem *problem)
{
    return FLAG_Obj_view(problem->x, 0, 0, FLAG_Obj_width(problem->A), 1);
}

static FLAG_Obj dual(const Problem *problem)
{
    return FLAG_Obj_view(problem->scratch, 0, 0, FLAG_Obj_length(problem->A), 1);
}

static FLAG_Error run(const Variant *variant, const Problem *problem)
{
    const FLAG_Obj d = dual(problem);
    return FLAG_Quantile_fit(variant == &quantile_simplex ? FLAG_QUANTILE_SIMPLEX
                                                          : FLAG_QUANTILE_INTERIOR,
                             tau, problem->A, problem->b, coefficients(problem), &d, NULL);
}

/* The objective less d^T r, which no fit can go below if A^T d = 0. NaN if d is out of bounds. */
static double duality_gap(const Problem *problem)
{
    FLAG_Obj R;
    require(FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, problem->b, &R));
    matrix_multiply(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, problem->input, coefficients(problem),
                    FLAG_ONE, R);
    double *r = matrix_download(R), *d = matrix_download(dual(problem)), gap = 0;
    for (FLAG_Dim i = 0; i < FLAG_Obj_length(R); i++)
        gap += d[i] >= tau - 1 && d[i] <= tau ? r[i] * ((r[i] > 0 ? tau : tau - 1) - d[i]) : NAN;
    free(d);
    free(r);
    require(FLAG_Obj_free(&R));
    return gap;
}

/* The larger of gap / (sqrt(m) |b| eps) and max |A^T d| / (sqrt(m) |A| eps), in the 1-norm. */
static double residual(const Problem *problem)
{
    const FLAG_Obj A = problem->input, product = coefficients(problem);
    const double unit = sqrt((double)FLAG_Obj_length(A)) * residual_roundoff(A);
    const double gap = duality_gap(problem) / matrix_norm(problem->b);
    matrix_multiply(FLAG_TRANSPOSE, FLAG_ONE, A, dual(problem), FLAG_ZERO, product);
    return residual_worse(gap, matrix_measure(FLAG_Max_abs_value, product) / matrix_norm(A)) / unit;
}

const Operation quantile_operation = {
    .name = "quantile",
    .summary = "median regression",
    .flops = unknown_flops,
    .randomize = matrix_randomize_positive,
    .right_side = observe,
    .accepts = operation_accepts_all,
    .run = run,
    .residual = residual,
};
