/* Linear regression on a design. The results are in the units of the data. A failure ends the
   program. */
#ifndef DRIVERS_REGRESSION_H
#define DRIVERS_REGRESSION_H

#include "fit_design.h"

typedef struct Regression {
    FLAG_Dim rank;
    FLAG_Dim freedom;     /* the rows less the rank */
    double *coefficients; /* of least norm */
    double *std_errors;   /* NaN where not estimable, and throughout without freedom */
    double *centred;      /* the coefficients of the basic terms as the design has them */
    bool *estimable;      /* false for a term that is a combination of the others */
    bool *basic;          /* true for as many independent terms as the rank */
    double residual;      /* the square root of RSS */
    double r_squared;     /* NaN if the response does not vary */
    bool exact;           /* the residual is no more than rounding */
    bool in_range;        /* no coefficient or standard error has overflowed or vanished */
} Regression;

/* Least squares, from the design's triangle. */
Regression regression_fit(const Design *design, FLAG_Obj R);
void regression_free(Regression *fit);

/* Fits the quantile tau of the response to the basic terms of `fit`, and puts the coefficients and
   `in_range` there. The design becomes that for a quantile. */
FLAG_Error regression_quantile(Design *design, double tau, FLAG_Quantile_method method,
                               Regression *fit, FLAG_Quantile_result *result);

#endif
