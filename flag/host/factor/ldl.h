/* The kernel of backend/ldl.h. */
#ifndef FLAG_HOST_LDL_H
#define FLAG_HOST_LDL_H

#include "backend/backend.h"

flag_kernel flag_host_ldl;

#endif
