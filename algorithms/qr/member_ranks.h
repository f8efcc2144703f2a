/* Where the caller of pivoted QR or least squares wants the ranks. */
#ifndef FLAG_ALGORITHMS_MEMBER_RANKS_H
#define FLAG_ALGORITHMS_MEMBER_RANKS_H

#include "core/view.h"

/* Either may be NULL. A lone matrix is member 0. */
typedef struct flag_ranks {
    FLAG_Dim *each, *least;
} flag_ranks;

/* Comes before the ranks of the members of `a` are noted. */
static inline void flag_start_ranks(flag_ranks ranks, flag_view a)
{
    if (ranks.least != NULL)
        *ranks.least = flag_min(a.m, a.n);
}

static inline void flag_note_rank(flag_ranks ranks, FLAG_Dim k, FLAG_Dim rank)
{
    if (ranks.each != NULL)
        ranks.each[k] = rank;
    if (ranks.least != NULL && (k == 0 || rank < *ranks.least))
        *ranks.least = rank;
}

#endif
