/* What goes around each update: the checks for numbers that are not finite, and a batch's chunks.
 */
#ifndef FLAG_ALGORITHMS_UPDATE_H
#define FLAG_ALGORITHMS_UPDATE_H

#include "common/chunk.h"

typedef struct flag_update {
    FLAG_Obj Qt; /* the transpose of Q; without one it has no columns */
    FLAG_Obj R, X;
    FLAG_Dim j, k;    /* the place and the rank of the change */
    FLAG_Trans trans; /* what makes rows of X */
    bool is_cholesky; /* so R is square, stays in place, and has nothing below its diagonal */
} flag_update;

typedef void flag_update_step(flag_call *call, const flag_update *u);

/* Takes the step for checked operands, and fails for each member whose X or whose new factors hold
   a NaN or an infinity. One of the first kind keeps its factors, except in asynchronous mode. */
void flag_run_update(flag_call *call, flag_update u, flag_update_step *step);

/* The first chunk of members, with room for the workspace of any update. */
flag_chunk flag_first_update_chunk(flag_call *call, const flag_update *u);

#endif
