/* The secular equation 1 + sum of z[i]^2 / (d[i] - x) = 0, whose roots are the eigenvalues of
   diag(d) + z z^T. With SQUARED poles, d[i]^2 - x^2, they are the singular values of diag(d) with
   z^T added to a row in which d is 0.

   The poles ascend. Equal ones act as one, and the first of them has the root above it. The others
   are values as they stand. A root is kept as its offset from the nearer pole, so that its distance
   to each pole is known to a few ulps. */
#pragma once

#include <cfloat>

#include "lanes.cuh"

namespace flag::divide
{

struct alignas(16) Pole {
    double at, weight; /* d and z^2 */
};

/* x = origin + offset, or x^2 = origin^2 + offset. */
struct alignas(16) Root {
    double origin, offset;
};

/* d - x, or d^2 - x^2. */
template <bool SQUARED>
FLAG_DEVICE double distance(double d, Root x)
{
    return SQUARED ? fma(d - x.origin, d + x.origin, -x.offset) : (d - x.origin) - x.offset;
}

/* Some terms of the equation at a point: their sum, that of their sizes, the derivative, and half
   the second derivative. */
struct Terms {
    double value, size, slope, bend;

    FLAG_DEVICE static Terms of(double weight, double distance)
    {
        const double r = reciprocal(distance), term = weight * r;
        return {term, fabs(term), term * r, term * r * r};
    }

    FLAG_DEVICE Terms operator+(const Terms &more) const
    {
        return {value + more.value, size + more.size, slope + more.slope, bend + more.bend};
    }
};

FLAG_DEVICE double root_of(double x)
{
    return x * reciprocal_root(x);
}

/* The size of the next offset, which may be NaN. The origin's term, -weight / offset, stays exact.
   All the rest becomes a constant and one pole, placed so that two derivatives agree. That
   converges cubically, also where a light pole hides a heavy one. */
FLAG_DEVICE double next_offset(const Terms &rest, double weight, double offset)
{
    const double nearness = rest.slope > 0 ? rest.bend * reciprocal(rest.slope) : 0.0;
    const double a = fma(-nearness, rest.value, rest.slope);
    const double b = negated(fma(weight, nearness, fma(-a, offset, rest.value)), offset < 0);
    const double c = weight * fma(nearness, offset, 1.0);
    const double sum = fabs(b) + root_of(fma(b, b, 4 * a * c));
    return (b > 0 ? 2 * c : sum) * reciprocal(b > 0 ? sum : 2 * a);
}

/* The weight of the poles from `next` on that equal it. `next` moves beyond them. */
FLAG_DEVICE double take_weight(const Pole *poles, int count, int &next)
{
    double weight = 0.0;
    for (const int first = next; next < count && poles[next].at == poles[first].at; next++)
        weight += poles[next].weight;
    return weight;
}

/* Bounds on the size of an offset. */
struct Bracket {
    double low, high;

    FLAG_DEVICE void cut(double size, bool is_too_large)
    {
        low = is_too_large ? low : size;
        high = is_too_large ? size : high;
    }

    /* Whether a step from one end stays inside. Steps across most of a wide one go to and fro. */
    FLAG_DEVICE bool trusts(double from, double to) const
    {
        const bool leaps = (square(to) > low * high) == (from == low);
        return to > low && to < high && !(leaps && high > 4 * low);
    }
};

/* Root j. The offset of the last one is less than `span`. The first step, in the middle between two
   poles, tells which is nearer, and two more are usual. A doubtful step bisects the logarithm of
   the bracket instead. So does one in every few, and therefore any search ends. */
template <bool SQUARED>
FLAG_DEVICE Root find_root(Lanes lanes, const Pole *poles, int count, int j, double span)
{
    constexpr double LEAST_OFFSET = 0x1p-450; /* below any that deflation leaves possible */
    constexpr double LAST_STEP = 0x1p-19;     /* whose cube is lost in rounding */
    constexpr int PATIENCE = 7, MOST_STEPS = PATIENCE * 64;

    const double lower = poles[j].at;
    const bool has_root = j == 0 || poles[j - 1].at != lower;
    int end = j;
    double near = has_root ? take_weight(poles, count, end) : 0.0;
    const bool is_last = end == count;
    const double upper = is_last ? lower : poles[end].at;
    double far = has_root ? take_weight(poles, count, end) : 0.0;
    double far_offset = is_last ? span : distance<SQUARED>(upper, {lower, 0.0});

    Root x = {lower, far_offset / 2};
    Bracket bracket = {LEAST_OFFSET, far_offset};
    bool is_open = has_root;
    for (int step = 0; step < MOST_STEPS && lanes.must_go_along(is_open); step++) {
        Terms rest = lanes.sum(count - (end - j), [&](int i) {
            const Pole pole = poles[i < j ? i : i + (end - j)];
            return Terms::of(pole.weight, distance<SQUARED>(pole.at, x));
        });
        if (!is_open)
            continue;

        rest.value += 1.0;
        if (step == 0 && !is_last && fma(rest.value, x.offset, far) < near) {
            const double weight = near;
            near = far;
            far = weight;
            far_offset = -far_offset;
            x = {upper, -x.offset};
        }
        rest = rest + Terms::of(far, far_offset - x.offset);

        const double size = fabs(x.offset), excess = fma(rest.value, x.offset, -near);
        if (fabs(excess) <= DBL_EPSILON * fma(rest.size + 1.0, size, near)) {
            is_open = false;
            continue;
        }
        bracket.cut(size, excess > 0);
        double next = next_offset(rest, near, x.offset);
        is_open = !(fabs(next - size) <= LAST_STEP * size);
        if (is_open && (!bracket.trusts(size, next) || step % PATIENCE == PATIENCE - 1)) {
            next = root_of(bracket.low * bracket.high);
            is_open = bracket.high - bracket.low > 2 * DBL_EPSILON * bracket.high;
        }
        x.offset = copysign(next, x.offset);
    }
    return has_root ? x : Root{lower, 0.0};
}

} // namespace flag::divide
