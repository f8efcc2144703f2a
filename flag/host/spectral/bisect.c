/* OP_BISECT. LAPACK's sterf and lasq1 find all values in less time than bisection takes for a
   small part of them. */
#include "backend/sturm.h"
#include "core/element.h"
#include "kernels.h"
#include "lapack.h"

enum { LEAST_ORDER_PER_BISECTED_VALUE = 32, LASQ1_WORK = 4 };

static FLAG_Dim count_below(flag_sturm sturm, const flag_host_diagonals *t, double x)
{
    FLAG_Dim count = 0;
    double pivot = 1.0;
    for (FLAG_Dim i = 0; i < sturm.order; i++) {
        const double *const from = sturm.is_bidiagonal && i % 2 == 1 ? t->d : t->e;
        const double beside = i > 0 ? from[(i - 1) >> sturm.is_bidiagonal] : 0.0;
        pivot =
            flag_sturm_pivot((sturm.is_bidiagonal ? 0.0 : t->d[i]) - x - beside * beside / pivot);
        count += pivot < 0.0;
    }
    return count;
}

static double bisected(flag_sturm sturm, const flag_host_diagonals *t, FLAG_Dim j)
{
    int64_t low = flag_sturm_first_place(sturm), high = flag_sturm_last_place(sturm);
    while (high - low > 1) {
        const int64_t middle = low + (high - low) / 2;
        if (count_below(sturm, t, flag_sturm_number_at(sturm, middle)) <=
            flag_sturm_index(sturm, j))
            low = middle;
        else
            high = middle;
    }
    return flag_sturm_number_at(sturm, low);
}

static bool solve_by_lapack(const flag_op *op, const flag_host_diagonals *t, double *work)
{
    int info = 0;
    const flag_host_threads threads = flag_host_take_lapack();
    if (op->reversed)
        dlasq1_(&t->n, t->d, t->e, work, &info);
    else
        dsterf_(&t->n, t->d, t->e, &info);
    flag_host_return_threads(threads);
    return info == 0;
}

static void store_count(flag_device *device, const flag_op *op, const flag_host_diagonals *t)
{
    const double bound = ldexp(creal(flag_scalar_value(op->alpha)), -t->exponent);
    const bool is_good = t->is_finite && !isnan(bound);
    flag_store(op->c, 0, 0,
               is_good ? (double)count_below(flag_sturm_of(op->a, false), t, bound) : 0.0);
    if (!is_good)
        flag_host_record(device, FLAG_ERROR_SINGULAR, 0);
}

FLAG_Error flag_host_bisect(flag_device *device, const flag_op *op)
{
    const FLAG_Dim n = op->a.m;
    double *const room =
        flag_host_workspace(device, (size_t)((2 + LASQ1_WORK) * n + 1) * sizeof(double));
    if (room == NULL)
        return FLAG_ERROR_MEMORY;
    double *const work = room + 2 * n;
    flag_host_diagonals t = flag_host_scaled_diagonals(op->a, op->b, room);
    if (op->c.type == FLAG_INT) {
        store_count(device, op, &t);
    } else if (!t.is_finite || op->c.m * LEAST_ORDER_PER_BISECTED_VALUE > n) {
        const bool solved = t.is_finite && solve_by_lapack(op, &t, work);
        flag_host_store_values(device, &t, solved, op->first_column, op->c);
    } else {
        for (FLAG_Dim j = 0; j < op->c.m; j++)
            work[j] = bisected(flag_sturm_of(op->a, op->reversed), &t, op->first_column + j);
        t.d = work;
        flag_host_store_values(device, &t, true, 0, op->c);
    }
    return FLAG_SUCCESS;
}
