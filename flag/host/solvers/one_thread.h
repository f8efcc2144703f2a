/* A thread group of one thread. */
#ifndef FLAG_HOST_ONE_THREAD_H
#define FLAG_HOST_ONE_THREAD_H

#include "backend/thread_group.h"

FLAG_GROUP FLAG_Dim group_rank(void)
{
    return 0;
}

FLAG_GROUP FLAG_Dim group_size(void)
{
    return 1;
}

FLAG_GROUP void group_meet(void)
{
}

FLAG_GROUP double group_sum(double term)
{
    return term;
}

FLAG_GROUP flag_bid group_best(flag_bid bid)
{
    return bid;
}

#endif
