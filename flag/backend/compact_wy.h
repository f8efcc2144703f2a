/* The compact WY form, as in LAPACK's larft, of reflectors that are applied again and again.

   Each step of a left-looking QR applies all reflectors so far to a few columns. Forming V^H V for
   that costs more than the update. So large blocks of them keep their triangular factors, which
   grow by the reflectors that each step adds. */
#ifndef FLAG_COMPACT_WY_H
#define FLAG_COMPACT_WY_H

#include "backend.h"

enum { MOST_WY_BLOCKS = 64 };

typedef struct flag_wy_block {
    void *data;     /* scratch memory, or NULL */
    FLAG_Dim count; /* the reflectors that it holds */
} flag_wy_block;

/* All zeros if nothing is kept. Its owner must forget it when `a` or `tau` is written. */
typedef struct flag_wy {
    flag_view a, tau;
    flag_wy_block blocks[MOST_WY_BLOCKS];
} flag_wy;

/* OP_REFLECT with a `wy`, and not `reversed`. Reflectors that it meets for the first time are only
   noted, in place of any others. */
flag_kernel flag_wy_apply;

void flag_wy_forget(flag_device *device, flag_wy *wy);

#endif
