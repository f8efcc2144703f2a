/* Determinants, as logarithms: the product itself overflows at quite small orders. */
#include <flag/binding.h>
#include <math.h>

#include "common/finite.h"
#include "common/readback.h"
#include "core/operand.h"
#include "factor/blocks.h"
#include "object/band.h"
#include "object/batch.h"
#include "object/workspace.h"
#include "result.h"
#include "schedule/move.h"
#include "step.h"

static flag_determinant of_cholesky(flag_call *call, FLAG_Obj A)
{
    const flag_view a = flag_band_matrix(call, "A", A).whole;
    flag_check_square(call, a);
    return (flag_determinant){.diagonal = flag_diagonal(a), .power = 2.0};
}

static flag_determinant of_lu(flag_call *call, FLAG_Obj A, FLAG_Obj p)
{
    const flag_view a = flag_band_matrix(call, "A", A).whole;
    flag_check_square(call, a);
    return (flag_determinant){
        .diagonal = flag_diagonal(a), .pivots = flag_pivots_of(call, p, a), .power = 1.0};
}

/* Exchanges of both rows and columns keep the sign, and either triangle has the same blocks. */
static flag_divisors pivots_of_ldl(flag_call *call, FLAG_Conj conj, FLAG_Obj A, FLAG_Obj e)
{
    const flag_system M = flag_ldl_system(call, FLAG_LOWER_TRIANGULAR, conj, A, e);
    return flag_divisors_open(call, &M);
}

static flag_determinant of_ldl(flag_divisors pivots)
{
    return (flag_determinant){.diagonal = pivots.column, .power = 1.0};
}

static void find(flag_call *call, FLAG_Obj A, flag_determinant d)
{
    flag_copies copies = {0};
    d.diagonal = flag_reach_input(call, &copies, d.diagonal);
    d.pivots = flag_reach_input(call, &copies, d.pivots);
    d.logarithm = flag_reach_result(call, &copies, d.logarithm);
    d.phase = flag_reach_result(call, &copies, d.phase);
    flag_queue_step(
        call, (flag_accuracy_op){DETERMINANT, .failures = flag_failures_of(A), .determinant = d});
    flag_copies_end(call, &copies);
}

/* ---- As numbers ---- */

static void find_numbers(flag_call *call, FLAG_Obj A, flag_determinant d, bool has_phase,
                         double *logdet, double *re, double *im)
{
    enum { LOGARITHM, PHASE, STRAY, RESULTS };
    double found[RESULTS][2] = {{0.0}};
    flag_check_one_matrix(call);
    flag_check_pointer(call, "logdet", logdet);
    FLAG_Obj results = flag_workspace(call, FLAG_DOUBLE_COMPLEX, has_phase ? RESULTS : 1, 1);
    const flag_view all = flag_resolve(call, "workspace", results);
    if (flag_ok(call)) {
        d.logarithm = flag_block(all, LOGARITHM, 0, 1, 1);
        d.phase = flag_block(all, PHASE, 0, has_phase, 1);
        d.stray = flag_block(all, STRAY, 0, has_phase, 1);
        find(call, A, d);
        flag_move(call, DOWNLOAD, flag_packed(found, all), all);
    }
    flag_workspace_free(&results);
    if (found[STRAY][0] > 0.0)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "pivot %.0f is out of range", found[STRAY][0]);
    if (!flag_catch_up(call))
        return;

    *logdet = found[LOGARITHM][0];
    if (re != NULL)
        *re = found[PHASE][0];
    if (im != NULL)
        *im = flag_type_is_complex(call->type) ? found[PHASE][1] : 0.0;
    if (isnan(*logdet))
        flag_call_fail(call, FLAG_ERROR_SINGULAR, "a pivot is NaN or infinite");
}

FLAG_Error FLAG_LU_piv_logdet(FLAG_Obj A, FLAG_Obj p, double *logdet, double *re, double *im)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    find_numbers(&call, A, of_lu(&call, A, p), true, logdet, re, im);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Chol_logdet(FLAG_Obj A, double *logdet)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    find_numbers(&call, A, of_cholesky(&call, A), false, logdet, NULL, NULL);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_LDL_logdet(FLAG_Conj conj, FLAG_Obj A, FLAG_Obj e, double *logdet, double *re,
                           double *im)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    flag_divisors pivots = pivots_of_ldl(&call, conj, A, e);
    find_numbers(&call, A, of_ldl(pivots), true, logdet, re, im);
    flag_divisors_close(&pivots);
    return flag_scope_close(&scope);
}

/* ---- As objects ---- */

static void find_objects(flag_call *call, FLAG_Obj A, flag_determinant d, FLAG_Obj logdet,
                         const FLAG_Obj *phase)
{
    const flag_view read = flag_diagonal(flag_band_matrix(call, "A", A).whole);
    d.logarithm = flag_result_apart(call, "logdet", logdet, flag_type_real(call->type), read);
    if (phase != NULL) {
        d.phase = flag_result_apart(call, "phase", *phase, call->type, read);
        flag_check_apart(call, "phase", d.phase, "logdet", d.logarithm);
    }
    find(call, A, d);
    flag_check_view(call, phase != NULL ? d.phase : d.diagonal, A, logdet);
}

FLAG_Error FLAG_Batch_LU_piv_logdet(FLAG_Obj A, FLAG_Obj p, FLAG_Obj logdet, const FLAG_Obj *phase)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    find_objects(&call, A, of_lu(&call, A, p), logdet, phase);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Batch_LU_piv_det(FLAG_Obj A, FLAG_Obj p, FLAG_Obj det)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    flag_determinant d = of_lu(&call, A, p);
    d.phase = flag_result_apart(&call, "det", det, call.type, d.diagonal);
    find(&call, A, d);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Batch_Chol_logdet(FLAG_Obj A, FLAG_Obj logdet)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    find_objects(&call, A, of_cholesky(&call, A), logdet, NULL);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Batch_LDL_logdet(FLAG_Conj conj, FLAG_Obj A, FLAG_Obj e, FLAG_Obj logdet,
                                 const FLAG_Obj *phase)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    flag_divisors pivots = pivots_of_ldl(&call, conj, A, e);
    find_objects(&call, A, of_ldl(pivots), logdet, phase);
    flag_divisors_close(&pivots);
    return flag_scope_close(&scope);
}
