#include "cuda/gpu.h"

FLAG_Error flag_gpu_band_factor(flag_device *device, const flag_op *op)
{
    (void)op;
    device->fault = "not written yet";
    return FLAG_ERROR_BACKEND;
}

bool flag_gpu_fuses_band(const flag_device *device, const flag_op *op)
{
    (void)device, (void)op;
    return false;
}
