/* The step of stepwise regression, by one thread. */
#include "backend/stepwise_steps.h"
#include "host/host.h"
#include "one_thread.h"

FLAG_Error flag_host_stepwise(flag_device *device, const flag_stepwise_op *op)
{
    (void)device;
    flag_stepwise_take(op, 0, 1);
    return FLAG_SUCCESS;
}
