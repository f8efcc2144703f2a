#include "tensor.h"

FLAG_Datatype flag_py_type_of(const flag_py_tensor *t)
{
    static const struct {
        uint8_t code, bits;
        FLAG_Datatype type;
    } types[] = {{DL_FLOAT, 32, FLAG_FLOAT},
                 {DL_FLOAT, 64, FLAG_DOUBLE},
                 {DL_COMPLEX, 64, FLAG_COMPLEX},
                 {DL_COMPLEX, 128, FLAG_DOUBLE_COMPLEX},
                 {DL_INT, 32, FLAG_INT}};
    for (size_t k = 0; k < sizeof types / sizeof *types; k++)
        if (t->code == types[k].code && t->bits == types[k].bits && t->lanes == 1)
            return types[k].type;
    return 0;
}

typedef struct axis {
    FLAG_Dim size, stride;
} axis;

static axis axis_of(const flag_py_tensor *t, int d)
{
    if (t->strides != NULL)
        return (axis){t->shape[d], t->strides[d]};
    axis by_rows = {t->shape[d], 1};
    while (++d < t->ndim)
        by_rows.stride *= t->shape[d];
    return by_rows;
}

/* The first `ndim` dimensions as one, if their elements are evenly spaced. */
static bool merge(const flag_py_tensor *t, int ndim, axis *all)
{
    *all = (axis){1, 0};
    for (int d = ndim - 1; d >= 0; d--) {
        const axis next = axis_of(t, d);
        if (all->size == 1)
            *all = next;
        else if (next.size == 1 || next.stride == all->size * all->stride)
            all->size *= next.size;
        else
            return false;
    }
    return true;
}

/* Whether each axis steps beyond all that those of lesser strides reach. */
static bool are_nested(const axis axes[3])
{
    for (int d = 0; d < 3; d++) {
        FLAG_Dim reach = 0;
        for (int e = 0; e < 3; e++)
            if (e != d && axes[e].stride <= axes[d].stride)
                reach += (axes[e].size - 1) * axes[e].stride;
        if (axes[d].size > 1 && (axes[d].stride < 1 || axes[d].stride <= reach))
            return false;
    }
    return true;
}

bool flag_py_describe(const flag_py_tensor *t, int core, FLAG_Dim count, flag_py_array *a)
{
    const int leading = t->ndim - core;
    const axis one = {1, 1};
    const axis rows = core > 0 ? axis_of(t, leading) : one;
    const axis columns = core > 1 ? axis_of(t, leading + 1) : one;
    axis members;
    const bool is_even = merge(t, leading, &members);
    *a = (flag_py_array){t->data,     flag_py_type_of(t), rows.size,           columns.size,
                         rows.stride, columns.stride,     .ms = members.stride};
    if (rows.size == 0 || columns.size == 0 || count == 0)
        return true;

    a->data = t->data + t->byte_offset;
    a->is_shared = count > 1 && (members.size == 1 || members.stride == 0);
    return is_even && (a->is_shared || members.size == count) &&
           (uintptr_t)a->data % (t->bits / 8) == 0 &&
           are_nested((axis[]){rows, columns, a->is_shared ? one : members});
}
