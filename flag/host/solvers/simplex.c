/* The steps of the simplex method, by a team of one. */
#include "host.h"
#include "simplex_steps.h"
#include "solo.h"

FLAG_Error flag_host_simplex(flag_device *device, const flag_simplex_op *op)
{
    (void)device;
    flag_simplex_take(op);
    return FLAG_SUCCESS;
}
