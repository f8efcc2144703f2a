/* OP_REFLECT on one matrix with several blocks of reflectors, as a GPU is fastest at it. */
#ifndef FLAG_REFLECT_TOGETHER_H
#define FLAG_REFLECT_TOGETHER_H

#include "backend.h"

/* How many reflectors are worth taking together, or 0. */
FLAG_Dim flag_reflectors_together(const flag_device *device, const flag_op *op);

/* Applies at most so many. */
flag_kernel flag_reflect_together;

#endif
