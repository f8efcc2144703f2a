/* Quantile regression. It decides on the CPU, so it waits even in asynchronous mode and cannot be
   captured in a graph. */
#ifndef FLAG_QUANTILE_H
#define FLAG_QUANTILE_H

#include "types.h"

typedef enum FLAG_Quantile_method {
    FLAG_QUANTILE_AUTO = 3100, /* the simplex method up to 32 columns, and otherwise the other */
    FLAG_QUANTILE_SIMPLEX,     /* gives a vertex: a fit through as many rows as the rank */
    FLAG_QUANTILE_INTERIOR     /* gives a point amid the best fits, if there are several */
} FLAG_Quantile_method;

typedef struct FLAG_Quantile_result {
    double objective; /* of the beta that is returned */
    FLAG_Dim rank, iterations;
    FLAG_Quantile_method method; /* the one that ran */
    int64_t reserved[8];         /* room for later releases, which keeps the size */
} FLAG_Quantile_result;

/* beta := coefficients that minimize the sum of tau r over the positive residuals r = y - X beta,
   and of (tau - 1) r over the negative ones, where 0 < tau < 1. X is m x n, of any shape and rank,
   and y and beta are vectors. All are of FLAG_DOUBLE. An intercept is a column of ones in X.

   `dual` is a vector that gets the proof: m numbers d in [tau - 1, tau] with X^T d = 0 and y^T d
   equal to the objective, up to rounding. It and `result` may be NULL.

   The rank is that of X with its columns scaled to norm 1, at a tolerance of 2^-52 max(256, m, n).
   A loss of rank is no error: as many columns are chosen, and the others get a coefficient of 0.
   Beside a constant first column, one with a huge offset counts by its variation, as in stepwise.h.

   A NaN or an infinity in X or y gives FLAG_ERROR_ARGUMENT. FLAG_ERROR_NO_CONVERGENCE
   means that rounding, overflow or underflow kept the method from the optimum. beta is then
   unchanged. */
FLAG_API FLAG_Error FLAG_Quantile_fit(FLAG_Quantile_method method, double tau, FLAG_Obj X,
                                      FLAG_Obj y, FLAG_Obj beta, const FLAG_Obj *dual,
                                      FLAG_Quantile_result *result);

#endif
