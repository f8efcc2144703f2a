/* What the QR factorizations of tall matrices share. Each function runs within its caller's scope,
   and all but the first on arguments that have been checked. */
#ifndef FLAG_ALGORITHMS_TALL_H
#define FLAG_ALGORITHMS_TALL_H

#include "common/choice.h"
#include "gram.h"
#include "object/batch.h"
#include "ops/conditional.h"
#include "ops/reconstruct.h"

/* Checks a matrix and its taus, forgets the failures of a batch, and gives A. */
static inline flag_view flag_check_factors(flag_call *call, FLAG_Obj A, FLAG_Obj t)
{
    const flag_view a = flag_matrix(call, "A", A);
    flag_check_members(call, flag_taus(call, t, a));
    if (flag_check_members(call, a))
        flag_clear_failures(call, A);
    return a;
}

/* The block size of the blocked variant at its best. */
static inline FLAG_Dim flag_panel_width(const flag_call *call, FLAG_Obj A)
{
    return flag_default_choice(call, TUNABLE_QR, A).nb;
}

static inline void flag_blocked_qr(const flag_call *call, FLAG_Obj A, FLAG_Obj t)
{
    FLAG_QR_blk_var2(A, t, flag_panel_width(call, A));
}

/* qr.c: by one of QR's variants */
void flag_qr_by(flag_call *call, flag_choice choice, FLAG_Obj A, FLAG_Obj t);

/* qr.c: FLAG_LQ, as the choice for least squares has it */
FLAG_Error flag_lq_for_lstsq(FLAG_Obj A, FLAG_Obj t);

/* cholqr.c */
void flag_cholqr(flag_call *call, FLAG_Obj A, FLAG_Obj t);

/* cholqr.c: for one matrix, A := the Q1 of gram.h, and `gram` gets R1 and R2. If Q1 stays too poor
   for that, A and t := the factors of FLAG_QR, and it returns false. This waits. */
bool flag_cholqr_unless_poor(flag_call *call, const flag_gram *gram, FLAG_Obj A, FLAG_Obj t);

#endif
