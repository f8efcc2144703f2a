/* OP_SOLVE: what the backends share of the partitioned band solver.

   With a width w of at least kl + ku, and z_i = x[i w - kl .. (i + 1) w - kl), a band is block
   bidiagonal. Block row i says A_i z_i + B_i z_i+1 = b_i, where A_i is upper triangular. Rows of
   the identity fill the last one. The elements of z that lie outside x have columns of zeros.

   A merge joins two block rows by the QR of the columns of the z that they share. That leaves w top
   rows, which give this z from its neighbours, and a block row without it. Reflectors keep the rows
   bounded, which LU over partitions does not. Each run of block rows is merged into one of the next
   level, until one is left. Its A and B have no column in common, so A + B is a square system for
   both ends of x. On the way back each run repeats its merges and substitutes in the top rows,
   which need memory only while a worker is at that run. So A is never written. */
#ifndef FLAG_BAND_PARTITIONED_H
#define FLAG_BAND_PARTITIONED_H

#include <float.h>
#include <math.h>

#include "backend.h"
#include "band_shape.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Level 0 is the band itself, and its x is its b. The others are in double precision, with the
   rows [A_i B_i b_i] one after another, and z in x. */
typedef struct flag_level {
    flag_view a, b, x;
    FLAG_Dim block_rows;
    FLAG_Dim run;  /* the block rows that make one of the next level */
    FLAG_Dim span; /* the block rows of the band that make one of this level */
    int depth;

    /* The same on every level */
    int width, kl, ku;
    FLAG_Dim order;
    double *scales; /* of the band's rows */
    flag_view tops; /* by rows, for each worker a run's [own z, next z, b, first z of the run] */
    FLAG_Dim tops_per_worker;
    FLAG_Dim workers;
    void *fault; /* eight bytes for the backend */
} flag_level;

/* Block rows `first` to `end` - 1 */
typedef struct flag_run_of_rows {
    FLAG_Dim first, end;
} flag_run_of_rows;

FLAG_INLINE flag_run_of_rows flag_level_run(const flag_level *level, FLAG_Dim number)
{
    const flag_run_of_rows run = {number * level->run,
                                  flag_min((number + 1) * level->run, level->block_rows)};
    return run;
}

/* The column of `a` that holds element (k, j) of [A_i B_i], in row i w + k. Negative if that
   element is not stored, and is then 1 where flag_level_pads says so, and otherwise 0. */
FLAG_INLINE FLAG_Dim flag_level_column(const flag_level *level, FLAG_Dim i, int k, int j)
{
    if (level->depth > 0)
        return j >= k ? j : -1;
    const FLAG_Dim top = i * level->width, column = top + j - level->kl;
    const bool in_band = j >= k && j - k <= level->kl + level->ku;
    return in_band && top + k < level->order && column < level->order ? column : -1;
}

FLAG_INLINE bool flag_level_pads(const flag_level *level, FLAG_Dim i, int k, int j)
{
    return i * level->width + k >= level->a.m && j - k == level->kl;
}

/* The row of x for element k of z_i. Negative unless this run writes it: each keeps to the rows
   that it has read of b. */
FLAG_INLINE FLAG_Dim flag_level_result(const flag_level *level, flag_run_of_rows run, FLAG_Dim i,
                                       int k)
{
    const FLAG_Dim row = i * level->width + k - (level->depth == 0 ? level->kl : 0);
    const FLAG_Dim end = run.end == level->block_rows ? level->x.m : run.end * level->width;
    return row >= run.first * level->width && row < end ? row : -1;
}

/* The unknown, from 1, for which element k of z_i stands. */
FLAG_INLINE FLAG_Dim flag_level_unknown(const flag_level *level, FLAG_Dim i, int k)
{
    const FLAG_Dim last = (level->order + level->width - 1) / level->width;
    return flag_min(flag_min(i * level->span, last) * level->width + k - level->kl + 1,
                    level->order);
}

/* The power of two for a row whose largest real or imaginary part is this. Rows are scaled so that
   a large equation does not swamp the others. */
FLAG_INLINE double flag_row_scale(double largest)
{
    return ldexp(1.0, -ilogb(fmin(fmax(largest, DBL_MIN), 1.0 / DBL_MIN)));
}

/* A backend's steps, in their order. Each queues its work. */
typedef struct flag_partitioned_steps {
    FLAG_Error (*scale)(flag_device *device, const flag_level *band);
    FLAG_Error (*reduce)(flag_device *device, const flag_level *level, const flag_level *next);
    FLAG_Error (*solve)(flag_device *device, const flag_level *last);
    FLAG_Error (*substitute)(flag_device *device, const flag_level *level, const flag_level *next);
    FLAG_Error (*report)(flag_device *device, const flag_level *band); /* may be NULL */
} flag_partitioned_steps;

/* Does an OP_SOLVE whose band is narrow enough, on a device that takes `workers` runs at a time. */
FLAG_Error flag_solve_partitioned(flag_device *device, const flag_op *op, FLAG_Dim workers,
                                  const flag_partitioned_steps *steps);

#ifdef __cplusplus
}
#endif

#endif
