#include "fused_solve.h"

#include "common/choice.h"
#include "core/operand.h"
#include "object/batch.h"
#include "ops/leaf.h"
#include "schedule/fused.h"

/* The other strategies keep one matrix to the loops, whose leaves they move. */
static bool submit(flag_call *call, FLAG_Obj F, flag_factored_op op)
{
    if (!flag_ok(call) || (!FLAG_Obj_is_batch(F) && FLAG_Get_strategy() != FLAG_STRATEGY_DEVICE))
        return false;
    op.failures = flag_failures_of(F);
    const bool is_taken = flag_submit_factored(call, &op);
    if (is_taken && !op.is_unchecked)
        flag_expect_failure(call);
    return is_taken;
}

bool flag_solves_in_one_step(flag_call *call, const flag_system *M, bool checks, FLAG_Obj B,
                             FLAG_Obj X)
{
    const bool is_dense = M->means == BY_CHOL || M->means == BY_LU || M->means == BY_UNPIVOTED_LU;
    if (!is_dense || !flag_ok(call))
        return false;
    const flag_view f = flag_resolve(call, "A", M->F);
    flag_factored_op op = {.b = flag_resolve(call, "B", B), .c = flag_resolve(call, "X", X)};
    op.is_unchecked = !checks;
    if (M->means == BY_CHOL) {
        op.factors = CHOLESKY_FACTOR;
        op.a = M->uplo == FLAG_LOWER_TRIANGULAR ? f : flag_op_of(FLAG_CONJ_TRANSPOSE, f);
    } else {
        op.factors = flag_transposes(M->trans) ? TRANSPOSED_LU : LU_FACTORS;
        op.a = flag_op_of(M->trans, f);
    }
    if (M->means == BY_LU)
        op.pivots = flag_resolve(call, "p", M->p);
    return op.b.type == f.type && op.c.type == f.type && submit(call, M->F, op);
}

/* The rows of the inverse are solved for, as in LAPACK's getri, so inv(A) A - I is small. */
bool flag_inverts_in_one_step(flag_call *call, flag_factors factors, FLAG_Obj A, FLAG_Obj p)
{
    const flag_view turned = flag_transposed(flag_resolve(call, "A", A));
    return submit(
        call, A,
        (flag_factored_op){
            .factors = factors, .a = turned, .pivots = flag_resolve(call, "p", p), .c = turned});
}

bool flag_inverts_lower_in_one_step(flag_call *call, flag_factors factors, FLAG_Obj L)
{
    if (flag_is_tuned_to_loop(call, factors == NO_FACTORS ? TUNABLE_SPDINV : TUNABLE_TRINV, L))
        return false;
    const flag_view l = flag_resolve(call, "A", L);
    return submit(call, L, (flag_factored_op){.factors = factors, .a = l, .c = l});
}
