/* What the QR factorizations of tall matrices share. Each function runs within its caller's scope,
   on arguments that have been checked. */
#ifndef FLAG_ALGORITHMS_TALL_H
#define FLAG_ALGORITHMS_TALL_H

#include "core/operand.h"
#include "schedule/move.h"
#include "schedule/submit.h"

/* Queues a leaf that records no failure: on the device or on the CPU, as the strategy says. */
static inline void flag_submit_step(flag_call *call, flag_op leaf)
{
    if (FLAG_Get_strategy() == FLAG_STRATEGY_DEVICE)
        flag_submit(call, leaf);
    else
        flag_run_on_cpu(call, leaf);
}

/* Queues a guard of op.h on a, with its verdict in the 1 x 1 FLAG_INT `flag`. */
static inline void flag_submit_guard(flag_call *call, flag_op_kind kind, double bound, flag_view a,
                                     FLAG_Obj flag)
{
    const flag_view verdict = flag_resolve(call, "flag", flag);
    flag_submit(call, (flag_op){.kind = kind, .alpha = flag_value(bound), .a = a, .c = verdict});
}

/* Queues an operation that the device leaves out if such a flag is set. */
static inline void flag_submit_unless(flag_call *call, FLAG_Obj flag, flag_op op)
{
    op.b = flag_resolve(call, "flag", flag);
    flag_submit(call, op);
}

/* qr.c: the blocked variant at its best. */
void flag_blocked_qr(const flag_call *call, FLAG_Obj A, FLAG_Obj t);

/* cholqr.c */
void flag_cholqr(flag_call *call, FLAG_Obj A, FLAG_Obj t);

/* A, t := the QR factors of A, given a well-conditioned upper triangle R, with zeros below it,
   that makes the columns of A inv(R) orthonormal. If R is I and the top n rows of A are zero, the
   other rows stay as they are. */
void flag_reconstruct(flag_call *call, FLAG_Obj A, FLAG_Obj t, FLAG_Obj R);

/* Turns the QR factors of A into those of A R, for an upper triangle R with zeros below it. If
   `is_needed` is a flag that is not set, R is I, and a NaN in the factors stays in its column. */
void flag_multiply_factors(flag_call *call, FLAG_Obj A, FLAG_Obj R, const FLAG_Obj *is_needed);

#endif
