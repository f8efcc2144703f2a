/* The inertia from the factors of LDL, within the caller's scope. */
#ifndef FLAG_ALGORITHMS_INERTIA_H
#define FLAG_ALGORITHMS_INERTIA_H

#include "factor/blocks.h"

/* Whether the factored matrix is Hermitian. */
static inline bool flag_has_inertia(const flag_call *call, const flag_system *M)
{
    return flag_has_blocks(M) && (M->conj == FLAG_CONJUGATE || !flag_type_is_complex(call->type));
}

/* A column of any type := the counts of FLAG_LDL_inertia. It makes no check. */
void flag_find_inertia(flag_call *call, const flag_system *M, FLAG_Obj counts);

/* The same as numbers, for one matrix. */
void flag_read_inertia(flag_call *call, const flag_system *M, double counts[INERTIA_COUNTS]);

/* Whether these take in all n pivots, which are then finite. */
static inline bool flag_counts_all(const double counts[INERTIA_COUNTS], FLAG_Dim n)
{
    return counts[0] + counts[1] + counts[2] == (double)n;
}

#endif
