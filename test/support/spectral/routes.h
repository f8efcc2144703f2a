/* The ways that eig.h and svd.h can take. */
#ifndef TEST_ROUTES_H
#define TEST_ROUTES_H

#include "support/harness.h"

/* Sets each in turn. The host has no single kernel, so there the first is one of the others. */
#define FOR_EACH_REDUCTION(way)                                                                    \
    for (FLAG_Reduction way = on_gpu() ? FLAG_REDUCTION_AUTO : FLAG_REDUCTION_ONE_STAGE;           \
         (way) <= FLAG_REDUCTION_TWO_STAGES && (assert_success(FLAG_Set_reduction(way)), true);    \
         (way)++)

#endif
