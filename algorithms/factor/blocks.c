#include "blocks.h"

#include "core/constant.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "schedule/submit.h"

static flag_view check_blocks(flag_call *call, const flag_system *M, flag_view f)
{
    const FLAG_Conj conj = M->conj;
    flag_triangle(call, M->uplo);
    FLAG_CHECK_CONSTANT(call, conj, FLAG_NO_CONJUGATE, FLAG_CONJUGATE);
    return flag_subdiagonal_of(call, M->e, f);
}

flag_system flag_ldl_system(flag_call *call, FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj A, FLAG_Obj e)
{
    const flag_system M = {.means = BY_UNPIVOTED_LDL, .uplo = uplo, .conj = conj, .F = A, .e = e};
    const flag_view a = flag_matrix(call, "A", A);
    flag_check_square(call, a);
    check_blocks(call, &M, a);
    return M;
}

void flag_check_ldl_system(flag_call *call, const flag_system *M, flag_view f, FLAG_Obj X)
{
    const flag_view e = check_blocks(call, M, f);
    flag_pivots_of(call, M->p, f);
    flag_check_apart(call, "X", flag_resolve(call, "X", X), "e", e);
}

void flag_factor_by_ldl(flag_call *call, const flag_system *M)
{
    const FLAG_Error outcome = FLAG_LDL(M->uplo, M->conj, M->F, M->e, M->p);
    if (outcome != FLAG_ERROR_SINGULAR)
        call->error = outcome;
}

/* The adjoint of a symmetric D is its conjugate. The e of an upper triangle lies above the
   diagonal. */
static void submit(flag_call *call, flag_blocks_step step, const flag_system *M, bool adjoint,
                   FLAG_Obj C)
{
    const bool is_hermitian = M->conj == FLAG_CONJUGATE && flag_type_is_complex(call->type);
    const flag_view d = flag_diagonal(flag_resolve(call, "A", M->F));
    const flag_view e = flag_resolve(call, "e", M->e);
    flag_submit(call, (flag_op){.kind = OP_LDL_BLOCKS,
                                .block = step,
                                .a = flag_conj_if(adjoint && !is_hermitian, d),
                                .b = flag_conj_if(
                                    is_hermitian ? M->uplo == FLAG_UPPER_TRIANGULAR : adjoint, e),
                                .c = flag_resolve(call, "X", C),
                                .hermitian = is_hermitian});
}

void flag_solve_with_blocks(flag_call *call, const flag_system *M, bool adjoint, FLAG_Obj X)
{
    submit(call, BLOCKS_SOLVE, M, adjoint, X);
}

FLAG_Obj flag_pivots_of_blocks(flag_call *call, const flag_system *M)
{
    const flag_view f = flag_resolve(call, "A", M->F);
    flag_call of_factors = flag_is_batch(f) ? *call : flag_without_batches(call);
    const FLAG_Obj pivots = flag_member_workspace(&of_factors, call->type, f.m, 1);
    submit(&of_factors, BLOCKS_PIVOTS, M, false, pivots);
    call->error = of_factors.error;
    return pivots;
}

void flag_count_signs(flag_call *call, flag_view pivots, flag_view counts)
{
    flag_submit(
        call, (flag_op){.kind = OP_LDL_BLOCKS, .block = BLOCKS_INERTIA, .a = pivots, .c = counts});
}
