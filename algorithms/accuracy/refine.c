/* A strip of right-hand sides shares each product and each solve, and so do the members of a batch,
   but every column stops by itself. */
#include "refine.h"

#include <math.h>

#include "common/finite.h"
#include "common/norm.h"
#include "common/readback.h"
#include "common/slice.h"
#include "core/constant.h"
#include "core/element.h"
#include "core/heap.h"
#include "factor/blocks.h"
#include "object/workspace.h"
#include "result.h"
#include "step.h"

enum { MOST_STEPS = 5, STRIP_WIDTH = 128 };

/* Some columns of B and X, with workspace for candidates Y and their residuals R. */
typedef struct strip {
    FLAG_Obj B, X, Y, R;
} strip;

typedef struct refiner {
    flag_call *call;
    flag_system M;
    double tolerance;
    bool waits;
    flag_refinement state;
} refiner;

static flag_view view_of(const refiner *r, FLAG_Obj A)
{
    return flag_resolve(r->call, "workspace", A);
}

/* Takes each of the `candidates` that is better than its column of X. Returns whether any column
   may be worth another step. */
static bool judge(refiner *r, const strip *s, FLAG_Obj candidates, int round)
{
    if (!flag_ok(r->call))
        return false;
    FLAG_Copy(s->B, s->R);
    flag_system_subtract(&r->M, candidates, s->R);
    r->state.y = round == 0 ? r->state.x : view_of(r, candidates);
    r->state.goal = fmax(round == 0 ? r->tolerance : 0.0, flag_epsilon(r->call->type) / 2);
    r->state.round = round;
    const flag_accuracy_op op = {REFINE_JUDGE, .refinement = r->state};
    return flag_step_signals(r->call, op, r->waits) && round < MOST_STEPS;
}

static void refine_strip(refiner *r, const strip *s)
{
    flag_copies copies = {0};
    r->state.b = flag_reach_input(r->call, &copies, view_of(r, s->B));
    r->state.x = flag_reach_result(r->call, &copies, view_of(r, s->X));
    r->state.r = view_of(r, s->R);
    for (int round = 0; judge(r, s, round == 0 ? s->X : s->Y, round); round++) {
        if (round == 0)
            FLAG_Copy(s->X, s->Y);
        flag_system_solve(r->call, &r->M, false, s->R, s->R);
        FLAG_Axpy(FLAG_ONE, s->R, s->Y);
    }
    flag_queue_step(r->call, (flag_accuracy_op){REFINE_SUM_UP, .refinement = r->state});
    flag_copies_end(r->call, &copies);
}

static void refine_members(refiner *r, FLAG_Obj B, FLAG_Obj X, FLAG_Obj reached)
{
    flag_call *call = r->call;
    const FLAG_Dim n = FLAG_Obj_length(B), count = FLAG_Obj_width(B);
    const FLAG_Dim width = flag_min(count, STRIP_WIDTH);
    FLAG_Obj norm = flag_workspace_for(call, r->M.A, flag_type_real(call->type), 1, 1);
    if (flag_is_halved(&r->M) && !r->M.is_whole)
        flag_find_symmetric_norm(call, r->M.uplo, r->M.conj, r->M.A, norm);
    else
        flag_find_general_norm(call, r->M.trans, FLAG_Obj_transposed(r->M.A), norm);
    FLAG_Obj Y = flag_member_workspace(call, call->type, n, width);
    FLAG_Obj R = flag_member_workspace(call, call->type, n, width);
    FLAG_Obj columns = flag_state_workspace(call, sizeof(flag_accuracy), width);

    r->state = (flag_refinement){.norm = view_of(r, norm),
                                 .least_normal =
                                     flag_least_safe_norm(call->type) * flag_epsilon(call->type),
                                 .columns = view_of(r, columns).data,
                                 .steps = view_of(r, flag_rows_at(reached, REACHED_STEPS, 1)),
                                 .error = view_of(r, flag_rows_at(reached, REACHED_ERROR, 1)),
                                 .excess = view_of(r, flag_rows_at(reached, REACHED_EXCESS, 1))};
    for (FLAG_Dim j = 0; flag_ok(call) && j < count; j += width) {
        const FLAG_Dim b = flag_min(count - j, width);
        r->state.continues = j > 0;
        refine_strip(r, &(strip){flag_columns_at(B, j, b), flag_columns_at(X, j, b),
                                 flag_first_columns(Y, b), flag_first_columns(R, b)});
    }
    flag_workspace_free(&columns);
    flag_workspace_free(&R);
    flag_workspace_free(&Y);
    flag_workspace_free(&norm);
}

void flag_refine(flag_call *call, const flag_system *M, FLAG_Obj B, FLAG_Obj X, double tolerance,
                 FLAG_Obj reached, bool waits)
{
    enum { STATE = sizeof(flag_accuracy) / sizeof(float) };
    if (!flag_ok(call))
        return;
    const FLAG_Dim n = FLAG_Obj_length(B), width = flag_min(FLAG_Obj_width(B), STRIP_WIDTH);
    if (n == 0 || width == 0) {
        call->error = FLAG_Set(FLAG_ZERO, reached);
        return;
    }
    for (flag_chunk c = flag_first_chunk(call, M->A, (2 * n + STATE) * width); flag_has_chunk(&c);
         flag_next_chunk(&c)) {
        refiner r = {
            .call = &c.call, .M = flag_system_in(&c, M), .tolerance = tolerance, .waits = waits};
        refine_members(&r, flag_chunk_of(&c, B), flag_chunk_of(&c, X), flag_chunk_of(&c, reached));
    }
}

/* ---- The calls ---- */

/* Gives F. */
static flag_view check_operands(flag_call *call, const flag_system *M, FLAG_Obj B, FLAG_Obj X)
{
    const flag_view a = flag_check_system(call, M->A, B, X);
    const flag_view f = flag_matrix(call, "F", M->F);
    flag_check_shapes(call, f.m == a.m && f.n == a.n, "F must have the shape of A");
    const flag_view x = flag_resolve(call, "X", X);
    flag_check_members(call, x);
    flag_check_apart(call, "X", x, "F", f);
    flag_check_apart(call, "X", x, "B", flag_resolve(call, "B", B));
    return f;
}

static flag_system of_lu(flag_call *call, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj F, FLAG_Obj p,
                         FLAG_Obj B, FLAG_Obj X)
{
    const flag_system M = {.means = BY_LU, .trans = trans, .A = A, .F = F, .p = p};
    FLAG_CHECK_CONSTANT(call, trans, FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
    flag_pivots_of(call, p, check_operands(call, &M, B, X));
    return M;
}

static flag_system of_cholesky(flag_call *call, FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj F, FLAG_Obj B,
                               FLAG_Obj X)
{
    const flag_system M = {.means = BY_CHOL, .uplo = uplo, .conj = FLAG_CONJUGATE, .A = A, .F = F};
    flag_triangle(call, uplo);
    check_operands(call, &M, B, X);
    return M;
}

static flag_system of_ldl(flag_call *call, FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj A, FLAG_Obj F,
                          FLAG_Obj e, FLAG_Obj p, FLAG_Obj B, FLAG_Obj X)
{
    const flag_system M = {
        .means = BY_LDL, .uplo = uplo, .conj = conj, .A = A, .F = F, .e = e, .p = p};
    flag_check_ldl_system(call, &M, check_operands(call, &M, B, X), X);
    return M;
}

/* Gives workspace with the figures of flag_refine. */
static FLAG_Obj refine_and_check(flag_call *call, const flag_system *M, FLAG_Obj B, FLAG_Obj X,
                                 bool waits)
{
    const flag_region factors = flag_is_halved(M) ? flag_triangle(call, M->uplo) : REGION_ALL;
    flag_system_check(call, M);
    flag_check_elements(call, M->F, factors);
    if (waits && call->batch_source == NULL)
        flag_catch_up(call);
    const FLAG_Obj reached =
        flag_member_workspace(call, flag_type_real(call->type), REACHED_FIGURES, 1);
    flag_refine(call, M, B, X, 0.0, reached, waits);
    flag_check_view(call, flag_resolve(call, "workspace", reached), M->F, X);
    return reached;
}

static void refine_with_numbers(flag_call *call, flag_system M, FLAG_Obj B, FLAG_Obj X, int *steps,
                                double *error)
{
    FLAG_Obj reached = refine_and_check(call, &M, B, X, true);
    if (steps != NULL || error != NULL) {
        const flag_view all = flag_fetch(call, flag_resolve(call, "workspace", reached));
        double most_steps = 0.0, worst = 0.0;
        for (FLAG_Dim k = 0; k < flag_member_count(all) && flag_ok(call); k++) {
            const double found = creal(flag_load(flag_member(all, k), REACHED_ERROR, 0));
            worst = isnan(found) || found > worst ? found : worst;
            most_steps = fmax(most_steps, creal(flag_load(flag_member(all, k), REACHED_STEPS, 0)));
        }
        flag_heap_release(all.data);
        if (flag_ok(call) && steps != NULL)
            *steps = (int)most_steps;
        if (flag_ok(call) && error != NULL)
            *error = worst;
    }
    flag_workspace_free(&reached);
}

static void refine_with_object(flag_call *call, flag_system M, FLAG_Obj B, FLAG_Obj X,
                               const FLAG_Obj *error)
{
    if (error != NULL) {
        const flag_view e = flag_result_apart(call, "error", *error, flag_type_real(call->type),
                                              flag_resolve(call, "A", M.A));
        flag_check_apart(call, "error", e, "X", flag_resolve(call, "X", X));
    }
    FLAG_Obj reached = refine_and_check(call, &M, B, X, !FLAG_Get_async());
    if (flag_ok(call) && error != NULL)
        FLAG_Copy(flag_rows_at(reached, REACHED_ERROR, 1), *error);
    flag_workspace_free(&reached);
}

FLAG_Error FLAG_LU_piv_refine(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj F, FLAG_Obj p, FLAG_Obj B,
                              FLAG_Obj X, int *steps, double *error)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    refine_with_numbers(&call, of_lu(&call, trans, A, F, p, B, X), B, X, steps, error);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Chol_refine(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj F, FLAG_Obj B, FLAG_Obj X,
                            int *steps, double *error)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    refine_with_numbers(&call, of_cholesky(&call, uplo, A, F, B, X), B, X, steps, error);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_LDL_refine(FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj A, FLAG_Obj F, FLAG_Obj e,
                           FLAG_Obj p, FLAG_Obj B, FLAG_Obj X, int *steps, double *error)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    refine_with_numbers(&call, of_ldl(&call, uplo, conj, A, F, e, p, B, X), B, X, steps, error);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Batch_LU_piv_refine(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj F, FLAG_Obj p,
                                    FLAG_Obj B, FLAG_Obj X, const FLAG_Obj *error)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    refine_with_object(&call, of_lu(&call, trans, A, F, p, B, X), B, X, error);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Batch_Chol_refine(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj F, FLAG_Obj B, FLAG_Obj X,
                                  const FLAG_Obj *error)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    refine_with_object(&call, of_cholesky(&call, uplo, A, F, B, X), B, X, error);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Batch_LDL_refine(FLAG_Uplo uplo, FLAG_Conj conj, FLAG_Obj A, FLAG_Obj F, FLAG_Obj e,
                                 FLAG_Obj p, FLAG_Obj B, FLAG_Obj X, const FLAG_Obj *error)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    refine_with_object(&call, of_ldl(&call, uplo, conj, A, F, e, p, B, X), B, X, error);
    return flag_scope_close(&scope);
}
