/* The steps of the simplex method, by one thread. */
#include "backend/simplex_steps.h"
#include "host/host.h"
#include "one_thread.h"

FLAG_Error flag_host_simplex(flag_device *device, const flag_simplex_op *op)
{
    (void)device;
    flag_simplex_take(op);
    return FLAG_SUCCESS;
}
