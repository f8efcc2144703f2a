/* The solve of a band system in one call. */
#include <inttypes.h>

#include "backend/band_shape.h"
#include "common/chunk.h"
#include "common/finite.h"
#include "common/norm.h"
#include "common/readback.h"
#include "common/slice.h"
#include "core/constant.h"
#include "core/element.h"
#include "core/heap.h"
#include "core/operand.h"
#include "factor/band_factor.h"
#include "growth.h"
#include "object/batch.h"
#include "object/workspace.h"
#include "ops/narrow_solve.h"
#include "schedule/hazard.h"
#include "schedule/submit.h"

/* Gives A. */
static flag_band check_system(flag_call *call, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X)
{
    FLAG_CHECK_CONSTANT(call, trans, FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
    const flag_band a = flag_check_band_system(call, A, B, X);
    flag_check_square(call, a.whole);
    return a;
}

static bool is_narrow(flag_band a)
{
    return a.kl + a.ku <= flag_widest_partition(a.whole.type);
}

static void solve_partitioned(flag_call *call, flag_band a, FLAG_Obj B, FLAG_Obj X)
{
    const flag_view x = flag_resolve(call, "X", X);
    flag_clear_failures(call, X);
    if (flag_is_empty(x) || FLAG_Copy(B, X) != FLAG_SUCCESS)
        return;
    flag_submit(call, (flag_op){.kind = OP_SOLVE,
                                .a = a.whole,
                                .c = x,
                                .banded = true,
                                .kl = a.kl,
                                .ku = a.ku,
                                .failures = flag_failures_of(X)});
    flag_check_elements(call, X, REGION_ALL);
}

static bool is_tridiagonal(flag_band a)
{
    return a.kl <= 1 && a.ku <= 1;
}

static flag_tridiagonal diagonals_of(flag_band a)
{
    const FLAG_Dim below = a.kl * (a.whole.n - 1), above = a.ku * (a.whole.n - 1);
    return (flag_tridiagonal){flag_diagonal(flag_block(a.whole, 1, 0, below, below)),
                              flag_diagonal(a.whole),
                              flag_diagonal(flag_block(a.whole, 0, 1, above, above))};
}

static bool is_in_place(flag_call *call, FLAG_Obj B, FLAG_Obj X)
{
    return flag_overlap(flag_resolve(call, "B", B), flag_resolve(call, "X", X));
}

/* Waits for an attempt, and takes it back if it has found the band singular. */
static bool has_settled(flag_call *call)
{
    return flag_catch_up(call) || !flag_take_back(call, FLAG_ERROR_SINGULAR);
}

/* The tridiagonal solver has the same method, and is much faster, but cannot say where it fails. */
static void solve_long(flag_call *call, flag_band a, FLAG_Obj B, FLAG_Obj X)
{
    if (is_tridiagonal(a) && !FLAG_Get_async() && !is_in_place(call, B, X)) {
        flag_solve_tridiagonal(call, diagonals_of(a), B, X);
        if (has_settled(call))
            return;
    }
    solve_partitioned(call, a, B, X);
}

/* Both norms follow the factorization in its queue, and come back in one wait. */
static double growth_of(flag_call *call, FLAG_Obj A, FLAG_Obj F)
{
    FLAG_Obj norms = flag_workspace(call, flag_type_real(call->type), 2, 1);
    flag_find_general_norm(call, FLAG_NO_TRANSPOSE, A, flag_rows_at(norms, 0, 1));
    flag_find_grown(call, &(flag_system){.means = BY_BAND_LU, .F = F}, flag_rows_at(norms, 1, 1));
    const flag_view host = flag_fetch(call, flag_resolve(call, "workspace", norms));
    double growth = 0.0;
    if (flag_ok(call)) {
        const double norm = creal(flag_load(host, 0, 0));
        growth = flag_growth(creal(flag_load(host, 1, 0)) / norm, norm);
    }
    flag_heap_release(host.data);
    flag_workspace_free(&norms);
    return growth;
}

/* Whether U has grown so much that its factors, and their failure, cannot be trusted. */
static bool has_grown(flag_call *call, FLAG_Obj A, FLAG_Obj F)
{
    if (FLAG_Get_async()) {
        flag_check_growth(call, A, F);
        return false;
    }
    if (growth_of(call, A, F) <= FLAG_LARGE_GROWTH)
        return false;
    return flag_catch_up(call) || flag_take_back(call, FLAG_ERROR_SINGULAR);
}

/* Returns false, and leaves X as it is, after large growth. */
static bool solve_by_lu(flag_call *call, flag_tunable operation, FLAG_Trans trans, flag_band a,
                        FLAG_Obj A, FLAG_Obj B, FLAG_Obj X)
{
    FLAG_Obj F = flag_band_workspace(call, call->type, a.whole.m, a.whole.n, a.kl, a.ku);
    FLAG_Obj p = flag_workspace(call, FLAG_INT, a.whole.m, 1);
    bool is_settled = true;
    if (flag_ok(call) && FLAG_Band_copy(A, F) == FLAG_SUCCESS) {
        const FLAG_Error error = flag_band_lu(operation, F, p);
        is_settled = !has_grown(call, A, F);
        if (is_settled && error == FLAG_SUCCESS && flag_ok(call))
            FLAG_Band_LU_solve(trans, F, p, B, X);
    }
    flag_workspace_free(&p);
    flag_workspace_free(&F);
    return is_settled;
}

/* Returns whether that has settled it. In synchronous mode a failure is left to be looked into. */
static bool solve_in_one_step(flag_call *call, flag_choice choice, flag_band a, FLAG_Obj B,
                              FLAG_Obj X)
{
    if (choice.strategy != FLAG_STRATEGY_DEVICE ||
        (choice.variant != VARIANT_fused && choice.variant != VARIANT_partitioned))
        return false;
    if (FLAG_Get_async())
        return flag_solve_if_fused(call, a, FLAG_HARMFUL_GROWTH, B, X);
    if (FLAG_Obj_width(X) > 1 && is_in_place(call, B, X))
        return false; /* one column that fails would have the others solved twice */
    return flag_solve_if_fused(call, a, FLAG_LARGE_GROWTH, B, X) && has_settled(call);
}

static void solve_with_checks(flag_call *call, flag_band a, FLAG_Obj B, FLAG_Obj X)
{
    FLAG_Obj M = flag_band_workspace(call, call->type, a.whole.m, a.whole.n, a.kl, a.ku);
    if (flag_band_copy(call, a, flag_band_matrix(call, "workspace", M)) == FLAG_SUCCESS)
        FLAG_Solve(FLAG_METHOD_LU, FLAG_NO_REFINE, M, B, X, NULL);
    flag_workspace_free(&M);
}

/* ---- Batches ---- */

static void solve_members_by_lu(flag_call *call, FLAG_Trans trans, flag_band a, FLAG_Obj A,
                                FLAG_Obj B, FLAG_Obj X)
{
    const FLAG_Dim n = a.whole.n;
    for (flag_chunk c = flag_first_chunk(call, X, flag_band_elements(a) + n); flag_has_chunk(&c);
         flag_next_chunk(&c)) {
        FLAG_Obj F = flag_band_workspace_like(&c.call, a);
        FLAG_Obj p = flag_member_workspace(&c.call, FLAG_INT, n, 1);
        flag_borrow_failures(F, X, c.first);
        if (flag_ok(&c.call) && FLAG_Band_copy(flag_chunk_of(&c, A), F) == FLAG_SUCCESS) {
            FLAG_Band_LU(F, p);
            flag_check_growth(&c.call, flag_chunk_of(&c, A), F);
            FLAG_Band_LU_solve(trans, F, p, flag_chunk_of(&c, B), flag_chunk_of(&c, X));
        }
        flag_workspace_free(&p);
        flag_workspace_free(&F);
    }
}

/* LU takes all members in the time of one, and the partitioned solver takes them in turn. */
static void solve_members(flag_call *call, FLAG_Trans trans, flag_band a, FLAG_Obj A, FLAG_Obj B,
                          FLAG_Obj X)
{
    enum { COLUMNS_PER_PARTITIONED_SOLVE = 1024 };
    const flag_problem problem = flag_problem_of(TUNABLE_BAND_SOLVE, A);
    if (is_tridiagonal(a))
        flag_solve_tridiagonal(call, diagonals_of(flag_band_op_of(trans, a)), B, X);
    else if (a.whole.n / COLUMNS_PER_PARTITIONED_SOLVE >= call->members &&
             flag_partitions_are_faster(call, problem, FLAG_Obj_width(X)))
        solve_partitioned(call, flag_band_op_of(trans, a), B, X);
    else if (!flag_solve_if_fused(call, flag_band_op_of(trans, a), FLAG_HARMFUL_GROWTH, B, X))
        solve_members_by_lu(call, trans, a, A, B, X);
}

/* ---- The calls ---- */

FLAG_Error FLAG_Band_solve(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_band a = check_system(&call, trans, A, B, X);
    if (!flag_ok(&call) || FLAG_Obj_length(X) == 0 || FLAG_Obj_width(X) == 0) {
        flag_clear_failures(&call, X);
        return flag_scope_close(&scope);
    }
    if (FLAG_Obj_is_batch(X)) {
        solve_members(&call, trans, a, A, B, X);
        return flag_scope_close(&scope);
    }

    /* With too many right-hand sides for the partitions, LU makes its own choice. */
    const flag_problem problem = flag_problem_of(TUNABLE_BAND_SOLVE, A);
    const flag_choice choice = flag_choice_for(&call, problem);
    const bool by_lu = choice.variant != VARIANT_partitioned;
    if (!by_lu && flag_partitions_are_faster(&call, problem, FLAG_Obj_width(X)))
        solve_long(&call, flag_band_op_of(trans, a), B, X);
    else if (!solve_in_one_step(&call, choice, flag_band_op_of(trans, a), B, X) &&
             !solve_by_lu(&call, by_lu ? TUNABLE_BAND_SOLVE : TUNABLE_BAND_LU, trans, a, A, B, X))
        solve_with_checks(&call, flag_band_op_of(trans, a), B, X);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Band_solve_partitioned(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_band a = check_system(&call, trans, A, B, X);
    if (flag_ok(&call) && !is_narrow(a))
        flag_call_fail(&call, FLAG_ERROR_SHAPE,
                       "kl + ku is %" PRId64 ", and may be at most %" PRId64
                       " for this type; FLAG_Band_solve takes any band",
                       a.kl + a.ku, flag_widest_partition(call.type));
    if (flag_ok(&call))
        solve_partitioned(&call, flag_band_op_of(trans, a), B, X);
    return flag_scope_close(&scope);
}
