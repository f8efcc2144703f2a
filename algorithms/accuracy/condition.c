/* The condition estimates that users call. */
#include <math.h>

#include "common/finite.h"
#include "common/norm.h"
#include "common/readback.h"
#include "core/constant.h"
#include "estimate.h"
#include "factor/blocks.h"
#include "object/workspace.h"
#include "result.h"

/* ---- The matrices ---- */

/* Exchanging rows or columns changes neither norm, so the pivots play no part. */
static flag_system of_lu(flag_call *call, FLAG_Trans trans, FLAG_Obj A)
{
    FLAG_CHECK_CONSTANT(call, trans, FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
    flag_check_square(call, flag_matrix(call, "A", A));
    return (flag_system){.means = BY_UNPIVOTED_LU, .trans = trans, .F = A};
}

static flag_system of_cholesky(flag_call *call, FLAG_Uplo uplo, FLAG_Obj A)
{
    flag_triangle(call, uplo);
    flag_check_square(call, flag_matrix(call, "A", A));
    return (flag_system){.means = BY_CHOL, .uplo = uplo, .F = A};
}

static flag_system of_triangle(flag_call *call, FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag,
                               FLAG_Obj A)
{
    flag_triangle(call, uplo);
    FLAG_CHECK_CONSTANT(call, trans, FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
    FLAG_CHECK_CONSTANT(call, diag, FLAG_NONUNIT_DIAG, FLAG_UNIT_DIAG);
    flag_check_square(call, flag_matrix(call, "A", A));
    return (flag_system){.means = BY_TRIANGLE, .uplo = uplo, .trans = trans, .diag = diag, .F = A};
}

static flag_system of_band_lu(flag_call *call, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj p)
{
    FLAG_CHECK_CONSTANT(call, trans, FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
    const flag_band a = flag_band_matrix(call, "A", A);
    flag_check_square(call, a.whole);
    flag_check_fill(call, a);
    flag_pivots_of(call, p, a.whole);
    return (flag_system){.means = BY_BAND_LU, .trans = trans, .F = A, .p = p};
}

static flag_system of_band_cholesky(flag_call *call, FLAG_Uplo uplo, FLAG_Obj A)
{
    flag_triangle(call, uplo);
    flag_check_square(call, flag_band_matrix(call, "A", A).whole);
    return (flag_system){.means = BY_BAND_CHOL, .uplo = uplo, .F = A};
}

static FLAG_Obj norm_of_triangle(flag_call *call, const flag_system *M)
{
    const FLAG_Obj norm = flag_member_workspace(call, flag_type_real(call->type), 1, 1);
    flag_find_triangular_norm(call, M->uplo, M->trans, M->diag, M->F, norm);
    return norm;
}

static void check_sign(flag_call *call, double norm)
{
    if (norm < 0.0)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "norm is %g, but cannot be negative", norm);
}

/* ---- As a number ---- */

static void find_number(flag_call *call, flag_system M, FLAG_Obj norm, double *rcond)
{
    if (!flag_check_pointer(call, "rcond", rcond))
        return;
    flag_real_coefficient(call, "norm", norm);
    flag_check_one_matrix(call);
    const double value = flag_read_real(call, norm);
    check_sign(call, value);
    flag_system_rcond(call, &M, value, rcond);
    if (flag_ok(call) && !(*rcond > 0.0) && flag_has_pivots(&M)) {
        flag_divisors pivots = flag_divisors_open(call, &M);
        flag_check_nonzero(call, pivots.column, M.F);
        flag_divisors_close(&pivots);
    }
    if (flag_catch_up(call) && isnan(*rcond))
        flag_call_fail(call, FLAG_ERROR_SINGULAR, "A or its norm is not finite");
}

FLAG_Error FLAG_LU_rcond(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj norm, double *rcond)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    find_number(&call, of_lu(&call, trans, A), norm, rcond);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Chol_rcond(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj norm, double *rcond)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    find_number(&call, of_cholesky(&call, uplo, A), norm, rcond);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_LDL_rcond(FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj A, FLAG_Obj e, FLAG_Obj norm,
                          double *rcond)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    find_number(&call, flag_ldl_system(&call, uplo, conj, A, e), norm, rcond);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Triangular_rcond(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag, FLAG_Obj A,
                                 double *rcond)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_system M = of_triangle(&call, uplo, trans, diag, A);
    flag_check_one_matrix(&call);
    FLAG_Obj norm = norm_of_triangle(&call, &M);
    find_number(&call, M, norm, rcond);
    flag_workspace_free(&norm);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Band_LU_rcond(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj p, FLAG_Obj norm,
                              double *rcond)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    find_number(&call, of_band_lu(&call, trans, A, p), norm, rcond);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Band_Chol_rcond(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj norm, double *rcond)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    find_number(&call, of_band_cholesky(&call, uplo, A), norm, rcond);
    return flag_scope_close(&scope);
}

/* ---- As an object ---- */

static flag_view check_result(flag_call *call, FLAG_Obj A, FLAG_Obj rcond)
{
    const flag_band a = flag_band_matrix(call, "A", A);
    return flag_result_apart(call, "rcond", rcond, flag_type_real(call->type), a.whole);
}

static void find_object(flag_call *call, const flag_system *M, FLAG_Obj norm, FLAG_Obj rcond)
{
    flag_estimate_rcond(call, M, norm, rcond, !FLAG_Get_async());
    if (flag_has_pivots(M))
        flag_system_check(call, M);
    flag_check_solution(call, M->F, rcond);
}

static void find_object_from_factors(flag_call *call, flag_system M, FLAG_Obj norm, FLAG_Obj rcond)
{
    const flag_scalar given = flag_real_coefficient(call, "norm", norm);
    check_sign(call, given.re);
    const flag_view result = check_result(call, M.F, rcond);
    if (flag_has_blocks(&M))
        flag_check_apart(call, "rcond", result, "e", flag_resolve(call, "e", M.e));
    if (given.stored.data != NULL)
        flag_check_apart(call, "rcond", result, "norm", given.stored);
    find_object(call, &M, norm, rcond);
}

FLAG_Error FLAG_Batch_LU_rcond(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj norm, FLAG_Obj rcond)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    find_object_from_factors(&call, of_lu(&call, trans, A), norm, rcond);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Batch_Chol_rcond(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj norm, FLAG_Obj rcond)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    find_object_from_factors(&call, of_cholesky(&call, uplo, A), norm, rcond);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Batch_LDL_rcond(FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj A, FLAG_Obj e,
                                FLAG_Obj norm, FLAG_Obj rcond)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    find_object_from_factors(&call, flag_ldl_system(&call, uplo, conj, A, e), norm, rcond);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Batch_Triangular_rcond(FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag, FLAG_Obj A,
                                       FLAG_Obj rcond)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_system M = of_triangle(&call, uplo, trans, diag, A);
    check_result(&call, A, rcond);
    FLAG_Obj norm = norm_of_triangle(&call, &M);
    find_object(&call, &M, norm, rcond);
    flag_workspace_free(&norm);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Batch_Band_LU_rcond(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj p, FLAG_Obj norm,
                                    FLAG_Obj rcond)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    find_object_from_factors(&call, of_band_lu(&call, trans, A, p), norm, rcond);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Batch_Band_Chol_rcond(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj norm, FLAG_Obj rcond)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    find_object_from_factors(&call, of_band_cholesky(&call, uplo, A), norm, rcond);
    return flag_scope_close(&scope);
}
