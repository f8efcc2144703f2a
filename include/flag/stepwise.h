/* Stepwise regression: nested least-squares models of every size, found by removing or adding one
   column at a time. These calls wait even in asynchronous mode and cannot be captured in a graph.

   A path ranks the n columns of X. The model of size s, from 0 to n, has the first s of them. So
   backward elimination removes them from the last, and forward selection adds them from the first.
   The collinear columns come last, in their own order, and add nothing to any model. */
#ifndef FLAG_STEPWISE_H
#define FLAG_STEPWISE_H

#include "types.h"

typedef enum FLAG_Stepwise_method {
    FLAG_STEPWISE_BACKWARD = 3500, /* updates inv(R) by a reflection for each step: O(n^3) in all */
    FLAG_STEPWISE_BATCHED,         /* the same path, by a batched QR of all candidates: O(n^5) */
    FLAG_STEPWISE_FORWARD          /* adds the column that lowers RSS the most */
} FLAG_Stepwise_method;

typedef struct FLAG_Stepwise_path FLAG_Stepwise_path;

/* *path := the path for fitting the vector y to an m x n X of any shape and rank. Both are of
   FLAG_DOUBLE, and stay as they are. The first `kept` columns, such as a column of ones for an
   intercept, rank first unless they are collinear. Of columns that do equally well up to rounding,
   the earlier ranks first.

   A column is collinear if its regression on others leaves a residual of at most `tolerance` times
   the norm of (coefficients, 1), with all columns scaled to a norm near 1. The others are the
   earlier columns of X when going backward, and the model so far when going forward. A negative
   tolerance stands for 2^-52 max(256, m, n), and none counts as less than 2^-48.

   If the first column is kept and constant, columns that are nearly multiples of it, such as times,
   lose their offsets first. Under a negative tolerance they are then collinear only to within their
   own rounding, and whole numbers have none.

   The workspace is a copy of X and one of its triangular factor, and the path keeps another of the
   factor. The batched method takes its candidates in groups of up to 128 MiB, or one at a time. A
   NaN or an infinity gives FLAG_ERROR_ARGUMENT. Any failure sets *path to NULL. */
FLAG_API FLAG_Error FLAG_Stepwise(FLAG_Stepwise_method method, FLAG_Obj X, FLAG_Obj y,
                                  FLAG_Dim kept, double tolerance, FLAG_Stepwise_path **path);

/* Like FLAG_Stepwise, but neighbouring columns with equal labels enter or leave together. `labels`
   is in host memory and has an element for each column of X. Those of the kept ones do not count.

   Groups differ in size, so each step takes the one that gives the least FLAG_Stepwise_criterion
   with these `observations` and this `penalty`, as R's step() does. A group costs what it adds to
   the rank, and one that adds nothing leaves first or never enters.

   In the ranking a group's columns are neighbours, but for those that are collinear with the ones
   before them, which come last. FLAG_Stepwise_stop_size never splits a group. If any group has
   several columns, a step takes O(n^3) and waits for the score of each candidate. */
FLAG_API FLAG_Error FLAG_Stepwise_groups(FLAG_Stepwise_method method, FLAG_Obj X, FLAG_Obj y,
                                         FLAG_Dim kept, double tolerance, const FLAG_Dim *labels,
                                         FLAG_Dim observations, double penalty,
                                         FLAG_Stepwise_path **path);

/* Does nothing with NULL. */
FLAG_API FLAG_Error FLAG_Stepwise_free(FLAG_Stepwise_path *path);

/* beta := the coefficients of the model of that size, in a vector of FLAG_DOUBLE with an element
   for each column of X. Collinear columns and those outside the model get 0. If a coefficient
   overflows, or underflows to 0, the call fails with FLAG_ERROR_NO_CONVERGENCE and beta is
   unchanged. */
FLAG_API FLAG_Error FLAG_Stepwise_coefficients(const FLAG_Stepwise_path *path, FLAG_Dim size,
                                               FLAG_Obj beta);

/* ---- Queries. For a bad argument they give -1 or NaN, and keep an error. ---- */

/* The number of columns that are not collinear. */
FLAG_API FLAG_Dim FLAG_Stepwise_rank(const FLAG_Stepwise_path *path);

/* The column of X at a place in the ranking. Both count from 0. */
FLAG_API FLAG_Dim FLAG_Stepwise_column(const FLAG_Stepwise_path *path, FLAG_Dim place);

/* The residual sum of squares of the model of that size. Unlike the criterion it is rounded to
   infinity or 0 for residuals beyond about 1e154 or 1e-162. */
FLAG_API double FLAG_Stepwise_rss(const FLAG_Stepwise_path *path, FLAG_Dim size);

/* N log(RSS / N) + penalty min(size, rank), for N observations: m, unless [X y] is a triangular
   factor that stands for more rows. A penalty of 2 gives AIC, and log(N) gives BIC. An RSS counts
   as no less than its rounding error, so that among exact fits the smallest is best. */
FLAG_API double FLAG_Stepwise_criterion(const FLAG_Stepwise_path *path, FLAG_Dim size,
                                        FLAG_Dim observations, double penalty);

/* The size at which the method stops if each step must lower that criterion, as in R's step().
   It has all the kept columns but the collinear ones. A later model may have a lower criterion. */
FLAG_API FLAG_Dim FLAG_Stepwise_stop_size(const FLAG_Stepwise_path *path, FLAG_Dim observations,
                                          double penalty);

#endif
