/* Reductions: the BLAS's iamax and asum, and LAPACK's lange. These are plain loops because BLIS's
   norms drop a NaN. */
#include <float.h>
#include <math.h>

#include "core/element.h"
#include "host/host.h"

_Static_assert(LDBL_MAX_EXP > 2 * DBL_MAX_EXP, "a sum of squares must not overflow");

static double modulus(double complex x)
{
    if (cimag(x) == 0.0)
        return fabs(creal(x));
    return isnan(creal(x)) || isnan(cimag(x)) ? NAN : cabs(x);
}

static double sum_of_parts(double complex x)
{
    return fabs(creal(x)) + fabs(cimag(x));
}

/* Whether x replaces `best` in a maximum in which the first NaN wins. */
static bool beats(long double x, long double best)
{
    return !isnan(best) && !(x <= best);
}

static FLAG_Dim position_of_largest(flag_view x)
{
    FLAG_Dim best = 0;
    for (FLAG_Dim i = 1; i < x.m; i++)
        if (beats(sum_of_parts(flag_load(x, i, 0)), sum_of_parts(flag_load(x, best, 0))))
            best = i;
    return best;
}

/* Without their signs, the bits of doubles have the order of their magnitudes, with NaN on top. */
static double largest_of_doubles(const double *x, FLAG_Dim m)
{
    enum { LANES = 4 };
    uint64_t lanes[LANES] = {0}, bits;
    for (FLAG_Dim i = 0; i < m; i += LANES)
#pragma GCC unroll 4
        for (int k = 0; k < LANES; k++) {
            memcpy(&bits, x + (i + LANES <= m ? i + k : flag_min(i + k, m - 1)), sizeof bits);
            lanes[k] = bits << 1 > lanes[k] ? bits << 1 : lanes[k];
        }
    bits = 0;
    for (int k = 0; k < LANES; k++)
        bits = lanes[k] >> 1 > bits ? lanes[k] >> 1 : bits;
    double largest;
    memcpy(&largest, &bits, sizeof largest);
    return largest;
}

static long double norm_of_column(flag_op_kind kind, flag_view a, FLAG_Dim j)
{
    if (kind == OP_MAX_ABS && a.type == FLAG_DOUBLE && a.rs == 1 && a.m > 0)
        return largest_of_doubles(flag_address(a, 0, j), a.m);
    long double total = 0.0L;
    for (FLAG_Dim i = 0; i < a.m; i++) {
        const double complex x = flag_load(a, i, j);
        if (kind == OP_ASUM)
            total += sum_of_parts(x);
        else if (kind == OP_NORM_FROB)
            total += (long double)creal(x) * creal(x) + (long double)cimag(x) * cimag(x);
        else if (kind == OP_NORM1)
            total += modulus(x);
        else if (beats(modulus(x), total))
            total = modulus(x);
    }
    return total;
}

static double norm(flag_op_kind kind, flag_view a)
{
    long double total = 0.0L;
    for (FLAG_Dim j = 0; j < a.n; j++) {
        const long double column = norm_of_column(kind, a, j);
        if (kind == OP_ASUM || kind == OP_NORM_FROB)
            total += column;
        else if (beats(column, total))
            total = column;
    }
    return (double)(kind == OP_NORM_FROB ? sqrtl(total) : total);
}

static double largest_skew(flag_view a)
{
    double largest = 0.0;
    for (FLAG_Dim j = 0; j < a.n; j++) {
        for (FLAG_Dim i = j; i < a.m; i++) {
            const double skew = modulus(flag_load(a, i, j) - conj(flag_load(a, j, i)));
            if (beats(skew, largest))
                largest = skew;
        }
    }
    return largest;
}

static double weighted_norm(const flag_op *op, FLAG_Dim j)
{
    double total = 0.0;
    for (FLAG_Dim i = 0; i < op->a.m; i++) {
        const double size = flag_weight(op->b, i, 0) * modulus(flag_load(op->a, i, j));
        if (op->kind == OP_COLUMN_SUMS)
            total += size;
        else if (beats(size, total))
            total = size;
    }
    return total;
}

/* Element j of c. */
static double reduced(const flag_op *op, FLAG_Dim j)
{
    switch (op->kind) {
    case OP_AMAX:
        return (double)position_of_largest(op->a);
    case OP_MAX_SKEW:
        return largest_skew(op->a);
    case OP_COLUMN_SUMS:
    case OP_COLUMN_MAXIMA:
        return weighted_norm(op, j);
    default:
        return norm(op->kind, op->a);
    }
}

FLAG_Error flag_host_reduce(flag_device *device, const flag_op *op)
{
    (void)device;
    for (FLAG_Dim j = 0; j < op->c.m; j++)
        flag_store(op->c, j, 0, reduced(op, j));
    return FLAG_SUCCESS;
}
