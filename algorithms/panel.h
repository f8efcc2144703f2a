/* The block size of the loops that factor a panel and update the rest. */
#ifndef FLAG_PANEL_H
#define FLAG_PANEL_H

#include "call.h"

/* On a GPU, a large matrix needs deep updates for the speed of GEMM, and hides its panels behind
   them. A smaller one is bound by its panels, and does best with those that take one launch. */
static inline FLAG_Dim panel_width(const FLAG_Context *context, FLAG_Obj A, FLAG_Dim on_the_cpu,
                                   FLAG_Dim widest)
{
    enum { NARROWEST = 128, MOST_PANELS = 32 };
    if (context->strategy != FLAG_STRATEGY_DEVICE || context->device.number == DEVICE_HOST)
        return on_the_cpu;
    FLAG_Dim width = NARROWEST;
    while (width < widest && width * MOST_PANELS < FLAG_Obj_min_dim(A))
        width *= 2;
    return width;
}

#endif
