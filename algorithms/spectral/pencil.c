/* Definite pencils. With B = L L^H, each is the eigenproblem of inv(L) A inv(L)^H or of L^H A L,
   whose vectors y give x = inv(L)^H y or L y. */

#include "common/staged.h"
#include "core/constant.h"
#include "core/operand.h"
#include "hevd.h"
#include "object/batch.h"
#include "schedule/stage.h"

static void check_pencil(flag_call *call, FLAG_Pencil pencil, const flag_eigenproblem *p,
                         FLAG_Obj B)
{
    FLAG_CHECK_CONSTANT(call, pencil, FLAG_AX_LBX, FLAG_BAX_LX);
    const flag_view b = flag_matrix(call, "B", B);
    flag_check_eigenproblem(call, p);
    const flag_view a = flag_resolve(call, "A", p->A);
    flag_check_shapes(call, b.m == a.m && b.n == a.n, "B must have the shape of A");
    flag_check_writable(call, b);
    flag_check_apart(call, "B", b, "A", a);
    flag_check_apart(call, "B", b, "l", flag_resolve(call, "l", p->l));
    if (p->Z != NULL)
        flag_check_apart(call, "B", b, "Z", flag_resolve(call, "Z", *p->Z));
}

static void transform_back(FLAG_Pencil pencil, FLAG_Uplo uplo, FLAG_Obj F, FLAG_Obj Z)
{
    const bool solves = pencil != FLAG_BAX_LX, is_lower = uplo == FLAG_LOWER_TRIANGULAR;
    const FLAG_Trans trans = solves == is_lower ? FLAG_CONJ_TRANSPOSE : FLAG_NO_TRANSPOSE;
    (solves ? FLAG_Trsm : FLAG_Trmm)(FLAG_LEFT, uplo, trans, FLAG_NONUNIT_DIAG, FLAG_ONE, F, Z);
}

static void solve(flag_call *call, FLAG_Pencil pencil, flag_eigenproblem p, FLAG_Obj B)
{
    check_pencil(call, pencil, &p, B);
    flag_staged factors = flag_staged_open(call, B, flag_triangle(call, p.uplo));
    const FLAG_Obj F = factors.object;
    FLAG_STAGE (call, "Cholesky")
        FLAG_Chol(p.uplo, F);
    FLAG_STAGE (call, "to standard form")
        FLAG_Eig_gest(pencil == FLAG_AX_LBX ? FLAG_INVERSE : FLAG_NO_INVERSE, p.uplo, p.A, F);
    if (flag_ok(call))
        flag_solve_eigenproblem(call, &p);
    if (p.Z != NULL)
        FLAG_STAGE (call, "back to the pencil")
            transform_back(pencil, p.uplo, F, *p.Z);
    if (flag_ok(call))
        flag_inherit_failures(call, B, p.A);

    /* The factor goes home after a numerical failure too. */
    if (call->error >= FLAG_ERROR_NOT_POSITIVE_DEFINITE)
        call->error = FLAG_SUCCESS;
    flag_staged_close(call, &factors);
}

FLAG_Error FLAG_Hevd_general(FLAG_Pencil pencil, FLAG_Evd_type jobz, FLAG_Uplo uplo, FLAG_Obj A,
                             FLAG_Obj B, FLAG_Obj l)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    solve(&call, pencil, flag_whole_eigenproblem(&call, jobz, uplo, &A, l), B);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Hevd_general_range(FLAG_Pencil pencil, FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj B,
                                   FLAG_Dim first, FLAG_Obj l, const FLAG_Obj *Z)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    solve(&call, pencil, (flag_eigenproblem){.uplo = uplo, .A = A, .l = l, .Z = Z, .first = first},
          B);
    return flag_scope_close(&scope);
}
