/* Whether two views share an element. Blocks of one matrix are compared as rectangles. For batches
   and for strided views, the question is whether a sum of multiples of the strides can make up the
   distance between them, and a search answers it. */
#include "backend/layout.h"
#include "hazard.h"

/* Where strides nest, the search has two or three choices for each. */
enum { MOST_CHOICES = 1 << 14 };

/* The sums of x[t] stride[t] for 0 <= x[t] <= most[t], in bytes. The strides descend. */
typedef struct sums {
    FLAG_Dim stride[2 * AXES + 1], most[2 * AXES + 1];
    int terms;
    int choices; /* that the search may still try */
} sums;

static void add_term(sums *s, FLAG_Dim stride, FLAG_Dim most)
{
    if (stride == 0 || most == 0)
        return;
    for (int t = 0; t < s->terms; t++) {
        if (s->stride[t] == stride) {
            s->most[t] += most;
            return;
        }
    }
    int t = s->terms++;
    for (; t > 0 && s->stride[t - 1] < stride; t--) {
        s->stride[t] = s->stride[t - 1];
        s->most[t] = s->most[t - 1];
    }
    s->stride[t] = stride;
    s->most[t] = most;
}

/* Whether the terms from t on, whose largest sum is `reach`, may add up to `target`. */
static bool may_add_up(sums *s, int t, FLAG_Dim reach, FLAG_Dim target)
{
    if (t == s->terms)
        return target == 0;
    const FLAG_Dim stride = s->stride[t], rest = reach - stride * s->most[t];
    for (FLAG_Dim x = flag_min(target / stride, s->most[t]); x >= 0 && target - x * stride <= rest;
         x--)
        if (--s->choices < 0 || may_add_up(s, t + 1, rest, target - x * stride))
            return true;
    return false;
}

/* From the first byte of a view to its last. */
static FLAG_Dim reach_of(flag_view v)
{
    return (flag_extent(v) + (flag_member_count(v) - 1) * v.ms) * flag_type_size(v.type) - 1;
}

/* A byte of p, counted from its first, against a byte of q, counted back from its last. */
static bool bytes_may_meet(flag_view p, flag_view q, FLAG_Dim distance)
{
    sums s = {.choices = MOST_CHOICES};
    const flag_view views[] = {p, q};
    for (int k = 0; k < 2; k++) {
        const flag_axes axes = flag_axes_of(views[k]);
        const FLAG_Dim element = flag_type_size(views[k].type);
        add_term(&s, 1, element - 1);
        for (int d = 0; d < AXES; d++)
            add_term(&s, axes.stride[d] * element, axes.size[d] - 1);
    }
    return may_add_up(&s, 0, reach_of(p) + reach_of(q), distance + reach_of(q));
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

static bool rectangles_may_meet(flag_view p, flag_view q, FLAG_Dim distance)
{
    p = p.rs <= p.cs ? p : flag_transposed(p);
    q = q.rs <= q.cs ? q : flag_transposed(q);
    p = in_terms_of(q, p);
    q = in_terms_of(p, q);
    if (p.type != q.type || p.cs != q.cs || distance % flag_type_size(p.type) != 0)
        return true;

    /* q starts within p's columns. It misses p only if it fits in the gap below them. */
    const FLAG_Dim top = distance / flag_type_size(p.type) % p.cs;
    return top <= (p.m - 1) * p.rs || top + (q.m - 1) * q.rs >= p.cs;
}

static bool has_unit_stride(flag_view v)
{
    return v.rs == 1 || v.cs == 1;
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
    const FLAG_Dim distance = (FLAG_Dim)((uintptr_t)q.data - (uintptr_t)p.data);
    if (distance > reach_of(p))
        return false;
    if (flag_is_batch(p) || flag_is_batch(q))
        return bytes_may_meet(p, q, distance);
    return rectangles_may_meet(p, q, distance) &&
           (has_unit_stride(p) || has_unit_stride(q) || bytes_may_meet(p, q, distance));
}
