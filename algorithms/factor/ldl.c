/* The indefinite factorizations that users call. */
#include "ops/ldl.h"

#include "common/choice.h"
#include "common/staged.h"
#include "core/constant.h"
#include "ops/leaf.h"

/* A wider panel is slower, but saves passes over the trailing matrix. With the column that it may
   add, the update is just within a multiple of 32 deep, and its blocks stay aligned. */
static FLAG_Dim block_size(FLAG_Dim n)
{
    return n <= 6000 ? 60 : n <= 10000 ? 92 : 124;
}

static void run_loop(const flag_call *call, FLAG_Conj conj, FLAG_Pivoting pivoting, FLAG_Obj A,
                     FLAG_Obj e, FLAG_Obj p)
{
    const flag_tunable operation = pivoting == FLAG_ROOK    ? TUNABLE_LDL_ROOK
                                   : conj == FLAG_CONJUGATE ? TUNABLE_LDL
                                                            : TUNABLE_LDL_SYM;
    flag_chosen chosen;
    const bool is_tuned = flag_choose_loop(call, operation, A, &chosen);
    FLAG_LDL_blk_var1(conj, pivoting, A, e, p,
                      is_tuned ? chosen.choice.nb : block_size(FLAG_Obj_length(A)));
    if (is_tuned)
        flag_choice_end(call, &chosen);
}

static FLAG_Error factor(const char *name, FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Pivoting pivoting,
                         FLAG_Obj A, FLAG_Obj e, FLAG_Obj p)
{
    const flag_scope scope = flag_scope_open(name);
    flag_call call = flag_call_begin_batched(name);
    const bool lower = flag_triangle(&call, uplo) == REGION_LOWER;
    const flag_op op = flag_ldl_op(&call, conj, pivoting, A, e, p);
    if (!flag_ok(&call))
        return flag_scope_close(&scope);
    const FLAG_Obj L = lower ? A : FLAG_Obj_transposed(A);
    if (FLAG_Obj_is_batch(A)) {
        flag_factor_batch(&call, L, op);
        return flag_scope_close(&scope);
    }
    flag_staged factors = flag_staged_open(&call, L, REGION_LOWER);
    flag_staged subdiagonal = flag_staged_open(&call, e, REGION_ALL);
    flag_staged pivots = flag_staged_open(&call, p, REGION_ALL);
    if (flag_ok(&call))
        run_loop(&call, conj, pivoting, factors.object, subdiagonal.object, pivots.object);
    flag_staged_close(&call, &factors);
    flag_staged_close(&call, &subdiagonal);
    flag_staged_close(&call, &pivots);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_LDL(FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj A, FLAG_Obj e, FLAG_Obj p)
{
    return factor(__func__, uplo, conj, FLAG_BUNCH_KAUFMAN, A, e, p);
}

FLAG_Error FLAG_LDL_rook(FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj A, FLAG_Obj e, FLAG_Obj p)
{
    return factor(__func__, uplo, conj, FLAG_ROOK, A, e, p);
}
