#include "rescale.h"

#include <math.h>

#include "common/readback.h"
#include "common/slice.h"
#include "core/element.h"
#include "core/heap.h"
#include "object/workspace.h"

/* Scaling A down costs its shortest columns some digits, so it is for norms within this factor of
   overflow alone, and goes no further than the longest sums need. */
static const double HEADROOM = 0x1p12, REDUCTION = 0x1p-24;

flag_rescaled flag_rescaled_open(flag_call *call, FLAG_Obj A, FLAG_Obj B)
{
    return (flag_rescaled){.A = A, .B = B, .factor = 1.0, .norms = flag_read_norms(call, B)};
}

void flag_rescaled_close(flag_rescaled *r)
{
    flag_workspace_free(&r->copy_of_B);
    flag_workspace_free(&r->copy_of_A);
    flag_heap_release(r->norms.data);
}

/* ---- The factors ---- */

/* A's if that suits the column, because the solution then stays the same. */
static double factor_of_column(const flag_rescaled *r, FLAG_Dim j)
{
    const double norm = creal(flag_load(r->norms, j, 0));
    const double shared = norm * r->factor;
    return shared > 0.0 && flag_is_safe_norm(r->norms.type, shared)
               ? r->factor
               : flag_safe_factor(r->norms.type, norm);
}

bool flag_has_safe_right_side(const flag_rescaled *r)
{
    for (FLAG_Dim j = 0; j < r->norms.m; j++)
        if (factor_of_column(r, j) != 1.0)
            return false;
    return true;
}

/* Takes in the norms of the columns of A that are not zero. A NaN counts as infinite. */
static void widen(flag_call *call, flag_extremes *found, FLAG_Obj A)
{
    const flag_view norms = flag_read_norms(call, A);
    for (FLAG_Dim j = 0; j < norms.m; j++) {
        const double norm = creal(flag_load(norms, j, 0));
        if (norm != 0.0)
            *found = (flag_extremes){fmin(found->least, norm),
                                     isnan(norm) ? INFINITY : fmax(found->most, norm)};
    }
    flag_heap_release(norms.data);
}

double flag_rescaling_factor(FLAG_Datatype type, flag_extremes norms)
{
    const double most = (flag_type_real(type) == FLAG_FLOAT ? FLT_MAX : DBL_MAX) / HEADROOM;
    if (norms.most > most)
        return REDUCTION;
    const double room = ldexp(1.0, ilogb(most / fmax(norms.most, 1.0)));
    return fmin(flag_safe_factor(type, fmin(norms.least, 1.0)), room);
}

/* The rows count where they may be scaled. */
static double factor_of_matrix(flag_call *call, FLAG_Obj A)
{
    flag_extremes norms = {INFINITY, 0.0};
    widen(call, &norms, A);
    if (FLAG_Obj_length(A) <= FLAG_Obj_width(A))
        widen(call, &norms, FLAG_Obj_transposed(A));
    return flag_rescaling_factor(call->type, norms);
}

/* ---- Scaling ---- */

static FLAG_Obj copy_of(flag_call *call, FLAG_Obj A)
{
    const FLAG_Obj copy = flag_workspace(call, call->type, FLAG_Obj_length(A), FLAG_Obj_width(A));
    FLAG_Copy(A, copy);
    return copy;
}

static void scale(double factor, FLAG_Obj A)
{
    if (factor != 1.0)
        FLAG_Scal(FLAG_Scalar(factor), A);
}

bool flag_rescale(flag_call *call, flag_rescaled *r)
{
    r->factor = factor_of_matrix(call, r->A);
    if (!flag_ok(call) || (r->factor == 1.0 && flag_has_safe_right_side(r)))
        return false;
    if (r->factor != 1.0) {
        r->A = r->copy_of_A = copy_of(call, r->A);
        scale(r->factor, r->A);
        if (isnan(flag_extreme_norms(call, r->A).most))
            flag_refuse_nonfinite(call);
    }
    r->B = r->copy_of_B = copy_of(call, r->B);
    for (FLAG_Dim j = 0; j < r->norms.m; j++)
        scale(factor_of_column(r, j), flag_column_of(r->B, j));
    if (isnan(flag_extreme_norms(call, r->B).most))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "B holds a NaN or an infinity");
    return true;
}

void flag_restore_solutions(const flag_rescaled *r, FLAG_Obj X)
{
    for (FLAG_Dim j = 0; j < r->norms.m; j++)
        scale(r->factor / factor_of_column(r, j), flag_column_of(X, j));
}

void flag_restore_residuals(const flag_rescaled *r, FLAG_Obj residuals)
{
    for (FLAG_Dim j = 0; j < r->norms.m; j++)
        scale(1.0 / factor_of_column(r, j), flag_rows_at(flag_as_column(residuals), j, 1));
}
