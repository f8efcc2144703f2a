/* The building blocks that flag bench times: single calls, which are bound by memory. */
#ifndef DRIVERS_BENCH_BLOCKS_H
#define DRIVERS_BENCH_BLOCKS_H

#include "measure/problem.h"

/* The scalar of those that take one. */
static const double BLOCK_ALPHA = 0.75;

extern const Operation diag_block, inv_diag_block, product_block, quotient_block, norms_block,
    dots_block, trace_block, band_set_block, band_scal_block, band_axpy_block, band_shift_block;

#endif
