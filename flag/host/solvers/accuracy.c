/* The steps of estimates and refinement, a job at a time. */
#include "backend/accuracy/steps.h"
#include "host/host.h"
#include "one_thread.h"

FLAG_Error flag_host_accuracy(flag_device *device, const flag_accuracy_op *op)
{
    (void)device;
    for (FLAG_Dim job = 0; job < flag_accuracy_jobs(op); job++)
        flag_accuracy_take(op, job);
    return FLAG_SUCCESS;
}
