/* The kernel of backend/ldl_blocks.h. */
#ifndef FLAG_HOST_LDL_BLOCKS_H
#define FLAG_HOST_LDL_BLOCKS_H

#include "backend/backend.h"

flag_kernel flag_host_ldl_blocks;

#endif
