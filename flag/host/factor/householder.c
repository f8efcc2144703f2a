/* LAPACK's geqrf by recursion on halves, down to the textbook's loop, geqr2. libflame's differs
   from LAPACK's in tau, in zero columns and in complex pivots, and is wrong on subnormal
   numbers. */
#include <float.h>
#include <math.h>

#include "backend/split.h"
#include "core/element.h"
#include "host/host.h"

enum {
    WIDEST_LOOP = 16,   /* the columns that the recursion leaves to the loop */
    WIDEST_UPDATE = 32, /* the columns that one reflector meets at a time, and finds in the cache */
    MOST_PIVOTED = 512  /* the elements whose norms cost less than a loop's calls, in each step */
};

/* The sum of the squares of scale x, without the real part of its first element. */
static double squares_beside_pivot(flag_view x, double scale)
{
    const double first = scale * cimag(flag_load(x, 0, 0));
    long double squares = first * first;
    for (FLAG_Dim i = 1; i < x.m; i++) {
        const double complex element = scale * flag_load(x, i, 0);
        squares += creal(element) * creal(element) + cimag(element) * cimag(element);
    }
    return (double)squares;
}

/* The power of two that brings the largest part of x near 1, or 0 if x needs no reflection. */
static double safe_scale(flag_view x)
{
    double largest = 0.0;
    bool is_done = cimag(flag_load(x, 0, 0)) == 0.0;
    for (FLAG_Dim i = 0; i < x.m; i++) {
        const double complex element = flag_load(x, i, 0);
        largest = fmax(largest, fmax(fabs(creal(element)), fabs(cimag(element))));
        is_done = is_done && (i == 0 || element == 0.0);
    }
    return is_done ? 0.0 : ldexp(1.0, -ilogb(fmin(fmax(largest, DBL_MIN), DBL_MAX)));
}

/* Turns a column into its pivot and its reflector, and returns tau, as larfg does. */
static double complex make_reflector(flag_view x)
{
    double complex alpha = flag_load(x, 0, 0);
    double scale = 1.0, squares = squares_beside_pivot(x, scale);
    if (!(squares >= DBL_MIN / DBL_EPSILON && squares + creal(alpha) * creal(alpha) <= DBL_MAX)) {
        scale = safe_scale(x);
        if (scale == 0.0)
            return 0.0;
        alpha *= scale;
        squares = squares_beside_pivot(x, scale);
    }

    const double beta = -copysign(sqrt(squares + creal(alpha) * creal(alpha)), creal(alpha));
    const double complex factor = 1.0 / (alpha - beta);
    for (FLAG_Dim i = 1; i < x.m; i++)
        flag_store(x, i, 0, scale * flag_load(x, i, 0) * factor);
    flag_store(x, 0, 0, beta / scale);
    return (beta - alpha) / beta;
}

static void multiply(flag_device *device, double complex alpha, flag_view a, flag_view b,
                     double beta, flag_view c)
{
    flag_host_product(device, &(flag_op){.kind = OP_GEMM,
                                         .alpha = {.re = creal(alpha), .im = cimag(alpha)},
                                         .a = a,
                                         .b = b,
                                         .beta = flag_value(beta),
                                         .c = c});
}

/* c := (I - tau v v^H)^H c, where the pivot stands in the place of v's leading 1. */
static void reflect(flag_device *device, flag_view v, double complex tau, flag_view c)
{
    double complex room[WIDEST_UPDATE];
    const double complex pivot = flag_load(v, 0, 0);
    flag_store(v, 0, 0, 1.0);
    for (FLAG_Dim j = 0; j < c.n; j += WIDEST_UPDATE) {
        const flag_view strip = flag_block(c, 0, j, c.m, flag_min(WIDEST_UPDATE, c.n - j));
        const flag_view w = flag_dense(room, c.type, strip.n, 1);
        multiply(device, 1.0, flag_transposed(strip), flag_conj_if(true, v), 0.0, w);
        multiply(device, -conj(tau), v, flag_transposed(w), 1.0, strip);
    }
    flag_store(v, 0, 0, pivot);
}

FLAG_Error flag_host_qr_steps(flag_device *device, const flag_op *op)
{
    const flag_view a = op->c;
    for (FLAG_Dim j = 0; j < op->a.m; j++) {
        const flag_view v = flag_block(a, j, j, a.m - j, 1);
        const double complex tau = make_reflector(v);
        flag_store(op->a, j, 0, tau);
        if (tau != 0.0)
            reflect(device, v, tau, flag_block(a, j, j + 1, v.m, a.n - j - 1));
    }
    return FLAG_SUCCESS;
}

/* The first of the longest columns. A NaN wins. */
static FLAG_Dim longest_column(flag_device *device, flag_view a)
{
    double norms[MOST_PIVOTED];
    const flag_view c = flag_dense(norms, FLAG_DOUBLE, a.n, 1);
    flag_host_norms(device, &(flag_op){.kind = OP_COLUMN_NORMS, .a = a, .c = c});
    FLAG_Dim best = 0;
    for (FLAG_Dim j = 1; j < a.n && !isnan(norms[best]); j++)
        best = norms[j] <= norms[best] ? best : j;
    return best;
}

FLAG_Error flag_host_qr_piv(flag_device *device, const flag_op *op)
{
    const flag_view a = op->c;
    for (FLAG_Dim j = 0; j < op->a.m; j++) {
        const flag_view rest = flag_block(a, j, j, a.m - j, a.n - j);
        const flag_view pivot = flag_block(op->b, j, 0, 1, 1), tau = flag_block(op->a, j, 0, 1, 1);
        const flag_view columns = flag_transposed(flag_block(a, 0, j, a.m, rest.n));
        *(int32_t *)pivot.data = (int32_t)longest_column(device, rest);
        flag_host_permute(device, &(flag_op){.kind = OP_PERMUTE, .a = pivot, .c = columns});
        flag_host_qr_steps(device, &(flag_op){.kind = OP_QR_STEPS, .a = tau, .c = rest});
    }
    return FLAG_SUCCESS;
}

bool flag_host_fuses_pivoting(const flag_device *device, const flag_op *op)
{
    (void)device;
    return op->c.m <= MOST_PIVOTED / op->c.n;
}

FLAG_Error flag_host_qr(flag_device *device, const flag_op *op)
{
    if (flag_host_skips(op))
        return FLAG_SUCCESS;
    const FLAG_Dim steps = op->a.m;
    if (op->c.n <= WIDEST_LOOP || steps <= 1)
        return flag_host_qr_steps(device, op);
    const FLAG_Dim half = (steps / 2 + WIDEST_LOOP - 1) / WIDEST_LOOP * WIDEST_LOOP;
    return flag_split(device, op, flag_min(steps, half), flag_dispatch);
}
