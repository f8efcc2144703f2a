/* Determinants, as logarithms: the product itself overflows at quite small orders. */
#include <inttypes.h>
#include <math.h>

#include "common/readback.h"
#include "core/element.h"
#include "core/heap.h"
#include "core/operand.h"
#include "object/band.h"

/* Each exchange of two different rows turns the sign. */
static double sign_of_exchanges(flag_call *call, flag_view pivots)
{
    const flag_view p = flag_read_back(call, pivots);
    const int32_t *distances = p.data;
    double sign = 1.0;
    for (FLAG_Dim j = 0; j < p.m; j++) {
        if (distances[j] < 0 || j + distances[j] >= p.m)
            flag_call_fail(call, FLAG_ERROR_ARGUMENT, "pivot %" PRId64 " is out of range", j + 1);
        if (distances[j] != 0)
            sign = -sign;
    }
    flag_heap_release(p.data);
    return sign;
}

typedef struct determinant {
    double logarithm;
    double complex phase;
} determinant;

/* Of `sign` times the product of the diagonal of a. */
static determinant multiply_diagonal(flag_call *call, flag_view a, double sign)
{
    const flag_view diagonal = flag_read_back(call, flag_diagonal(a));
    determinant d = {0.0, sign};
    for (FLAG_Dim j = 0; j < diagonal.m; j++) {
        const double complex pivot = flag_load(diagonal, j, 0);
        d.logarithm += log(cabs(pivot));
        d.phase *= pivot / cabs(pivot);
    }
    flag_heap_release(diagonal.data);
    if (!(d.logarithm < INFINITY)) {
        flag_call_fail(call, FLAG_ERROR_SINGULAR, "a pivot is NaN or infinite");
        return (determinant){NAN, flag_complex(NAN, NAN)};
    }
    d.phase = d.logarithm == -INFINITY ? 0.0 : d.phase / cabs(d.phase);
    return d;
}

FLAG_Error FLAG_LU_piv_logdet(FLAG_Obj A, FLAG_Obj p, double *logdet, double *re, double *im)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    const flag_view a = flag_band_matrix(&call, "A", A).whole;
    flag_check_square(&call, a);
    const flag_view pivots = flag_pivots_of(&call, p, a);
    flag_check_pointer(&call, "logdet", logdet);

    const determinant d = multiply_diagonal(&call, a, sign_of_exchanges(&call, pivots));
    if (flag_ok(&call) || isnan(d.logarithm)) {
        *logdet = d.logarithm;
        if (re != NULL)
            *re = creal(d.phase);
        if (im != NULL)
            *im = flag_type_is_complex(a.type) ? cimag(d.phase) : 0.0;
    }
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Chol_logdet(FLAG_Obj A, double *logdet)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    const flag_view a = flag_band_matrix(&call, "A", A).whole;
    flag_check_square(&call, a);
    flag_check_pointer(&call, "logdet", logdet);

    const determinant d = multiply_diagonal(&call, a, 1.0);
    if (flag_ok(&call) || isnan(d.logarithm))
        *logdet = 2.0 * d.logarithm;
    return flag_scope_close(&scope);
}
