/* The ways that eig.h and svd.h can take. */
#ifndef TEST_ROUTES_H
#define TEST_ROUTES_H

#include "support/element.h"
#include "support/harness.h"
#include "support/scratch.h"

/* Sets each in turn. The host has no single kernel, so there the first is one of the others. */
#define FOR_EACH_REDUCTION(way)                                                                    \
    for (FLAG_Reduction way = on_gpu() ? FLAG_REDUCTION_AUTO : FLAG_REDUCTION_ONE_STAGE;           \
         (way) <= FLAG_REDUCTION_TWO_STAGES && (assert_success(FLAG_Set_reduction(way)), true);    \
         (way)++)

static inline void describe_route(const char *what, FLAG_Datatype type, dense M)
{
    describe_case("%s, %s, %ld x %ld, reduction %d", what, type_name(type), M.m, M.n,
                  FLAG_Get_reduction());
}

static inline FLAG_Obj object_of(FLAG_Datatype type, dense M)
{
    return place(type, ALIGNED_COLUMNS, M)->view;
}

#endif
