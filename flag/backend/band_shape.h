/* What the band kernels of both backends share. */
#ifndef FLAG_BAND_SHAPE_H
#define FLAG_BAND_SHAPE_H

#include "op.h"

/* Diagonals -ku to kl. */
typedef struct flag_widths {
    FLAG_Dim kl, ku;
} flag_widths;

/* The diagonals of c that an element-wise operation covers, by its band and its region. A strict
   triangle has a width of -1. */
FLAG_INLINE flag_widths flag_mapped_widths(const flag_op *op)
{
    const FLAG_Dim cut = flag_region_holds(op->region, 0, 0) ? 0 : -1;
    const FLAG_Dim kl = op->banded ? op->kl : op->c.m, ku = op->banded ? op->ku : op->c.n;
    const flag_widths widths = {flag_region_holds(op->region, 1, 0) ? kl : cut,
                                flag_region_holds(op->region, 0, 1) ? ku : cut};
    return widths;
}

/* Places `first` to `end` - 1 of a row or a column. */
typedef struct flag_span {
    FLAG_Dim first, end;
} flag_span;

/* The part of column j, of m rows, that lies on diagonals -ku to kl. With the widths exchanged it
   is the part of a row. */
FLAG_INLINE flag_span flag_band_span(FLAG_Dim m, FLAG_Dim kl, FLAG_Dim ku, FLAG_Dim j)
{
    const FLAG_Dim end = flag_min(m, j + kl + 1);
    const flag_span span = {flag_min(flag_max(j - ku, 0), end), end};
    return span;
}

FLAG_INLINE flag_view flag_part_of_column(flag_view v, flag_span rows, FLAG_Dim j)
{
    return flag_block(v, rows.first, j, rows.end - rows.first, 1);
}

/* ---- The partitions of band_partitioned.h ---- */

enum {
    NARROWEST_PARTITION = 16, /* a narrower one costs as much for each row, and has more levels */
    WIDEST_PARTITION = 64,    /* of a real type: what the registers of a multiprocessor hold */
    SIDES_PER_PASS = 16       /* at most as many as the narrowest partition has columns */
};

FLAG_INLINE FLAG_Dim flag_widest_partition(FLAG_Datatype type)
{
    return flag_type_is_complex(type) ? WIDEST_PARTITION / 2 : WIDEST_PARTITION;
}

FLAG_INLINE FLAG_Dim flag_partition_width(FLAG_Dim kl, FLAG_Dim ku)
{
    return flag_max(kl + ku, NARROWEST_PARTITION);
}

#endif
