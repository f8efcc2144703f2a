/* The steps of the simplex method, by a team of one. */
#include "host.h"
#include "simplex_steps.h"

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

FLAG_Error flag_host_simplex(flag_device *device, const flag_simplex_op *op)
{
    (void)device;
    flag_simplex_take(op);
    return FLAG_SUCCESS;
}
