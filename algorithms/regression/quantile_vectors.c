/* The traffic of quantile regression between the CPU and the device. */
#include "quantile.h"

void flag_quantile_expand(const flag_quantile *q, FLAG_Obj x, double *values)
{
    FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_ONE, q->Q, x, FLAG_ZERO, q->v);
    flag_get_doubles(q->call, q->v, values);
}

void flag_quantile_project(const flag_quantile *q, const double *values, FLAG_Obj x)
{
    flag_put_doubles(q->call, values, q->v);
    FLAG_Gemv(FLAG_TRANSPOSE, FLAG_ONE, q->Q, q->v, FLAG_ZERO, x);
}

void flag_quantile_weigh(const flag_quantile *q, const double *weights)
{
    flag_put_doubles(q->call, weights, q->v);
    FLAG_Copy(q->Q, q->W);
    FLAG_Apply_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, q->v, q->W);
}

void flag_quantile_residuals(const flag_quantile *q, double *r)
{
    flag_quantile_expand(q, q->coefficients, r);
    for (FLAG_Dim i = 0; i < q->m; i++)
        r[i] = q->y[i] - r[i];
}
