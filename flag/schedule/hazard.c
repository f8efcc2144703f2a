#include "hazard.h"

bool flag_may_write(const flag_op *op, flag_view v)
{
    return (flag_has_effect(op->kind, WRITES_C) && flag_overlap(op->c, v)) ||
           (flag_has_effect(op->kind, WRITES_A) && flag_overlap(op->a, v)) ||
           (flag_has_effect(op->kind, WRITES_B) && flag_overlap(op->b, v));
}

static bool writes_into(const flag_op *writer, const flag_op *op)
{
    return flag_may_write(writer, op->a) || flag_may_write(writer, op->b) ||
           flag_may_write(writer, op->c) || flag_may_write(writer, op->alpha.stored) ||
           flag_may_write(writer, op->beta.stored);
}

bool flag_conflict(const flag_op *p, const flag_op *q)
{
    return writes_into(p, q) || writes_into(q, p);
}

FLAG_Dim flag_column_within(flag_view v, flag_view block)
{
    if (block.data == NULL)
        return 0;
    const FLAG_Dim distance = ((intptr_t)block.data - (intptr_t)v.data) / flag_type_size(v.type);
    const FLAG_Dim stride = flag_max(v.rs, v.cs);
    const FLAG_Dim within = (distance % stride + stride) % stride;
    return v.rs <= v.cs ? (distance - within) / stride : within / flag_max(v.cs, 1);
}
