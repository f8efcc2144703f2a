#include "quantile.h"

#include <math.h>
#include <stdlib.h>

#include "measure/matrix.h"
#include "measure/residual.h"
#include "operations/catalog.h"

static const double tau = 0.5;

/* The work depends on the iterations. */
static double unknown_flops(const FLAG_Obj *in)
{
    (void)in;
    return NAN;
}

static void randomize(const FLAG_Obj *in)
{
    lstsq_operation.randomize(in);
}

static FLAG_Error simplex(FLAG_Obj A, FLAG_Obj b, FLAG_Obj x, FLAG_Obj d)
{
    return FLAG_Quantile_fit(FLAG_QUANTILE_SIMPLEX, tau, A, b, x, &d, NULL);
}

static FLAG_Error interior(FLAG_Obj A, FLAG_Obj b, FLAG_Obj x, FLAG_Obj d)
{
    return FLAG_Quantile_fit(FLAG_QUANTILE_INTERIOR, tau, A, b, x, &d, NULL);
}

/* The objective less d^T r, which no fit can go below if A^T d = 0. NaN if d is out of bounds. */
static double duality_gap(FLAG_Obj A, FLAG_Obj b, FLAG_Obj x, FLAG_Obj dual)
{
    FLAG_Obj R = matrix_copy(b);
    matrix_multiply(FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A, x, FLAG_ONE, R);
    double *r = matrix_download(R), *d = matrix_download(dual), gap = 0;
    for (FLAG_Dim i = 0; i < FLAG_Obj_length(R); i++)
        gap += d[i] >= tau - 1 && d[i] <= tau ? r[i] * ((r[i] > 0 ? tau : tau - 1) - d[i]) : NAN;
    free(d);
    free(r);
    require(FLAG_Obj_free(&R));
    return gap;
}

/* The larger of gap / (sqrt(m) |b| eps) and max |A^T d| / (sqrt(m) |A| eps), in the 1-norm. */
static double residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    const FLAG_Obj A = in[0], product = out[2];
    const double unit = sqrt((double)FLAG_Obj_length(A)) * residual_roundoff(A);
    const double gap = duality_gap(A, in[1], out[2], out[3]) / matrix_norm(in[1]);
    matrix_multiply(FLAG_TRANSPOSE, FLAG_ONE, A, out[3], FLAG_ZERO, product);
    return residual_worse(gap, matrix_measure(FLAG_Max_abs_value, product) / matrix_norm(A)) / unit;
}

const Operation quantile_operation = {
    .name = "quantile",
    .summary = "median regression",
    .operands = {{"A", "m", "n", .access = FLAG_IN},
                 {"b", "m", "1", .access = FLAG_IN},
                 {"beta", "n", "1", .access = FLAG_OUT},
                 {"d", "m", "1", .access = FLAG_OUT}},
    .flops = unknown_flops,
    .randomize = randomize,
    .residual = residual,
    .variants = {FLAG_VARIANT(simplex), FLAG_VARIANT(interior)},
    .builtin = &(const Builtin){.bare = true},
};
