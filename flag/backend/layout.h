/* How the elements of a batch lie in memory. It has three axes, which may nest in any order. */
#ifndef FLAG_LAYOUT_H
#define FLAG_LAYOUT_H

#include "core/view.h"

enum { AXES = 3 }; /* rows, columns and members */

typedef struct flag_axes {
    FLAG_Dim size[AXES], stride[AXES];
} flag_axes;

FLAG_INLINE flag_axes flag_axes_of(flag_view v)
{
    const flag_axes axes = {{v.m, v.n, flag_member_count(v)}, {v.rs, v.cs, v.ms}};
    return axes;
}

/* The axes from the innermost to the outermost. */
typedef struct flag_order {
    int axis[AXES];
} flag_order;

/* Those along which the address stays the same come last. */
FLAG_INLINE flag_order flag_order_of(flag_axes axes)
{
    for (int d = 0; d < AXES; d++)
        if (axes.size[d] == 1 || axes.stride[d] == 0)
            axes.stride[d] = INT64_MAX;
    flag_order order = {{0, 1, 2}};
    for (int d = 0; d < AXES; d++) {
        int inside = 0;
        for (int e = 0; e < AXES; e++)
            inside +=
                axes.stride[e] < axes.stride[d] || (axes.stride[e] == axes.stride[d] && e < d);
        order.axis[inside] = d;
    }
    return order;
}

/* The elements of a batch as another batch, whose rows, columns and members are these axes. */
FLAG_INLINE flag_view flag_reordered(flag_view v, flag_order order)
{
    const flag_axes axes = flag_axes_of(v);
    v.m = axes.size[order.axis[0]], v.rs = axes.stride[order.axis[0]];
    v.n = axes.size[order.axis[1]], v.cs = axes.stride[order.axis[1]];
    v.count = axes.size[order.axis[2]], v.ms = axes.stride[order.axis[2]];
    return v;
}

/* As flag_packed, but with the axes in the order that v has. */
FLAG_INLINE flag_view flag_packed_in_order(void *data, flag_view v)
{
    flag_axes axes = flag_axes_of(v);
    const flag_order order = flag_order_of(axes);
    FLAG_Dim stride = 1;
    for (int d = 0; d < AXES; d++) {
        axes.stride[order.axis[d]] = stride;
        stride *= axes.size[order.axis[d]];
    }
    flag_view packed = flag_packed(data, v);
    packed.rs = axes.stride[0];
    packed.cs = axes.stride[1];
    packed.ms = flag_is_batch(v) ? axes.stride[2] : 0;
    return packed;
}

/* The two ways in which a batch may be one matrix. */
typedef enum flag_fold { MEMBERS_AS_COLUMNS, MEMBERS_SIDE_BY_SIDE } flag_fold;

FLAG_INLINE bool flag_can_fold(flag_view v, flag_fold fold)
{
    if (fold == MEMBERS_AS_COLUMNS)
        return v.n == 1 || v.cs == v.m * v.rs;
    return v.count == 1 || v.ms == v.n * v.cs;
}

FLAG_INLINE flag_view flag_folded(flag_view v, flag_fold fold)
{
    if (fold == MEMBERS_AS_COLUMNS) {
        v.m *= v.n;
        v.n = v.count;
        v.cs = v.ms;
    } else {
        v.n *= v.count;
    }
    if (v.n == 1)
        v.cs = v.m * v.rs;
    return flag_member(v, 0);
}

#endif
