/* Taking a least-squares problem away from the ends of the range, by powers of two. A has a single
   factor, which leaves its solution of least norm the same. Each column of B has its own. */
#ifndef FLAG_ALGORITHMS_RESCALE_H
#define FLAG_ALGORITHMS_RESCALE_H

#include "common/columns.h"

typedef struct flag_rescaled {
    FLAG_Obj A, B; /* the caller's, or their scaled copies */
    FLAG_Obj copy_of_A, copy_of_B;
    double factor;   /* of A */
    flag_view norms; /* of the columns of the caller's B, in host memory */
} flag_rescaled;

/* Measures B, and scales nothing yet. Close it even if the call fails. */
flag_rescaled flag_rescaled_open(flag_call *call, FLAG_Obj A, FLAG_Obj B);
void flag_rescaled_close(flag_rescaled *r);

/* Whether B needs no scaling of its own. */
bool flag_has_safe_right_side(const flag_rescaled *r);

/* The factor for an A whose columns or rows have these norms. */
double flag_rescaling_factor(FLAG_Datatype type, flag_extremes norms);

/* Measures A, and makes the copies that are needed. Returns whether there are any. Fails the call
   for a NaN or an infinity. */
bool flag_rescale(flag_call *call, flag_rescaled *r);

/* The solutions of the scaled problem, and the vector of the norms of its residuals := the
   caller's. */
void flag_restore_solutions(const flag_rescaled *r, FLAG_Obj X);
void flag_restore_residuals(const flag_rescaled *r, FLAG_Obj residuals);

#endif
