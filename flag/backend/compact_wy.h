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

/* All zeros if nothing is kept. Its owner must forget it when `a` or `tau` is written, and at the
   end of the loop. */
typedef struct flag_wy {
    flag_view a, tau;
    flag_wy_block blocks[MOST_WY_BLOCKS];

    /* In place of all that, two buffers that take turns for flag_wy_prepare */
    char *buffers;
    size_t buffer_bytes;
    bool uses_second;
} flag_wy;

/* OP_REFLECT with a `wy`, and not `reversed`. Reflectors that it meets for the first time are only
   noted, in place of any others. With `buffers`, it keeps nothing. */
flag_kernel flag_wy_apply;

void flag_wy_forget(flag_device *device, flag_wy *wy);

/* The pieces of one OP_REFLECT, not `reversed`, can share the work on its reflectors V. This makes
   `prepared`, which has a row more than V for each reflector: the top square of V, and then V T. An
   OP_REFLECT may have that as its b, if there are at least two reflectors. */
FLAG_Error flag_wy_prepare(flag_device *device, const flag_op *op, flag_view prepared);

static inline bool flag_is_prepared(const flag_op *op)
{
    return op->b.n > 1;
}

#endif
