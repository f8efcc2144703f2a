/* Sums down each column: dot products, and norms as the BLAS's nrm2 gives them and as LAPACK's
   laqps downdates them. The squares are summed in long double, whose range holds them all. */
#include <float.h>
#include <math.h>

#include "core/element.h"
#include "host/host.h"

/* Of column j of a - v f^H. */
static double norm_of_difference(flag_view a, flag_view v, flag_view f, FLAG_Dim j)
{
    long double squares = 0.0L;
    for (FLAG_Dim i = 0; i < a.m; i++) {
        double complex x = flag_load(a, i, j);
        for (FLAG_Dim k = 0; k < f.n; k++)
            x -= flag_load(v, i, k) * conj(flag_load(f, j, k));
        squares += (long double)creal(x) * creal(x) + (long double)cimag(x) * cimag(x);
    }
    return (double)sqrtl(squares);
}

/* The test is Drmac and Bujanovic's: the square has kept half of its digits. */
static void downdate(const flag_op *op, FLAG_Dim j)
{
    const flag_view a = op->a, f = op->b, c = op->c;
    const double norm = creal(flag_load(c, j, 0));
    if (norm == 0.0)
        return;
    const double part = cabs(flag_load(a, 0, f.n + j)) / norm;
    const double rest = norm * sqrt(fmax(0.0, (1.0 + part) * (1.0 - part)));
    const double shrinkage = rest / creal(flag_load(c, j, 1));
    if (shrinkage * shrinkage > sqrt(c.type == FLAG_FLOAT ? FLT_EPSILON : DBL_EPSILON)) {
        flag_store(c, j, 0, rest);
        return;
    }
    const double fresh = norm_of_difference(flag_block(a, 1, f.n, a.m - 1, c.m),
                                            flag_block(a, 1, 0, a.m - 1, f.n), f, j);
    flag_store(c, j, 0, fresh);
    flag_store(c, j, 1, fresh);
}

static double complex dot(flag_view a, flag_view b, FLAG_Dim j)
{
    long double complex sum = 0.0L;
    for (FLAG_Dim i = 0; i < a.m; i++)
        sum += b.data != NULL ? flag_load(a, i, j) * flag_load(b, i, j) : flag_load(a, i, j);
    return (double complex)sum;
}

FLAG_Error flag_host_norms(flag_device *device, const flag_op *op)
{
    (void)device;
    const flag_view none = {0};
    for (FLAG_Dim j = 0; j < op->c.m; j++) {
        if (op->kind == OP_DOWNDATE)
            downdate(op, j);
        else if (op->kind == OP_COLUMN_DOTS)
            flag_store(op->c, j, 0, dot(op->a, op->b, j));
        else
            flag_store(op->c, j, 0, norm_of_difference(op->a, none, none, j));
    }
    return FLAG_SUCCESS;
}

FLAG_Error flag_host_weigh_rows(flag_device *device, const flag_op *op)
{
    (void)device;
    const flag_view none = {0};
    for (FLAG_Dim j = 0; j < op->c.m; j++) {
        const double norm = norm_of_difference(flag_block(op->a, 0, j, j + 1, 1), none, none, 0);
        for (FLAG_Dim l = 0; l < op->c.n; l++)
            flag_store(op->c, j, l, op->alpha.re * (norm * flag_load(op->c, j, l)));
    }
    return FLAG_SUCCESS;
}
