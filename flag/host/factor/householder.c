/* LAPACK's geqrf by recursion on halves, down to the textbook's loop, geqr2. libflame's differs
   from LAPACK's in tau, in zero columns and in complex pivots, and is wrong on subnormal
   numbers. */
#include <float.h>
#include <math.h>

#include "backend/split.h"
#include "core/element.h"
#include "host/host.h"

enum {
    WIDEST_LOOP = 16,  /* the columns that the recursion leaves to the loop */
    WIDEST_UPDATE = 32 /* the columns that one reflector meets at a time, and finds in the cache */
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

void flag_host_reflect(flag_device *device, flag_view v, double complex tau, flag_view c)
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
            flag_host_reflect(device, v, tau, flag_block(a, j, j + 1, v.m, a.n - j - 1));
    }
    return FLAG_SUCCESS;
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
