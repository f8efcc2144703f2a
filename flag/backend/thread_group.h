/* The fused steps of solvers are written once, for a group of threads that shares out each loop. On
   the host a group has one thread, and on a GPU it is a thread block. A backend defines the five
   functions that are only declared here. */
#ifndef FLAG_THREAD_GROUP_H
#define FLAG_THREAD_GROUP_H

#include <flag/types.h>

#ifdef __CUDACC__
#define FLAG_GROUP static inline __device__
#else
#define FLAG_GROUP static inline
#endif

typedef struct flag_bid {
    double merit;
    FLAG_Dim index;
} flag_bid;

FLAG_GROUP FLAG_Dim group_rank(void);
FLAG_GROUP FLAG_Dim group_size(void);

/* These are barriers: every thread gets the result, and sees what the others wrote before. */
FLAG_GROUP void group_meet(void);
FLAG_GROUP double group_sum(double term);
FLAG_GROUP flag_bid group_best(flag_bid bid);

#define FOR_SHARE(i, count) for (FLAG_Dim i = group_rank(); (i) < (count); (i) += group_size())

FLAG_GROUP flag_bid bid_of(double merit, FLAG_Dim index)
{
    const flag_bid bid = {merit, index};
    return bid;
}

/* The first of equals wins, so the order of the comparisons does not matter. A NaN q loses. */
FLAG_GROUP flag_bid better_bid(flag_bid p, flag_bid q)
{
    return q.merit > p.merit || (q.merit == p.merit && q.index < p.index) ? q : p;
}

#endif
