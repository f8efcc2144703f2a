/* The host's kernel for OP_ROTATIONS. */
#ifndef FLAG_HOST_ROTATIONS_H
#define FLAG_HOST_ROTATIONS_H

#include "backend/backend.h"

flag_kernel flag_host_rotations;

#endif
