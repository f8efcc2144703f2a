/* The design matrix of a regression. Its columns are scaled by powers of two, so that no number is
   near overflow or underflow. If one is constant, the others are centred, so that their offsets
   cost the slopes no digits. A failure ends the program. */
#ifndef DRIVERS_FIT_DESIGN_H
#define DRIVERS_FIT_DESIGN_H

#include <flag.h>

#include "csv/sample.h"

enum { ONES = -1, NO_TERM = -1 };

/* A column of the matrix: 2^-exponent times the data, less origin + centre. */
typedef struct Term {
    int column; /* of the numbers, or ONES */
    int level;  /* of a category, whose indicator this is, or NO_LEVEL */
    int exponent;
    double origin; /* which the numbers lack already */
    double centre; /* the rest of the mean, or minus the origin if the column is not centred */
    double noise;  /* the error that the offset may have brought each number */
    bool is_constant;
    bool has_huge_offset; /* it varies only in the last half of its digits */
} Term;

typedef struct Design {
    const Sample *sample;
    FLAG_Dim rows;
    int weight_exponent;  /* the weights count as 4^-weight_exponent times the data */
    double total_weight;  /* in those units. Without weights, that of a row is 1 */
    bool weighs_linearly; /* a row is multiplied by its weight, and not by the root of that */
    int terms;
    Term *term;   /* and one more for the response */
    int constant; /* the term that takes up the offsets, or NO_TERM */
} Design;

/* The intercept, if wanted, and the predictors. Without one, a constant predictor takes up the
   offsets if `all_stay` in the model, or if one is huge. It must then stay itself.

   A category has a term for each level but the first. Without an intercept the first category has
   one for that too, and unless `all_stay` every category does. */
Design design_of(const Sample *sample, bool intercept, bool all_stay);

/* A design with those terms for which `stays`. */
Design design_subset(const Design *design, const bool *stays);
void design_free(Design *design);

/* Weighs the rows linearly, and centres the columns only by their origins, which no outlier
   moves. */
void design_for_quantile(Design *design);

/* Term k, or the response, in a row of the numbers, without its weight. */
double design_element(const Design *design, int k, const double *row);

/* The multiple of the constant term that was taken off term k, or off the response. */
double design_offset(const Design *design, int k);

/* A := the weighted rows of [terms, response] from `first` on. */
void design_load(const Design *design, FLAG_Dim first, FLAG_Obj A);

/* R of the QR factorization of [terms, response], with zeros below its diagonal. It holds all that
   least squares needs, for any choice among the terms. */
FLAG_Obj design_triangle(const Design *design);

/* A column is collinear if it is within this share of its norm from the span of others. */
double design_tolerance(const Design *design);

/* A copy of the terms' columns of such a triangle, each with so much of its offset that the
   tolerance covers its noise. */
FLAG_Obj design_for_rank(const Design *design, FLAG_Obj R);

/* In the units of the data: a norm of weighted residuals, and a coefficient of term k. */
double design_unscale(const Design *design, double value);
double design_unscale_coefficient(const Design *design, int k, double value);

#endif
