/* Definite pencils. With B = L L^H, each is the eigenproblem of inv(L) A inv(L)^H or of L^H A L,
   whose vectors y give x = inv(L)^H y or L y. */

#include "common/finite.h"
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

/* X := G X or X G, or the same with G^H. G is inv(L)^H if it `solves`, and otherwise L. */
static void transform(bool solves, FLAG_Side side, bool by_adjoint, FLAG_Uplo uplo, FLAG_Obj F,
                      FLAG_Obj X)
{
    const bool g_is_adjoint = solves == (uplo == FLAG_LOWER_TRIANGULAR);
    const FLAG_Trans trans = g_is_adjoint != by_adjoint ? FLAG_CONJ_TRANSPOSE : FLAG_NO_TRANSPOSE;
    (solves ? FLAG_Trsm : FLAG_Trmm)(side, uplo, trans, FLAG_NONUNIT_DIAG, FLAG_ONE, F, X);
}

/* The time of a small pencil is that of its launches. G^H A G in place takes the fewest, and needs
   both triangles, which the vectors would overwrite anyway. */
static void to_standard_form(flag_call *call, bool solves, const flag_eigenproblem *p, FLAG_Obj F)
{
    enum { MOST_ORDER_IN_PLACE = 256 };
    if (!p->is_whole || p->Z == NULL || FLAG_Obj_width(F) > MOST_ORDER_IN_PLACE) {
        FLAG_Eig_gest(solves ? FLAG_INVERSE : FLAG_NO_INVERSE, p->uplo, p->A, F);
        return;
    }
    flag_check_elements(call, FLAG_Obj_diagonal(F, 0), REGION_ALL);
    FLAG_Hermitianize(p->uplo, p->A);
    transform(solves, FLAG_LEFT, true, p->uplo, F, p->A);
    transform(solves, FLAG_RIGHT, false, p->uplo, F, p->A);
}

static void solve(flag_call *call, FLAG_Pencil pencil, flag_eigenproblem p, FLAG_Obj B)
{
    check_pencil(call, pencil, &p, B);
    flag_staged factors = flag_staged_open(call, B, flag_triangle(call, p.uplo));
    const FLAG_Obj F = factors.object;
    FLAG_STAGE (call, "Cholesky")
        FLAG_Chol(p.uplo, F);
    FLAG_STAGE (call, "to standard form")
        to_standard_form(call, pencil == FLAG_AX_LBX, &p, F);
    if (flag_ok(call))
        flag_solve_eigenproblem(call, &p);
    if (p.Z != NULL)
        FLAG_STAGE (call, "back to the pencil")
            transform(pencil != FLAG_BAX_LX, FLAG_LEFT, false, p.uplo, F, *p.Z);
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
