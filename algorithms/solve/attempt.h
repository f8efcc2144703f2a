/* Factoring, estimating, solving and refining all members of a square batch by one method. It
   leaves their solutions and figures on the device, and decides nothing. */
#ifndef FLAG_ALGORITHMS_ATTEMPT_H
#define FLAG_ALGORITHMS_ATTEMPT_H

#include "accuracy/refine.h"
#include "members.h"
#include "square.h"

/* The rows of a member's figures. Those before SIZE_OF_B depend on A alone. The skew is relative
   to the norm if the method needs symmetry, and the growth is the quotient of growth.h. */
enum { SKEW, NORM, GROWTH, RCOND, SIZE_OF_B, REACHED, FIGURES = REACHED + REACHED_FIGURES };

/* Under FLAG_METHOD_LDL more rows follow. */
enum { INERTIA = FIGURES, ALL_FIGURES = INERTIA + INERTIA_COUNTS };

typedef struct flag_attempt {
    flag_call *call;
    const flag_request *request;
    flag_tolerances tolerances;
    double least_rcond, most_skew;

    /* If one A serves all members, it is factored once, as a batch of one. */
    bool is_shared;
    flag_system M;
    bool is_band;
    FLAG_Method method; /* of the latest run */
    bool has_failures;  /* which M.F keeps */

    FLAG_Obj Y, figures;
    FLAG_Obj is_unusual; /* a FLAG_INT for each member, which is 0 if it has surely succeeded */
} flag_attempt;

/* The elements of the workspace for each member. */
FLAG_Dim flag_attempt_elements(flag_call *call, const flag_request *request);

/* Takes the workspace, and measures A and B. */
flag_attempt flag_attempt_open(flag_call *call, const flag_request *request);
void flag_attempt_close(flag_attempt *s);

/* Exactly, or but for rounding if the method needs symmetry. */
bool flag_any_is_hermitian(const flag_attempt *s);

/* From now on the members are taken to be symmetric, and not Hermitian. */
void flag_attempt_drop_conjugate(flag_attempt *s);

/* By Cholesky, LU or LDL. Returns whether any member is unusual. */
bool flag_attempt_run(flag_attempt *s, FLAG_Method method);

#endif
