/* Conjugate gradients, as its two iterations see it. A descent follows the recurrence from a
   residual of norm 1 until that claims to be small. */
#ifndef FLAG_ALGORITHMS_DESCENT_H
#define FLAG_ALGORITHMS_DESCENT_H

#include "backend/cg.h"
#include "core/call.h"

typedef struct flag_descent {
    flag_call *call;
    FLAG_Operator *apply; /* NULL if op.A is the matrix */
    void *data;
    FLAG_Obj A; /* for the textbook loop: a triangle, or all of it for a teaching kernel */
    FLAG_Uplo uplo;

    FLAG_Obj x, r, p, D, Q, state; /* the objects behind op. */
    flag_cg_op op;
} flag_descent;

/* Each takes at most `limit` steps. */
flag_cg_state flag_descend_fused(const flag_descent *cg, FLAG_Dim limit);
flag_cg_state flag_descend_by_textbook(const flag_descent *cg, FLAG_Dim limit);

/* r := r - A x */
void flag_descent_residual(const flag_descent *cg);

#endif
