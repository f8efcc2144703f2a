#include "system.h"

#include "band_factor.h"
#include "blocks.h"
#include "common/finite.h"
#include "core/operand.h"
#include "fused_solve.h"
#include "object/workspace.h"

flag_divisors flag_divisors_open(flag_call *call, const flag_system *M)
{
    if (!flag_has_blocks(M))
        return (flag_divisors){.column = flag_diagonal(flag_band_matrix(call, "A", M->F).whole)};
    const FLAG_Obj pivots = flag_pivots_of_blocks(call, M);
    return (flag_divisors){flag_resolve(call, "workspace", pivots), pivots};
}

void flag_divisors_close(flag_divisors *divisors)
{
    flag_workspace_free(&divisors->workspace);
}

void flag_system_check(flag_call *call, const flag_system *M)
{
    flag_divisors pivots = flag_divisors_open(call, M);
    flag_check_divisors(call, pivots.column, M->F);
    flag_divisors_close(&pivots);
}

static void solve_triangle(const flag_system *M, FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Diag diag,
                           FLAG_Obj X)
{
    if (M->means == BY_BAND_CHOL)
        FLAG_Tbsm(uplo, trans, diag, M->F, X);
    else
        FLAG_Trsm(FLAG_LEFT, uplo, trans, diag, FLAG_ONE, M->F, X);
}

static void solve_by_cholesky(const flag_system *M, FLAG_Obj X)
{
    const FLAG_Trans first =
        M->uplo == FLAG_LOWER_TRIANGULAR ? FLAG_NO_TRANSPOSE : FLAG_CONJ_TRANSPOSE;
    solve_triangle(M, M->uplo, first, FLAG_NONUNIT_DIAG, X);
    solve_triangle(M, M->uplo, flag_adjoint_of(first), FLAG_NONUNIT_DIAG, X);
}

/* A = P^T L U, so its transpose is U^T L^T P. */
static void solve_by_lu(const flag_system *M, FLAG_Trans trans, FLAG_Obj X)
{
    const bool transposed = flag_transposes(trans);
    if (transposed)
        solve_triangle(M, FLAG_UPPER_TRIANGULAR, trans, FLAG_NONUNIT_DIAG, X);
    else if (M->means == BY_LU)
        FLAG_Apply_pivots(FLAG_LEFT, trans, M->p, X);
    solve_triangle(M, FLAG_LOWER_TRIANGULAR, trans, FLAG_UNIT_DIAG, X);
    if (!transposed)
        solve_triangle(M, FLAG_UPPER_TRIANGULAR, trans, FLAG_NONUNIT_DIAG, X);
    else if (M->means == BY_LU)
        FLAG_Apply_pivots(FLAG_LEFT, trans, M->p, X);
}

/* A = P^T L D L' P. The adjoint of a symmetric one is its conjugate. */
static void solve_by_ldl(flag_call *call, const flag_system *M, bool adjoint, FLAG_Obj X)
{
    const bool is_hermitian = M->conj == FLAG_CONJUGATE,
               is_lower = M->uplo == FLAG_LOWER_TRIANGULAR;
    const FLAG_Trans plain = adjoint && !is_hermitian ? FLAG_CONJ_NO_TRANSPOSE : FLAG_NO_TRANSPOSE;
    const FLAG_Trans turned = adjoint || is_hermitian ? FLAG_CONJ_TRANSPOSE : FLAG_TRANSPOSE;
    if (M->means == BY_LDL)
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_NO_TRANSPOSE, M->p, X);
    solve_triangle(M, M->uplo, is_lower ? plain : turned, FLAG_UNIT_DIAG, X);
    flag_solve_with_blocks(call, M, adjoint, X);
    solve_triangle(M, M->uplo, is_lower ? turned : plain, FLAG_UNIT_DIAG, X);
    if (M->means == BY_LDL)
        FLAG_Apply_pivots(FLAG_LEFT, FLAG_TRANSPOSE, M->p, X);
}

static void solve_by_band_lu(flag_call *call, const flag_system *M, FLAG_Trans trans, FLAG_Obj X)
{
    const flag_band a = flag_band_matrix(call, "A", M->F);
    const FLAG_Obj U = flag_upper_factor(M->F, a);
    const flag_op eliminate = {.kind = OP_ELIMINATE,
                               .a = flag_conj_if(flag_op_of(trans, a.whole).conj, a.whole),
                               .b = flag_resolve(call, "p", M->p),
                               .c = flag_resolve(call, "X", X),
                               .reversed = flag_transposes(trans),
                               .kl = a.kl};
    if (eliminate.reversed)
        FLAG_Tbsm(FLAG_UPPER_TRIANGULAR, trans, FLAG_NONUNIT_DIAG, U, X);
    if (a.kl > 0)
        flag_sweep(call, eliminate);
    if (!eliminate.reversed)
        FLAG_Tbsm(FLAG_UPPER_TRIANGULAR, trans, FLAG_NONUNIT_DIAG, U, X);
}

void flag_system_solve(flag_call *call, const flag_system *M, bool adjoint, FLAG_Obj B, FLAG_Obj X)
{
    const FLAG_Trans trans = adjoint ? flag_adjoint_of(M->trans) : M->trans;
    flag_system turned = *M;
    turned.trans = trans;
    if ((M->means != BY_LU || M->has_own_pivots) &&
        flag_solves_in_one_step(call, &turned, false, B, X))
        return;
    if (flag_ok(call))
        call->error = FLAG_Copy(B, X);
    if (!flag_ok(call))
        return;
    switch (M->means) {
    case BY_CHOL:
    case BY_BAND_CHOL:
        solve_by_cholesky(M, X);
        break;
    case BY_LU:
    case BY_UNPIVOTED_LU:
        solve_by_lu(M, trans, X);
        break;
    case BY_LDL:
    case BY_UNPIVOTED_LDL:
        solve_by_ldl(call, M, adjoint, X);
        break;
    case BY_TRIANGLE:
        solve_triangle(M, M->uplo, trans, M->diag, X);
        break;
    case BY_BAND_LU:
        solve_by_band_lu(call, M, trans, X);
        break;
    case BY_PARTITIONS:
        call->error = FLAG_Band_solve(trans, M->A, X, X);
    }
}

void flag_system_solve_checked(flag_call *call, const flag_system *M, FLAG_Obj B, FLAG_Obj X)
{
    if (flag_solves_in_one_step(call, M, true, B, X))
        return;
    flag_system_check(call, M);
    flag_system_solve(call, M, false, B, X);
    flag_check_solution(call, M->F, X);
}

FLAG_Error flag_system_subtract(const flag_system *M, FLAG_Obj X, FLAG_Obj R)
{
    switch (M->means) {
    case BY_CHOL:
    case BY_LDL:
        return (M->conj == FLAG_NO_CONJUGATE ? FLAG_Symm : FLAG_Hemm)(
            FLAG_LEFT, M->uplo, FLAG_MINUS_ONE, M->A, X, FLAG_ONE, R);
    case BY_LU:
    case BY_UNPIVOTED_LU:
        return FLAG_Gemm(M->trans, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, M->A, X, FLAG_ONE, R);
    default:
        return FLAG_Gbmm(M->trans, FLAG_MINUS_ONE, M->A, X, FLAG_ONE, R);
    }
}
