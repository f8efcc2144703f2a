#include "hazard.h"

/* The address after a matrix, or after the first member of a batch. */
static uintptr_t end_of(flag_view v)
{
    return (uintptr_t)v.data + (uintptr_t)(flag_extent(v) * flag_type_size(v.type));
}

/* Whether each member of q can meet only its own member of p, which starts first. */
static bool keep_step(flag_view p, flag_view q)
{
    const FLAG_Dim step = p.ms * flag_type_size(p.type);
    return step == q.ms * flag_type_size(q.type) &&
           end_of(q) <= (uintptr_t)p.data + (uintptr_t)step;
}

/* For views whose cs is the longer stride: v, or the square around it if v runs down a diagonal of
   the matrix that `block` is from. */
static flag_view in_terms_of(flag_view block, flag_view v)
{
    if (v.m == 1 && v.cs == block.rs + block.cs) {
        v.m = v.n;
        v.rs = block.rs;
        v.cs = block.cs;
    }
    return v;
}

bool flag_overlap(flag_view p, flag_view q)
{
    if (p.data == NULL || q.data == NULL)
        return false;
    if ((uintptr_t)p.data > (uintptr_t)q.data) {
        const flag_view first = q;
        q = p;
        p = first;
    }
    if (end_of(flag_member(p, flag_member_count(p) - 1)) <= (uintptr_t)q.data)
        return false;
    if ((flag_is_batch(p) || flag_is_batch(q)) && !keep_step(p, q))
        return true;
    if (end_of(p) <= (uintptr_t)q.data)
        return false;

    p = p.rs <= p.cs ? p : flag_transposed(p);
    q = q.rs <= q.cs ? q : flag_transposed(q);
    p = in_terms_of(q, p);
    q = in_terms_of(p, q);
    const FLAG_Dim distance = (char *)q.data - (char *)p.data;
    if (p.type != q.type || p.cs != q.cs || distance % flag_type_size(p.type) != 0)
        return true;

    /* q starts within p's columns. It misses p only if it fits in the gap below them. */
    const FLAG_Dim top = distance / flag_type_size(p.type) % p.cs;
    return top <= (p.m - 1) * p.rs || top + (q.m - 1) * q.rs >= p.cs;
}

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
    return v.rs <= v.cs ? (distance - within) / stride : within / v.cs;
}
