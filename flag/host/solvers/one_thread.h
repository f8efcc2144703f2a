/* A team of one. */
#ifndef FLAG_HOST_SOLO_H
#define FLAG_HOST_SOLO_H

#include "backend/thread_group.h"

FLAG_TEAM FLAG_Dim team_rank(void)
{
    return 0;
}

FLAG_TEAM FLAG_Dim team_size(void)
{
    return 1;
}

FLAG_TEAM void team_meet(void)
{
}

FLAG_TEAM double team_sum(double term)
{
    return term;
}

FLAG_TEAM flag_bid team_best(flag_bid bid)
{
    return bid;
}

#endif
