/* Measuring and scaling the columns of a matrix. */
#ifndef FLAG_ALGORITHMS_COLUMNS_H
#define FLAG_ALGORITHMS_COLUMNS_H

#include "core/call.h"
#include "ops/column_norms.h"

/* The 2-norms of the columns of A in host memory, as from flag_read_back. */
flag_view flag_read_norms(flag_call *call, FLAG_Obj A);

/* The least and the greatest of some norms. Both are NaN if one is not finite or the call fails. */
typedef struct flag_extremes {
    double least, most;
} flag_extremes;

flag_extremes flag_extreme_norms(flag_call *call, FLAG_Obj A);

/* d := the powers of two that would bring the norms of the columns nearest to 1, as far as the
   range of the type allows. d is a column of A's type. Gives the norms. */
flag_extremes flag_find_equilibration(flag_call *call, FLAG_Obj A, FLAG_Obj d);

/* The same, and then A := A diag(d). */
flag_extremes flag_equilibrate(flag_call *call, FLAG_Obj A, FLAG_Obj d);

/* Scales the rows of A in the same way, and those of B with them. */
flag_extremes flag_equilibrate_rows(flag_call *call, FLAG_Obj A, FLAG_Obj B);

/* Zeros each column of A whose norm is at most its element of the real column `floors`. */
void flag_clear_small_columns(flag_call *call, FLAG_Obj A, FLAG_Obj floors);

/* Multiplies each row of X by the norm of its column of A. */
void flag_weigh_by_columns(flag_call *call, FLAG_Obj A, FLAG_Obj X);

/* Whether some column of B - A X is longer than `bound` times the same column of `size`. */
bool flag_misses(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, double bound, FLAG_Obj size);

/* Whether a column of this norm is zero, or has a margin of 1 / epsilon to both ends of the range.
 */
bool flag_is_safe_norm(FLAG_Datatype type, double norm);

/* 1 for such a norm, and otherwise a power of two that takes it away from its end. */
double flag_safe_factor(FLAG_Datatype type, double norm);

/* Whether A holds no NaN and no infinity. False if the call fails. */
bool flag_is_finite(flag_call *call, FLAG_Obj A);

/* Fails the call for an A with a norm that is not finite. */
void flag_refuse_nonfinite(flag_call *call);

#endif
