/* Quantile regression, as its two methods see it. They solve the dual program

       maximize y^T d   where   Q^T d = 0   and   tau - 1 <= d <= tau,

   whose multipliers are the coefficients. The matrices stay on the device. Vectors come back to the
   CPU, which searches and selects among them. */
#ifndef FLAG_ALGORITHMS_QUANTILE_H
#define FLAG_ALGORITHMS_QUANTILE_H

#include "common/readback.h"

typedef struct flag_quantile {
    flag_call *call;
    double tau;
    FLAG_Dim m, p;   /* 0 < p <= m */
    FLAG_Obj Q;      /* m x p, with columns that are nearly orthonormal */
    FLAG_Obj W;      /* m x p, for the method */
    FLAG_Obj v;      /* m x 1, through which the functions below move their vectors */
    const double *y; /* scaled so that a typical element is near 1 */

    FLAG_Obj coefficients; /* p x 1: those of least squares at first, and then the result */
    double *d;             /* zeros at first, and then the result */
    FLAG_Dim iterations;
} flag_quantile;

/* Each returns whether it has reached the optimum. */
bool flag_quantile_interior(flag_quantile *q);
bool flag_quantile_simplex(flag_quantile *q);

/* values := Q x, and x := Q^T values. */
void flag_quantile_expand(const flag_quantile *q, FLAG_Obj x, double *values);
void flag_quantile_project(const flag_quantile *q, const double *values, FLAG_Obj x);

/* W := diag(weights) Q */
void flag_quantile_weigh(const flag_quantile *q, const double *weights);

/* r := y - Q coefficients */
void flag_quantile_residuals(const flag_quantile *q, double *r);

#endif
