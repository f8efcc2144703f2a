#include "chase.h"

#include "kernels.h"

FLAG_Error flag_gpu_chase(flag_device *device, const flag_op *op)
{
    return flag_gpu_chase_fits_on_chip(device, op) ? flag_gpu_chase_on_chip(device, op)
                                                   : flag_gpu_chase_in_memory(device, op);
}
