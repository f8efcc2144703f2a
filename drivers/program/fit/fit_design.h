/* The design matrix of a regression. Its columns are scaled by powers of two, so that no number is
   near overflow or underflow. If one is constant, the others are centred, so that their offsets
   cost the slopes no digits. A failure ends the program. */
#ifndef DRIVERS_FIT_DESIGN_H
#define DRIVERS_FIT_DESIGN_H

#include <flag.h>

#include "csv/numbers.h"

enum { ONES = -1, NO_TERM = -1 };

/* A column of the matrix: 2^-exponent times the data, less origin + centre. */
typedef struct Term {
    int column; /* of the numbers, or ONES */
    int exponent;
    double origin; /* which the numbers lack already */
    double centre; /* the rest of the mean, or minus the origin if the column is not centred */
    double noise;  /* the error that the offset may have brought each number */
    bool is_constant;
    bool has_huge_offset; /* it varies only in the last half of its digits */
} Term;

typedef struct Design {
    Numbers numbers; /* which it only borrows */
    FLAG_Dim rows;
    int terms;
    Term *term;   /* and one more for the response */
    int constant; /* the term that takes up the offsets, or NO_TERM */
} Design;

/* The intercept, if wanted, and the predictors. Without one, a constant predictor takes up the
   offsets if `all_stay` in the model, or if one is huge. It must then stay itself. */
Design design_of(Numbers numbers, bool intercept, bool all_stay);

/* A design with those terms for which `stays`. */
Design design_subset(const Design *design, const bool *stays);
void design_free(Design *design);

/* Centres the columns only by their origins, which no outlier moves. */
void design_forget_means(Design *design);

/* The multiple of the constant term that was taken off term k, or off the response. */
double design_offset(const Design *design, int k);

/* A := the rows of [terms, response] from `first` on. */
void design_load(const Design *design, FLAG_Dim first, FLAG_Obj A);

/* R of the QR factorization of [terms, response], with zeros below its diagonal. It holds all that
   least squares needs, for any choice among the terms. */
FLAG_Obj design_triangle(const Design *design);

/* A column is collinear if it is within this share of its norm from the span of others. */
double design_tolerance(const Design *design);

/* A copy of the terms' columns of such a triangle, each with so much of its offset that the
   tolerance covers its noise. */
FLAG_Obj design_for_rank(const Design *design, FLAG_Obj R);

/* In the units of the data: a number in those of the response, and a coefficient of term k. */
double design_unscale(const Design *design, double value);
double design_unscale_coefficient(const Design *design, int k, double value);

#endif
