/* Factoring, estimating, solving and refining all members of a square batch by one method. It
   leaves their solutions and figures on the device, and decides nothing. */
#ifndef FLAG_ALGORITHMS_ATTEMPT_H
#define FLAG_ALGORITHMS_ATTEMPT_H

#include "accuracy/refine.h"
#include "members.h"
#include "square.h"

/* The rows of a member's figures. Those before SIZE_OF_B depend on A alone. The skew is relative
   to the norm under FLAG_METHOD_CHOL, and the growth is the quotient of growth.h. */
enum { SKEW, NORM, GROWTH, RCOND, SIZE_OF_B, REACHED, FIGURES = REACHED + REACHED_FIGURES };

typedef struct flag_attempt {
    flag_call *call;
    const flag_request *request;
    flag_tolerances tolerances;
    double least_rcond, most_skew;

    /* If one A serves all members, it is factored once, as a batch of one. */
    bool is_shared;
    flag_system M;
    bool is_band, by_lu;
    bool has_failures; /* which M.F keeps */

    FLAG_Obj Y, figures;
    FLAG_Obj is_unusual; /* a FLAG_INT for each member, which is 0 if it has surely succeeded */
} flag_attempt;

/* The elements of the workspace for each member. */
FLAG_Dim flag_attempt_elements(flag_call *call, const flag_request *request);

/* Takes the workspace, and measures A and B. */
flag_attempt flag_attempt_open(flag_call *call, const flag_request *request);
void flag_attempt_close(flag_attempt *s);

bool flag_any_is_hermitian(const flag_attempt *s);

/* By LU or by Cholesky. Returns whether any member is unusual. */
bool flag_attempt_run(flag_attempt *s, bool by_lu);

#endif
