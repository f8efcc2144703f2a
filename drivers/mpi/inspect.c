#include "inspect.h"

#include <math.h>

#include "move.h"

enum { CHUNK = 256 };

typedef union chunk {
    float singles[2 * CHUNK];
    double doubles[2 * CHUNK];
} chunk;

/* Whether the local part holds a NaN or an infinity. */
static bool holds_nonfinite(flag_collective *call, const FLAG_Dist *A)
{
    const FLAG_Obj local = FLAG_Dist_local(A);
    FLAG_Obj largest;
    double value = 0;
    if (!flag_note(call, FLAG_Obj_create(FLAG_Obj_datatype_proj_to_real(local), 1, 1, &largest)))
        return false;
    if (flag_note(call, FLAG_Max_abs_value(local, largest)))
        flag_note(call, FLAG_Obj_get_scalar(largest, &value, NULL));
    FLAG_Obj_free(&largest);
    return !isfinite(value);
}

void flag_check_finite(flag_collective *call, const FLAG_Dist *A)
{
    if (holds_nonfinite(call, A))
        flag_report_error(&call->report, FLAG_ERROR_ARGUMENT, "A holds a NaN or an infinity");
}

void flag_check_solved(flag_collective *call, const FLAG_Dist *X)
{
    if (flag_agree(call) && holds_nonfinite(call, X))
        flag_report_error(&call->report, FLAG_ERROR_SINGULAR, "the solution is not finite");
}

static bool read_diagonal(flag_collective *call, const FLAG_Dist *A, flag_spot start,
                          FLAG_Dim count, chunk *values)
{
    const FLAG_Obj block = FLAG_Obj_view(A->storage, start.i, start.j, count, count);
    const FLAG_Obj row = FLAG_Obj_transposed(FLAG_Obj_diagonal(block, 0));
    return flag_note(call, FLAG_get_from_Obj(&row, values));
}

static double part_of(const chunk *values, FLAG_Datatype type, FLAG_Dim k)
{
    return type == FLAG_FLOAT || type == FLAG_COMPLEX ? values->singles[k] : values->doubles[k];
}

static bool is_pivot(const chunk *values, FLAG_Datatype type, FLAG_Dim k, FLAG_Error failure)
{
    const bool is_real = type == FLAG_FLOAT || type == FLAG_DOUBLE;
    const double re = part_of(values, type, is_real ? k : 2 * k);
    const double im = is_real ? 0 : part_of(values, type, 2 * k + 1);
    return isfinite(re) && isfinite(im) &&
           (failure == FLAG_ERROR_NOT_POSITIVE_DEFINITE ? re > 0 : re != 0 || im != 0);
}

void flag_check_diagonal(flag_collective *call, const FLAG_Dist *A, FLAG_Error failure)
{
    const FLAG_Dim n = A->size[COLS];
    for (FLAG_Dim j = 0, count = 0; j < n; j += count) {
        count = flag_least(flag_least(CHUNK, n - j), A->nb - j % A->nb);
        const flag_spot start = flag_spot_of(A, j, j);
        chunk values;
        if (start.rank != A->grid->rank || !read_diagonal(call, A, start, count, &values))
            continue;
        for (FLAG_Dim k = 0; k < count; k++)
            if (!is_pivot(&values, A->type, k, failure)) {
                flag_report_failure(&call->report, failure, j + k + 1);
                return;
            }
    }
}
