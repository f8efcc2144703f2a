/* OP_REFLECT, which is LAPACK's ormqr, for any backend, from its other operations. */
#ifndef FLAG_REFLECT_H
#define FLAG_REFLECT_H

#include "backend.h"

flag_kernel flag_reflect;

#endif
