/* OP_BISECT, on a scaled copy in double precision. */
#include <float.h>

#include "backend/sturm.h"
#include "core/element.h"
#include "host/host.h"
#include "kernels.h"

/* The elements of an OP_BISECT's matrix, divided by 2^exponent */
typedef struct scaled_matrix {
    double *d, *e;
    int exponent;
} scaled_matrix;

/* NaN if an element is not finite. */
static double largest_in(flag_view v, double largest)
{
    for (FLAG_Dim i = 0; i < v.m; i++) {
        const double size = fabs(creal(flag_load(v, i, 0)));
        largest = !isfinite(size) ? NAN : size > largest ? size : largest;
    }
    return largest;
}

static void copy_scaled(flag_view v, int exponent, double *to)
{
    for (FLAG_Dim i = 0; i < v.m; i++)
        to[i] = ldexp(creal(flag_load(v, i, 0)), -exponent);
}

static FLAG_Dim count_below(const flag_op *op, scaled_matrix t, double x)
{
    FLAG_Dim count = 0;
    double pivot = 1.0;
    for (FLAG_Dim i = 0; i < flag_sturm_order(op); i++) {
        const double beside = i == 0          ? 0.0
                              : !op->reversed ? t.e[i - 1]
                                              : (i % 2 == 1 ? t.d : t.e)[(i - 1) / 2];
        pivot = flag_sturm_pivot((op->reversed ? 0.0 : t.d[i]) - x - beside * beside / pivot);
        count += pivot < 0.0;
    }
    return count;
}

static double bisected(const flag_op *op, scaled_matrix t, FLAG_Dim j)
{
    int64_t low = flag_sturm_first_place(op), high = flag_sturm_last_place(op);
    while (high - low > 1) {
        const int64_t middle = low + (high - low) / 2;
        if (count_below(op, t, flag_sturm_number_at(op, middle)) <= flag_sturm_index(op, j))
            low = middle;
        else
            high = middle;
    }
    return flag_sturm_number_at(op, low);
}

static void store_value(flag_device *device, flag_view c, FLAG_Dim j, double value)
{
    const bool fits = fabs(value) <= (c.type == FLAG_FLOAT ? FLT_MAX : DBL_MAX);
    flag_store(c, j, 0, fits ? value : c.type == FLAG_INT ? 0.0 : NAN);
    if (!fits)
        flag_host_record(device, FLAG_ERROR_NO_CONVERGENCE, 0);
}

FLAG_Error flag_host_bisect(flag_device *device, const flag_op *op)
{
    const FLAG_Dim n = op->a.m;
    const bool counts = op->c.type == FLAG_INT;
    const double largest = largest_in(op->b, largest_in(op->a, 0.0));
    const double bound = counts ? creal(flag_scalar_value(op->alpha)) : 0.0;
    if (isnan(largest) || isnan(bound)) {
        for (FLAG_Dim j = 0; j < op->c.m; j++)
            store_value(device, op->c, j, NAN);
        return FLAG_SUCCESS;
    }

    double *const work = flag_host_workspace(device, (size_t)(2 * n + 1) * sizeof(double));
    if (work == NULL)
        return FLAG_ERROR_MEMORY;
    const scaled_matrix t = {work, work + n, largest > 0.0 ? ilogb(largest) : 0};
    copy_scaled(op->a, t.exponent, t.d);
    copy_scaled(op->b, t.exponent, t.e);
    if (counts) {
        flag_store(op->c, 0, 0, (double)count_below(op, t, ldexp(bound, -t.exponent)));
        return FLAG_SUCCESS;
    }
    for (FLAG_Dim j = 0; j < op->c.m; j++)
        store_value(device, op->c, j, ldexp(bisected(op, t, j), t.exponent));
    return FLAG_SUCCESS;
}
