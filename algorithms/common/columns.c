#include "columns.h"

#include <math.h>

#include "core/element.h"
#include "core/heap.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "readback.h"
#include "schedule/move.h"
#include "schedule/submit.h"

flag_view flag_read_norms(flag_call *call, FLAG_Obj A)
{
    const FLAG_Datatype real = flag_type_real(flag_resolve(call, "A", A).type);
    FLAG_Obj norms = flag_workspace(call, real, FLAG_Obj_width(A), 1);
    flag_column_norms(call, A, norms);
    const flag_view values = flag_read_back(call, flag_resolve(call, "workspace", norms));
    flag_workspace_free(&norms);
    return values;
}

/* d := the real `factors`, which lie in host memory and are released. */
static void upload(flag_call *call, flag_view factors, FLAG_Obj d)
{
    const flag_view real_parts = flag_real_parts(flag_resolve(call, "workspace", d));
    if (flag_ok(call) && FLAG_Obj_is_complex(d))
        FLAG_Set(FLAG_ZERO, d);
    if (flag_ok(call) && factors.m > 0)
        flag_move(call, UPLOAD, factors, real_parts);
    flag_heap_release(factors.data);
}

static void scale(const flag_call *call, FLAG_Obj A, FLAG_Obj d)
{
    if (flag_ok(call))
        FLAG_Apply_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, d, A);
}

/* It and its reciprocal are normal numbers of the type. */
static double nearest_power_of_two(FLAG_Datatype type, double x)
{
    const double limit = 1 - (type == FLAG_FLOAT ? FLT_MIN_EXP : DBL_MIN_EXP);
    return x > 0.0 ? ldexp(1.0, (int)fmax(-limit, fmin(limit, round(log2(x))))) : 1.0;
}

static flag_extremes extremes_of(const flag_call *call, flag_view norms)
{
    flag_extremes found = {INFINITY, 0.0};
    bool is_finite = flag_ok(call);
    for (FLAG_Dim j = 0; j < norms.m; j++) {
        const double norm = creal(flag_load(norms, j, 0));
        is_finite = is_finite && isfinite(norm);
        found = (flag_extremes){fmin(found.least, norm), fmax(found.most, norm)};
    }
    return is_finite ? found : (flag_extremes){NAN, NAN};
}

flag_extremes flag_extreme_norms(flag_call *call, FLAG_Obj A)
{
    const flag_view norms = flag_read_norms(call, A);
    const flag_extremes found = extremes_of(call, norms);
    flag_heap_release(norms.data);
    return found;
}

flag_extremes flag_find_equilibration(flag_call *call, FLAG_Obj A, FLAG_Obj d)
{
    const flag_view norms = flag_read_norms(call, A);
    const flag_extremes found = extremes_of(call, norms);
    for (FLAG_Dim j = 0; j < norms.m; j++)
        flag_store(norms, j, 0,
                   1.0 / nearest_power_of_two(norms.type, creal(flag_load(norms, j, 0))));
    upload(call, norms, d);
    return found;
}

flag_extremes flag_equilibrate(flag_call *call, FLAG_Obj A, FLAG_Obj d)
{
    const flag_extremes found = flag_find_equilibration(call, A, d);
    scale(call, A, d);
    return found;
}

flag_extremes flag_equilibrate_rows(flag_call *call, FLAG_Obj A, FLAG_Obj B)
{
    FLAG_Obj d = flag_workspace(call, call->type, FLAG_Obj_length(A), 1);
    const flag_extremes found = flag_equilibrate(call, FLAG_Obj_transposed(A), d);
    FLAG_Apply_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, d, B);
    flag_workspace_free(&d);
    return found;
}

void flag_clear_small_columns(flag_call *call, FLAG_Obj A, FLAG_Obj floors)
{
    FLAG_Obj mask = flag_workspace(call, call->type, FLAG_Obj_width(A), 1);
    const flag_view norms = flag_read_norms(call, A);
    const flag_view least = flag_read_back(call, flag_resolve(call, "workspace", floors));
    for (FLAG_Dim j = 0; j < least.m; j++)
        flag_store(norms, j, 0, creal(flag_load(norms, j, 0)) > creal(flag_load(least, j, 0)));
    flag_heap_release(least.data);
    upload(call, norms, mask);
    scale(call, A, mask);
    flag_workspace_free(&mask);
}

void flag_weigh_by_columns(flag_call *call, FLAG_Obj A, FLAG_Obj X)
{
    FLAG_Obj d = flag_workspace(call, flag_type_real(call->type), FLAG_Obj_width(A), 1);
    flag_column_norms(call, A, d);
    FLAG_Apply_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, d, X);
    flag_workspace_free(&d);
}

bool flag_misses(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X, double bound, FLAG_Obj size)
{
    FLAG_Obj R = flag_workspace(call, call->type, FLAG_Obj_length(B), FLAG_Obj_width(B));
    FLAG_Copy(B, R);
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, A, X, FLAG_ONE, R);
    const flag_view norms = flag_read_norms(call, R), sizes = flag_read_norms(call, size);
    bool misses = false;
    for (FLAG_Dim j = 0; j < sizes.m && !misses; j++)
        misses = creal(flag_load(norms, j, 0)) > bound * creal(flag_load(sizes, j, 0));
    flag_heap_release(sizes.data);
    flag_heap_release(norms.data);
    flag_workspace_free(&R);
    return misses;
}

bool flag_is_safe_norm(FLAG_Datatype type, double norm)
{
    const double least = flag_least_safe_norm(type);
    return norm == 0.0 || (norm >= least && norm <= 1.0 / least);
}

double flag_safe_factor(FLAG_Datatype type, double norm)
{
    const double epsilon = flag_epsilon(type);
    return flag_is_safe_norm(type, norm) ? 1.0 : norm < 1.0 ? 1.0 / (epsilon * epsilon) : epsilon;
}

bool flag_is_finite(flag_call *call, FLAG_Obj A)
{
    const flag_view a = flag_resolve(call, "A", A);
    FLAG_Obj largest = flag_workspace(call, flag_type_real(a.type), 1, 1);
    flag_submit_norm(call, OP_MAX_ABS, a, largest);
    const bool is_finite = isfinite(flag_read_real(call, largest));
    flag_workspace_free(&largest);
    return is_finite;
}

void flag_refuse_nonfinite(flag_call *call)
{
    flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                   "A holds a NaN or an infinity, or numbers too close to overflow");
}
