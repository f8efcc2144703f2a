/* The parts of the host backend. Every operation runs at once, on the calling thread. */
#ifndef FLAG_HOST_H
#define FLAG_HOST_H

#include "backend.h"

flag_kernel flag_host_map;     /* the element-wise kinds */
flag_kernel flag_host_reduce;  /* the reductions */
flag_kernel flag_host_product; /* the products, by BLIS */
flag_kernel flag_host_sqrt;
flag_kernel flag_host_triangle; /* the other leaves, by libflame */

const char *flag_host_blis_version(void);

/* Keeps a numerical failure for the next wait, unless there is an earlier one. */
void flag_host_record(flag_device *device, FLAG_Error code, FLAG_Dim column);

#endif
