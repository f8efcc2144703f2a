#include "tableau.h"

#include "common/readback.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "schedule/fused.h"
#include "schedule/move.h"
#include "schedule/submit.h"

/* The columns of by_variable, after those of the scaled problem, and of by_row. */
enum { LOWER = GIVEN_COLUMNS, UPPER, VALUE, WEIGHT, SAVED, PRODUCTS };
enum { BY_VARIABLE = PRODUCTS + SIDES };
enum { COLUMN = SIDES, ALPHA, BY_ROW };

enum { DECISION_WORDS = sizeof(flag_simplex_decision) / sizeof(int32_t) };

static FLAG_Obj of_rows(const flag_tableau *t, int first, int count)
{
    return FLAG_Obj_view(t->by_row, 0, first, t->op.A.m, count);
}

static FLAG_Obj of_structurals(const flag_tableau *t, int first, int count)
{
    return FLAG_Obj_view(t->by_variable, 0, first, t->op.A.n, count);
}

static FLAG_Obj of_slacks(const flag_tableau *t, int first, int count)
{
    return FLAG_Obj_view(t->by_variable, t->op.A.n, first, t->op.A.m, count);
}

static FLAG_Obj of_variables(const flag_tableau *t, int column)
{
    return FLAG_Obj_view(t->by_variable, 0, column, t->op.A.n + t->op.A.m, 1);
}

static flag_view view(const flag_tableau *t, FLAG_Obj object)
{
    return flag_resolve(t->call, "workspace", object);
}

/* Whether the call is sound, counting the public calls that it has made. It does not wait. */
static bool is_sound(const flag_tableau *t)
{
    if (flag_ok(t->call))
        t->call->error = FLAG_Status();
    return flag_ok(t->call);
}

/* A singular basis is no error of the call. */
static bool is_refused(FLAG_Error result)
{
    if (result == FLAG_ERROR_SINGULAR)
        FLAG_Status_clear();
    return result == FLAG_ERROR_SINGULAR;
}

void flag_tableau_step(flag_tableau *t, flag_simplex_step step)
{
    if (!is_sound(t))
        return;
    flag_call *call = t->call;
    t->op.step = step;
    flag_submit_simplex(call, &t->op);
    if (step == SIMPLEX_COST || step == SIMPLEX_MOVE)
        t->priced = false;
}

/* ---- Opening ---- */

static double *address(flag_view table, int column)
{
    return flag_block(table, 0, column, table.m, 1).data;
}

static void find_addresses(flag_tableau *t)
{
    const flag_view variables = view(t, t->by_variable), rows = view(t, t->by_row);
    const flag_view indices = view(t, t->indices);
    flag_simplex_op *op = &t->op;
    op->A = view(t, t->A);
    op->cost = address(variables, GIVEN_COST);
    op->true_lower = address(variables, GIVEN_LOWER);
    op->true_upper = address(variables, GIVEN_UPPER);
    op->lower = address(variables, LOWER);
    op->upper = address(variables, UPPER);
    op->value = address(variables, VALUE);
    op->weight = address(variables, WEIGHT);
    op->column = address(rows, COLUMN);
    op->alpha = address(rows, ALPHA);
    for (int k = 0; k < SIDES; k++) {
        op->products[k] = address(variables, PRODUCTS + k);
        op->sides[k] = address(rows, k);
    }
    op->role = indices.data;
    op->basis = flag_block(indices, variables.m, 0, rows.m, 1).data;
    op->decision = view(t, t->decision).data;
}

/* A is scaled on the device, by units that pass through the column of weights. */
static void upload(const flag_tableau *t, const flag_lp *lp)
{
    const FLAG_Dim m = lp->m, n = lp->n;
    const flag_view table = view(t, t->by_variable);
    FLAG_Set(FLAG_ZERO, t->by_variable);
    flag_move(t->call, UPLOAD, flag_dense(lp->A, FLAG_DOUBLE, m, n), t->op.A);
    flag_move(t->call, UPLOAD, flag_dense(lp->scaled[0], FLAG_DOUBLE, n + m, GIVEN_COLUMNS),
              flag_block(table, 0, 0, n + m, GIVEN_COLUMNS));
    flag_move(t->call, UPLOAD, flag_dense(lp->unit, FLAG_DOUBLE, n + m, 1),
              flag_block(table, 0, WEIGHT, n + m, 1));
    FLAG_Apply_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, of_structurals(t, WEIGHT, 1), t->A);

    for (FLAG_Dim i = 0; i < m; i++)
        lp->sum[i] = 1.0 / lp->unit[n + i];
    flag_move(t->call, UPLOAD, flag_dense(lp->sum, FLAG_DOUBLE, m, 1),
              flag_block(table, n, WEIGHT, m, 1));
    FLAG_Apply_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, of_slacks(t, WEIGHT, 1), t->A);
}

/* Solves take longer as the Schur complement grows, and the cost of a factorization with the
   rows. */
static FLAG_Dim most_updates(FLAG_Dim m)
{
    return flag_min(flag_max(m / 8, 32), 1024);
}

/* A column's label is its variable, counted from the first slack and round. */
static FLAG_Dim label(const flag_tableau *t, FLAG_Dim j)
{
    return j < t->op.A.n ? t->op.A.m + j : j - t->op.A.n;
}

static void take_slack_basis(flag_tableau *t)
{
    const FLAG_Dim m = t->op.A.m;
    FLAG_Obj B = flag_workspace(t->call, FLAG_DOUBLE, m, m);
    FLAG_Set_to_identity(B);
    FLAG_Block_LU_free(t->lu);
    t->lu = NULL;
    if (is_sound(t) && FLAG_Block_LU_create(B, NULL, &t->lu) == FLAG_SUCCESS)
        FLAG_Block_LU_set_limit(t->lu, most_updates(m));
    flag_workspace_free(&B);

    const flag_view norms = view(t, of_structurals(t, WEIGHT, 1));
    if (m > 0)
        flag_submit(t->call, (flag_op){.kind = OP_COLUMN_NORMS, .a = t->op.A, .c = norms});
    flag_tableau_step(t, SIMPLEX_START);
    t->op.pivoted = false;
}

/* Takes inv(B) [A I] z off the basic variables, twice over for the errors of the first time. */
static void correct_values(flag_tableau *t)
{
    for (int pass = 0; pass < 2 && is_sound(t); pass++) {
        const FLAG_Obj residual = of_rows(t, ALPHA, 1);
        FLAG_Copy(of_slacks(t, VALUE, 1), residual);
        FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_ONE, t->A, of_structurals(t, VALUE, 1), FLAG_ONE,
                  residual);
        FLAG_Block_LU_ftran(t->lu, residual, residual);
        flag_tableau_step(t, SIMPLEX_CORRECT);
    }
}

static void solve_for_values(flag_tableau *t)
{
    correct_values(t);
    flag_tableau_step(t, SIMPLEX_COST);
}

void flag_tableau_open(flag_tableau *t, flag_call *call, const flag_lp *lp)
{
    const FLAG_Dim m = lp->m, n = lp->n;
    t->call = call;
    t->lu = NULL;
    t->A = flag_workspace(call, FLAG_DOUBLE, m, n);
    t->by_variable = flag_workspace(call, FLAG_DOUBLE, n + m, BY_VARIABLE);
    t->by_row = flag_workspace(call, FLAG_DOUBLE, m, BY_ROW);
    t->indices = flag_workspace(call, FLAG_INT, n + 2 * m, 1);
    t->decision = flag_workspace(call, FLAG_INT, DECISION_WORDS, 1);
    if (!flag_ok(call))
        return;
    FLAG_Set(FLAG_ZERO, t->decision);
    find_addresses(t);
    upload(t, lp);
    take_slack_basis(t);
    flag_tableau_step(t, SIMPLEX_RESTORE);
    solve_for_values(t);
}

void flag_tableau_close(flag_tableau *t)
{
    FLAG_Block_LU_free(t->lu);
    flag_workspace_free(&t->decision);
    flag_workspace_free(&t->indices);
    flag_workspace_free(&t->by_row);
    flag_workspace_free(&t->by_variable);
    flag_workspace_free(&t->A);
}

/* ---- Iterating ---- */

/* One BTRAN and one pass over A serve all the sides. The slacks' products are the solutions. */
static void form_products(flag_tableau *t)
{
    const int sides = t->op.pivoted ? SIDES : 1;
    const FLAG_Obj solutions = of_slacks(t, PRODUCTS, sides);
    FLAG_Block_LU_btran(t->lu, of_rows(t, SIDE_COST, sides), solutions);
    FLAG_Gemm(FLAG_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, t->A, solutions, FLAG_ZERO,
              of_structurals(t, PRODUCTS, sides));
    t->priced = true;
}

flag_simplex_decision flag_tableau_decide(flag_tableau *t)
{
    flag_simplex_decision decision = {.entering = SIMPLEX_NONE};
    if (!is_sound(t))
        return decision;
    if (!t->priced)
        form_products(t);
    flag_tableau_step(t, SIMPLEX_PRICE);
    t->op.pivoted = false;
    FLAG_Block_LU_enter(t->lu, of_rows(t, COLUMN, 1), of_rows(t, ALPHA, 1));
    flag_tableau_step(t, SIMPLEX_RATIO);
    flag_move(t->call, DOWNLOAD, flag_dense(&decision, FLAG_INT, DECISION_WORDS, 1),
              view(t, t->decision));
    if (!is_sound(t))
        decision.entering = SIMPLEX_NONE;
    return decision;
}

bool flag_tableau_move(flag_tableau *t, const flag_simplex_decision *decision)
{
    const bool pivots = decision->position != SIMPLEX_NONE;
    if (pivots &&
        is_refused(FLAG_Block_LU_replace(t->lu, decision->position, label(t, decision->entering))))
        return false;
    flag_tableau_step(t, SIMPLEX_MOVE);
    t->op.pivoted = pivots;
    return true;
}

/* Without a step of refinement, large prices would spoil the small ones. */
static void solve_for_prices(flag_tableau *t)
{
    if (!is_sound(t))
        return;
    const FLAG_Obj correction = of_rows(t, ALPHA, 1), prices = of_slacks(t, PRODUCTS, 1);
    form_products(t);
    flag_tableau_step(t, SIMPLEX_MISFIT);
    FLAG_Block_LU_btran(t->lu, correction, correction);
    FLAG_Axpy(FLAG_ONE, correction, prices);
    FLAG_Gemv(FLAG_TRANSPOSE, FLAG_ONE, t->A, prices, FLAG_ZERO, of_structurals(t, PRODUCTS, 1));
}

void flag_tableau_refresh(flag_tableau *t)
{
    if (is_sound(t) && is_refused(FLAG_Block_LU_refactor(t->lu))) {
        take_slack_basis(t);
        flag_tableau_step(t, SIMPLEX_RESTORE);
    }
    flag_tableau_step(t, SIMPLEX_UNBAR);
    solve_for_values(t);
    solve_for_prices(t);
}

void flag_tableau_read(const flag_tableau *t, const flag_lp *lp)
{
    if (!is_sound(t))
        return;
    flag_move(t->call, DOWNLOAD, flag_dense(lp->x, FLAG_DOUBLE, lp->n, 1),
              view(t, of_structurals(t, VALUE, 1)));
    flag_move(t->call, DOWNLOAD, flag_dense(lp->y, FLAG_DOUBLE, lp->m, 1),
              view(t, of_slacks(t, PRODUCTS + SIDE_COST, 1)));
    flag_lp_unscale(lp);
}

/* An edge is the point that the basis gives when all variables but the entering one rest at 0. */
void flag_tableau_read_ray(flag_tableau *t, const flag_simplex_decision *decision,
                           const flag_lp *lp)
{
    if (!is_sound(t))
        return;
    const FLAG_Obj values = of_variables(t, VALUE), saved = of_variables(t, SAVED);
    FLAG_Copy(values, saved);
    FLAG_Set(FLAG_ZERO, values);
    FLAG_Set(FLAG_Scalar(decision->direction), FLAG_Obj_view(values, decision->entering, 0, 1, 1));
    correct_values(t);
    flag_move(t->call, DOWNLOAD, flag_dense(lp->ray, FLAG_DOUBLE, lp->n, 1),
              view(t, of_structurals(t, VALUE, 1)));
    FLAG_Copy(saved, values);
    for (FLAG_Dim j = 0; j < lp->n; j++)
        lp->ray[j] *= lp->unit[j];
}
