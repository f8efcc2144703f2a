/* OP_REFLECT, which is LAPACK's ormqr, for any backend, from its other operations. */
#ifndef FLAG_REFLECT_H
#define FLAG_REFLECT_H

#include "backend.h"

#ifdef __cplusplus
extern "C" {
#endif

flag_kernel flag_reflect;

#ifdef __cplusplus
}
#endif

#endif
