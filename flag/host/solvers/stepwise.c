/* The step of stepwise regression, by one team of one. */
#include "host.h"
#include "solo.h"
#include "stepwise_steps.h"

FLAG_Error flag_host_stepwise(flag_device *device, const flag_stepwise_op *op)
{
    (void)device;
    flag_stepwise_take(op, 0, 1);
    return FLAG_SUCCESS;
}
