/* Linear regression. The terms of a model are the intercept, if there is one, and then the
 * predictors. A failure ends the program. */
#ifndef DRIVERS_REGRESSION_H
#define DRIVERS_REGRESSION_H

#include <flag.h>

#include "sample.h"

/* R of the QR factorization of [terms, response], with zeros below its diagonal. It holds all that
   least squares needs of a sample, for any choice among its columns. */
FLAG_Obj regression_triangle(const Sample *sample, bool intercept);

typedef struct Regression {
    FLAG_Dim terms, rank;
    FLAG_Dim freedom;     /* the rows less the rank */
    double *coefficients; /* of least norm */
    double *std_errors;   /* NaN where not estimable, and throughout without freedom */
    bool *estimable;      /* false for a term that is a combination of the others */
    double residual;      /* the square root of RSS */
    double r_squared;     /* NaN if the response does not vary */
    bool exact;           /* the residual is no more than rounding */
} Regression;

/* The tolerance for the rank of so many terms. */
double regression_tolerance(FLAG_Dim rows, FLAG_Dim terms);

/* Fits the last column of such a triangle, from that many rows, to the other columns. Those of some
   predictors may have been taken out. */
Regression regression_fit(FLAG_Obj R, FLAG_Dim rows, bool intercept);
void regression_free(Regression *fit);

/* Fits the quantile tau of the response. Returns the coefficients, for free(), or NULL after saying
   why the mathematics failed. */
double *regression_quantile(const Sample *sample, bool intercept, double tau,
                            FLAG_Quantile_method method, FLAG_Quantile_result *result);

#endif
