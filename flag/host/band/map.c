#include "host/host.h"

FLAG_Error flag_host_band_map(flag_device *device, const flag_op *op)
{
    (void)op;
    device->fault = "not written yet";
    return FLAG_ERROR_BACKEND;
}
