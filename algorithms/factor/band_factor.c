/* The factorizations of bands that users call, and their solves. */
#include "band_factor.h"

#include "common/chunk.h"
#include "common/finite.h"
#include "common/readback.h"
#include "common/slice.h"
#include "core/constant.h"
#include "core/operand.h"
#include "core/settings.h"
#include "object/batch.h"
#include "object/workspace.h"
#include "ops/leaf.h"
#include "system.h"

/* ---- Factoring ---- */

/* b, or the largest block whose corners lie in the storage, when the factors are kl and ku wide. */
static FLAG_Dim block_size(FLAG_Dim b, flag_band a, FLAG_Dim kl, FLAG_Dim ku)
{
    if (a.below < a.whole.m - 1)
        b = flag_min(b, a.below - kl + 1);
    if (a.above < a.whole.n - 1)
        b = flag_min(b, a.above - ku + 1);
    return b;
}

/* The leaf of LU or QR, which gives its pivots or tau to `steps`. */
static flag_op filling_leaf(flag_op_kind kind, flag_band a, flag_view steps)
{
    return (flag_op){.kind = kind,
                     .a = steps,
                     .c = flag_band_reach(a.whole, a.kl, a.kl + a.ku),
                     .pivoting = kind == OP_LU,
                     .banded = true,
                     .kl = a.kl,
                     .ku = a.ku};
}

static flag_op cholesky_leaf(flag_band l)
{
    return (flag_op){
        .kind = OP_CHOL, .c = l.whole, .banded = true, .kl = l.kl, .block = l.below - l.kl};
}

/* The choice, but the usual loop in place of a fused leaf that the strategy or the backend rules
   out. */
static flag_choice feasible(const flag_call *call, flag_choice choice, flag_op leaf)
{
    if (choice.variant != VARIANT_fused ||
        (choice.strategy == FLAG_STRATEGY_DEVICE && flag_band_is_fused(call, &leaf)))
        return choice;
    const int loop = leaf.kind == OP_CHOL ? VARIANT_band_chol_blk_var3
                     : leaf.kind == OP_QR ? VARIANT_band_qr_blk_var2
                                          : VARIANT_band_lu_blk_var5;
    return (flag_choice){loop, flag_advise(call).band_block, choice.strategy, choice.lookahead};
}

/* Far below the size at which the layout of a band would overflow, and far above any leaf's. */
enum { LARGEST_MODEL = 1 << 30 };

flag_choice flag_fused_or_loop(const flag_call *call, flag_problem problem, flag_choice choice)
{
    const flag_band a = flag_band_model(problem.type, flag_min(problem.m, LARGEST_MODEL),
                                        flag_min(problem.n, LARGEST_MODEL), problem.kl, problem.ku);
    const flag_op_kind kind = problem.operation == TUNABLE_BAND_QR ? OP_QR : OP_LU;
    return feasible(call, choice,
                    problem.operation == TUNABLE_BAND_CHOL ? cholesky_leaf(a)
                                                           : filling_leaf(kind, a, (flag_view){0}));
}

/* A factorization as its leaf has it, with the objects for c and a. Cholesky has no `steps`. */
typedef struct factoring {
    flag_op leaf;
    FLAG_Obj A, steps;
} factoring;

static FLAG_Dim upper_width(const flag_op *leaf)
{
    return leaf->kind == OP_CHOL ? 0 : leaf->kl + leaf->ku;
}

static void run_loop(flag_call *call, flag_choice choice, factoring f)
{
    static FLAG_Error (*const filling[])(FLAG_Obj A, FLAG_Obj steps, FLAG_Dim nb) = {
        BAND_LU_VARIANTS(VARIANT_FUNCTION, SKIP_VARIANT)
            BAND_QR_VARIANTS(VARIANT_FUNCTION, SKIP_VARIANT)};
    static flag_loop *const cholesky[] = {BAND_CHOL_VARIANTS(VARIANT_FUNCTION, SKIP_VARIANT)};
    const FLAG_Dim nb =
        block_size(choice.nb, flag_band_matrix(call, "A", f.A), f.leaf.kl, upper_width(&f.leaf));
    if (f.leaf.kind == OP_CHOL)
        cholesky[choice.variant](f.A, nb);
    else
        filling[choice.variant](f.A, f.steps, nb);
}

/* An attached band has no room for the corners of blocks. */
static void run_loop_on_copy(flag_call *call, flag_choice choice, factoring f)
{
    const FLAG_Dim kl = f.leaf.kl, ku = f.leaf.ku, filled = upper_width(&f.leaf);
    const flag_band a = {.whole = flag_band_matrix(call, "A", f.A).whole, .kl = kl, .ku = ku};
    for (flag_chunk c = flag_first_chunk(call, FLAG_Obj_diagonal(f.A, 0), flag_band_elements(a));
         flag_has_chunk(&c); flag_next_chunk(&c)) {
        const FLAG_Obj A = flag_chunk_of(&c, f.A);
        FLAG_Obj F = flag_band_workspace_like(&c.call, a);
        flag_borrow_failures(F, f.A, c.first);
        if (flag_ok(&c.call) && FLAG_Band_copy(FLAG_Obj_as_band(A, kl, ku), F) == FLAG_SUCCESS) {
            run_loop(&c.call, choice, (factoring){f.leaf, F, flag_chunk_of(&c, f.steps)});
            const flag_op back = {.kind = OP_COPY,
                                  .a = flag_band_matrix(&c.call, "workspace", F).whole,
                                  .c = flag_band_matrix(&c.call, "A", A).whole};
            flag_submit_on_band(&c.call, back, kl, filled);
        }
        flag_workspace_free(&F);
    }
}

/* A fused leaf takes the whole band. That of Cholesky gets zeros below it if it needs them. */
static void run_leaf(flag_call *call, factoring f)
{
    flag_op bare = f.leaf;
    bare.block = 0;
    if (flag_band_is_fused(call, &bare))
        flag_submit_leaf(call, f.A, bare);
    else if (FLAG_Band_clear_beyond(FLAG_LOWER_TRIANGULAR, f.A) == FLAG_SUCCESS)
        flag_submit_leaf(call, f.A, f.leaf);
}

static void factor(flag_call *call, flag_tunable operation, factoring f)
{
    flag_check_members(call, f.leaf.c);
    flag_clear_failures(call, f.A);
    if (!flag_ok(call) || flag_is_empty(f.leaf.c))
        return;
    const flag_chosen chosen = flag_choose(call, operation, f.A);
    flag_choice choice = chosen.choice;
    if (FLAG_Obj_is_batch(f.A))
        choice.variant = VARIANT_fused;
    choice = feasible(call, choice, f.leaf);
    if (choice.variant != VARIANT_fused)
        (flag_band_has_corners(f.A) ? run_loop : run_loop_on_copy)(call, choice, f);
    else
        run_leaf(call, f);
    flag_choice_end(call, &chosen);
}

FLAG_Error flag_band_lu(flag_tunable operation, FLAG_Obj A, FLAG_Obj p)
{
    static const char name[] = "FLAG_Band_LU";
    const flag_scope scope = flag_scope_open(name);
    flag_call call = flag_call_begin_batched(name);
    const flag_band a = flag_band_matrix(&call, "A", A);
    const flag_view pivots = flag_pivots_of(&call, p, a.whole);
    flag_check_fill(&call, a);
    if (flag_check_beside(&call, "p", pivots, a))
        factor(&call, operation,
               (factoring){filling_leaf(OP_LU, a, pivots), flag_reset_origin(A), p});
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Band_LU(FLAG_Obj A, FLAG_Obj p)
{
    return flag_band_lu(TUNABLE_BAND_LU, A, p);
}

FLAG_Error FLAG_Band_QR(FLAG_Obj A, FLAG_Obj t)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_band a = flag_band_matrix(&call, "A", A);
    const flag_view taus = flag_taus(&call, t, flag_band_reach(a.whole, a.kl, a.kl + a.ku));
    flag_check_fill(&call, a);
    if (flag_check_beside(&call, "t", taus, a))
        factor(&call, TUNABLE_BAND_QR,
               (factoring){filling_leaf(OP_QR, a, taus), flag_reset_origin(A), t});
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Band_Chol(FLAG_Uplo uplo, FLAG_Obj A)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const bool lower = flag_triangle(&call, uplo) == REGION_LOWER;
    const flag_band l = flag_band_op_of(lower ? FLAG_NO_TRANSPOSE : FLAG_TRANSPOSE,
                                        flag_band_matrix(&call, "A", A));
    if (flag_check_square(&call, l.whole)) {
        const FLAG_Obj L = lower ? flag_reset_origin(A) : FLAG_Obj_transposed(flag_reset_origin(A));
        factor(&call, TUNABLE_BAND_CHOL, (factoring){.leaf = cholesky_leaf(l), .A = L});
    }
    return flag_scope_close(&scope);
}

/* ---- Solving ---- */

flag_band flag_check_band_system(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X)
{
    const flag_band a = flag_band_matrix(call, "A", A);
    const flag_view b = flag_matrix(call, "B", B);
    const flag_view x = flag_matrix(call, "X", X);
    flag_check_shapes(call, b.m == a.whole.m, "B must have the rows of A");
    flag_check_shapes(call, x.m == a.whole.n && x.n == b.n,
                      "X needs a row for each column of A, and the columns of B");
    flag_check_members(call, x);
    flag_check_beside(call, "X", x, a);
    return a;
}

FLAG_Error FLAG_Band_LU_solve(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj p, FLAG_Obj B, FLAG_Obj X)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    FLAG_CHECK_CONSTANT(&call, trans, FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
    const flag_band a = flag_check_band_system(&call, A, B, X);
    flag_check_square(&call, a.whole);
    flag_check_fill(&call, a);
    flag_pivots_of(&call, p, a.whole);
    const flag_system M = {.means = BY_BAND_LU, .trans = trans, .F = A, .p = p};
    flag_system_solve_checked(&call, &M, B, X);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Band_Chol_solve(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    flag_triangle(&call, uplo);
    flag_check_square(&call, flag_check_band_system(&call, A, B, X).whole);
    const flag_system M = {.means = BY_BAND_CHOL, .uplo = uplo, .F = A};
    flag_system_solve_checked(&call, &M, B, X);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Band_QR_solve(FLAG_Obj A, FLAG_Obj t, FLAG_Obj B, FLAG_Obj X)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const flag_band a = flag_check_band_system(&call, A, B, X);
    flag_check_shapes(&call, a.whole.m >= a.whole.n, "A needs at least as many rows as columns");
    flag_check_fill(&call, a);
    flag_taus(&call, t, flag_band_reach(a.whole, a.kl, a.kl + a.ku));

    const bool is_tall = a.whole.m > a.whole.n;
    FLAG_Obj room = {{0}};
    if (is_tall)
        room = flag_member_workspace(&call, call.type, a.whole.m, FLAG_Obj_width(B));
    flag_borrow_failures(room, X, 0);
    if (flag_ok(&call)) {
        const FLAG_Obj R = flag_upper_factor(A, a), W = is_tall ? room : X;
        const FLAG_Obj top = flag_rows_at(W, 0, a.whole.n);
        flag_check_factor(&call, R);
        FLAG_Copy(B, W);
        FLAG_Band_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, A, t, W);
        FLAG_Tbsm(FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, R, top);
        flag_check_solution(&call, A, W); /* with the rows of B that no reflector reaches */
        if (is_tall)
            FLAG_Copy(top, X);
    }
    flag_workspace_free(&room);
    return flag_scope_close(&scope);
}
