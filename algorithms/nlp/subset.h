/* Least squares on a changing list of the columns of a matrix of doubles. Each list is factored
   from the first place at which it differs from the one before, and from the matrix itself, so
   rounding errors do not pile up. */
#ifndef FLAG_ALGORITHMS_SUBSET_H
#define FLAG_ALGORITHMS_SUBSET_H

#include "core/call.h"

typedef FLAG_Error flag_qr_method(FLAG_Obj A, FLAG_Obj t);

/* The method may be the user's, and need not keep the error that it returns. */
static inline void flag_factor_by(flag_call *call, flag_qr_method *qr, FLAG_Obj A, FLAG_Obj t)
{
    const FLAG_Error error = flag_ok(call) && FLAG_Obj_min_dim(A) > 0 ? qr(A, t) : FLAG_SUCCESS;
    if (error != FLAG_SUCCESS)
        flag_call_fail(call, error, "the QR factorization failed: %s", FLAG_Error_string(error));
}

typedef struct flag_subset {
    flag_call *call;
    flag_qr_method *qr;
    FLAG_Obj A; /* its columns are exchanged so that the list comes first */
    FLAG_Obj b;
    FLAG_Dim count;   /* of the list */
    FLAG_Dim *order;  /* the column at each place of A */
    FLAG_Dim *places; /* the reverse */

    /* The last solution, by places, and how far each column lies from the span of those before. */
    double *z, *distances;
    double residual; /* its norm */

    FLAG_Obj F, t; /* the QR factors of the list, with b as a further column */
    FLAG_Obj V, w, pivots;
    int32_t *exchanges;
} flag_subset;

/* How many vectors flag_subset_measure takes. */
enum { MOST_TRIALS = 8 };

/* The list starts empty and unsolved. Even after a failure the subset must be closed. */
flag_subset flag_subset_open(flag_call *call, flag_qr_method *qr, FLAG_Obj A, FLAG_Obj b);
void flag_subset_close(flag_subset *s);

/* Takes at most as many columns as A has rows. */
void flag_subset_solve(flag_subset *s, const FLAG_Dim *list, FLAG_Dim count);

/* r := the residual of that solution, which is orthogonal to the list however small it is. */
void flag_subset_residual(const flag_subset *s, FLAG_Obj r);

/* slopes := A^T r, by places, from the end of the list on. */
void flag_subset_slopes(const flag_subset *s, double *slopes);

/* norms := those of the list's columns times each of the MOST_TRIALS columns of `trials`. */
void flag_subset_measure(const flag_subset *s, const double *trials, double *norms);

/* v := the shortest vector whose products with the list's columns are `products`. */
void flag_subset_reach(const flag_subset *s, const double *products, FLAG_Obj v);

#endif
