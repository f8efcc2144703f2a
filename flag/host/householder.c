/* QR by the textbook's loop, a column at a time. */
#include <float.h>
#include <math.h>

#include "element.h"
#include "host.h"
#include "reflect.h"

/* Turns a column into its reflector, and returns tau. It works on the column scaled by a power of
   two, so that no square leaves the range. */
static double complex make_reflector(flag_view x)
{
    double largest = 0.0;
    bool is_done = cimag(flag_load(x, 0, 0)) == 0.0;
    for (FLAG_Dim i = 0; i < x.m; i++) {
        const double complex element = flag_load(x, i, 0);
        largest = fmax(largest, fmax(fabs(creal(element)), fabs(cimag(element))));
        is_done = is_done && (i == 0 || element == 0.0);
    }
    if (is_done)
        return 0.0;

    const double scale = ldexp(1.0, -ilogb(fmin(fmax(largest, DBL_MIN), DBL_MAX)));
    long double squares = 0.0L;
    for (FLAG_Dim i = 0; i < x.m; i++) {
        const double complex element = scale * flag_load(x, i, 0);
        squares += creal(element) * creal(element) + cimag(element) * cimag(element);
    }
    const double complex alpha = scale * flag_load(x, 0, 0);
    const double beta = -copysign(sqrt((double)squares), creal(alpha));
    const double complex factor = 1.0 / (alpha - beta);
    for (FLAG_Dim i = 1; i < x.m; i++)
        flag_store(x, i, 0, scale * flag_load(x, i, 0) * factor);
    flag_store(x, 0, 0, beta / scale);
    return (beta - alpha) / beta;
}

FLAG_Error flag_host_qr_steps(flag_device *device, const flag_op *op)
{
    const flag_view a = op->c;
    FLAG_Error error = FLAG_SUCCESS;
    for (FLAG_Dim j = 0; j < op->a.m && error == FLAG_SUCCESS; j++) {
        const flag_op update = {.kind = OP_REFLECT,
                                .a = flag_block(a, j, j, a.m - j, 1),
                                .b = flag_block(op->a, j, 0, 1, 1),
                                .c = flag_block(a, j, j + 1, a.m - j, a.n - j - 1)};
        flag_store(update.b, 0, 0, make_reflector(update.a));
        if (update.c.n > 0)
            error = flag_reflect(device, &update);
    }
    return error;
}

FLAG_Error flag_host_qr(flag_device *device, const flag_op *op)
{
    const bool skipped = op->b.data != NULL && flag_load(op->b, 0, 0) != 0.0;
    return skipped ? FLAG_SUCCESS : flag_host_qr_steps(device, op);
}
