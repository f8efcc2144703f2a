#include "tableau.h"

#include <math.h>

#include "common/readback.h"
#include "common/slice.h"
#include "core/heap.h"
#include "object/sparse.h"
#include "object/workspace.h"
#include "schedule/move.h"
#include "tableau_parts.h"
#include "update/block_lu_scratch.h"

/* How far the recurrences may be off for the entering edge: its slope by a share, and its weight by
   a factor. */
static const double MOST_DRIFT = 0.1, MOST_MISWEIGHT = 4.0;

/* What an iteration spends on each nonzero of A, and on each variable. */
static const double ELEMENT_FLOPS = 2.0, VARIABLE_FLOPS = 10.0;

enum { DECISION_WORDS = sizeof(flag_simplex_decision) / sizeof(int32_t) };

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
    if (t->lp->is_sparse) {
        const flag_compressed columns = flag_sparse_columns(t->call, t->A);
        op->A = flag_dense(columns.values, FLAG_DOUBLE, columns.m, columns.n);
        op->starts = columns.starts;
        op->rows = columns.rows;
    } else {
        op->A = view(t, t->A);
    }
    op->cost = address(variables, GIVEN_COST);
    op->true_lower = address(variables, GIVEN_LOWER);
    op->true_upper = address(variables, GIVEN_UPPER);
    op->lower = address(variables, LOWER);
    op->upper = address(variables, UPPER);
    op->value = address(variables, VALUE);
    op->weight = address(variables, WEIGHT);
    op->reference = address(variables, REFERENCE);
    op->reduced = address(variables, REDUCED);
    op->rating = address(variables, RATING);
    op->basic_cost = address(rows, BASIC_COST);
    op->side = address(rows, SIDE);
    op->room = address(rows, ROOM);
    op->column = address(rows, COLUMN);
    op->alpha = address(rows, ALPHA);
    for (int k = 0; k < SIDES; k++) {
        op->products[k] = address(variables, PRODUCTS + k);
        op->sides[k] = address(rows, k);
    }
    op->basis = indices.data;
    op->is_basic = op->basis + rows.m;
    op->listed = op->is_basic + variables.m;
    op->decision = view(t, t->decision).data;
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
        take_step(t, SIMPLEX_CORRECT);
    }
}

void flag_tableau_open(flag_tableau *t, flag_call *call, const flag_lp *lp,
                       const flag_tableau_place *place)
{
    const FLAG_Dim m = lp->m, n = lp->n;
    t->call = call;
    t->lp = lp;
    t->lu = NULL;
    t->basis = flag_host_array(call, m, 2 * sizeof *t->basis);
    t->A = flag_lp_matrix(call, lp);
    t->by_variable = flag_workspace(call, FLAG_DOUBLE, n + m, BY_VARIABLE);
    t->by_row = flag_workspace(call, FLAG_DOUBLE, m, BY_ROW);
    t->indices = flag_workspace(call, FLAG_INT, m + 2 * (n + m), 1);
    t->decision = flag_workspace(call, FLAG_INT, DECISION_WORDS, 1);
    if (!flag_ok(call))
        return;
    FLAG_Set(FLAG_ZERO, t->decision);
    find_addresses(t);
    FLAG_Set(FLAG_ZERO, t->by_variable);
    flag_put_doubles(call, lp->scaled[0], flag_first_columns(t->by_variable, GIVEN_COLUMNS));
    if (place != NULL)
        flag_tableau_load(t, place);
    else
        flag_tableau_crash(t, LP_UNFIXED);
    flag_tableau_correct(t);
}

void flag_tableau_close(flag_tableau *t)
{
    FLAG_Block_LU_free(t->lu);
    flag_workspace_free(&t->decision);
    flag_workspace_free(&t->indices);
    flag_workspace_free(&t->by_row);
    flag_workspace_free(&t->by_variable);
    flag_workspace_free(&t->A);
    flag_heap_release(t->basis);
}

/* ---- Iterating ---- */

/* The slacks' products are the solutions. */
static void solve_sides(const flag_tableau *t, int first, int count)
{
    if (is_sound(t))
        FLAG_Block_LU_btran(t->lu, of_rows(t, first, count), of_slacks(t, PRODUCTS + first, count));
}

static void form_products(const flag_tableau *t, int first, int count)
{
    if (is_sound(t))
        FLAG_Gemm(FLAG_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, t->A,
                  of_slacks(t, PRODUCTS + first, count), FLAG_ZERO,
                  of_structurals(t, PRODUCTS + first, count));
}

/* One BTRAN serves all the sides, and so does one pass over a dense A. */
static void update_prices(flag_tableau *t)
{
    const int count = t->op.has_cost_change ? SIDES : SIDE_COST;
    solve_sides(t, 0, count);
    if (t->lp->is_sparse) {
        take_step(t, SIMPLEX_SIFT);
        form_products(t, SIDE_ROW, 1);
        if (t->op.has_cost_change)
            form_products(t, SIDE_COST, 1);
    } else {
        form_products(t, 0, count);
    }
    take_step(t, SIMPLEX_UPDATE);
}

/* Without the second pass, large prices would spoil the small ones. */
void flag_tableau_price(flag_tableau *t)
{
    FLAG_Set(FLAG_ZERO, of_rows(t, PRICES, 1));
    for (int pass = 0; pass < 2; pass++) {
        take_step(t, pass == 0 ? SIMPLEX_COST : SIMPLEX_MISFIT);
        solve_sides(t, SIDE_COST, 1);
        form_products(t, SIDE_COST, 1);
        FLAG_Axpy(FLAG_ONE, of_slacks(t, PRODUCTS + SIDE_COST, 1), of_rows(t, PRICES, 1));
        take_step(t, SIMPLEX_REDUCE);
    }
    take_step(t, SIMPLEX_RATE);
    t->prices = PRICES_FRESH;
    t->has_bars = false;
}

void flag_tableau_correct(flag_tableau *t)
{
    correct_values(t);
    flag_tableau_price(t);
}

static flag_simplex_decision read_decision(const flag_tableau *t)
{
    flag_simplex_decision decision = {.entering = SIMPLEX_NONE};
    flag_move(t->call, DOWNLOAD, flag_dense(&decision, FLAG_INT, DECISION_WORDS, 1),
              view(t, t->decision));
    if (!is_sound(t))
        decision.entering = SIMPLEX_NONE;
    return decision;
}

static flag_simplex_decision decide(flag_tableau *t)
{
    take_step(t, SIMPLEX_PRICE);
    if (is_sound(t))
        FLAG_Block_LU_enter(t->lu, of_rows(t, COLUMN, 1), of_rows(t, ALPHA, 1));
    take_step(t, SIMPLEX_RATIO);
    return read_decision(t);
}

static flag_tableau_prices phase_of(const flag_tableau *t, const flag_simplex_decision *d)
{
    return d->violation > t->op.primal_tolerance ? PRICES_OF_PHASE_1 : PRICES_OF_PHASE_2;
}

/* Updated prices serve until the phase changes, or alpha shows that they have drifted. */
flag_simplex_decision flag_tableau_decide(flag_tableau *t)
{
    const flag_simplex_decision d = decide(t);
    const bool has_drifted =
        d.entering != SIMPLEX_NONE && !(fabs(d.slope / d.expected_slope - 1.0) < MOST_DRIFT);
    if (t->prices == PRICES_FRESH || (t->prices == phase_of(t, &d) && !has_drifted))
        return d;
    flag_tableau_price(t);
    return decide(t);
}

void flag_tableau_bar(flag_tableau *t)
{
    take_step(t, SIMPLEX_BAR);
    t->has_bars = true;
}

/* Most moves change none. With dense matrices, asking would cost more than another side. */
static bool may_change_costs(const flag_tableau *t)
{
    return !t->lp->is_sparse || read_decision(t).changed_costs != 0.0;
}

bool flag_tableau_move(flag_tableau *t, const flag_simplex_decision *d)
{
    const bool pivots = d->position != SIMPLEX_NONE;
    if (pivots && is_refused(FLAG_Block_LU_replace(t->lu, d->position, d->entering)))
        return false;
    if (pivots)
        t->basis[d->position] = d->entering;
    take_step(t, SIMPLEX_MOVE);
    t->prices = phase_of(t, d);
    t->op.has_cost_change = t->prices == PRICES_OF_PHASE_1 && may_change_costs(t);
    if (pivots || t->op.has_cost_change)
        update_prices(t);
    if (d->weight > MOST_MISWEIGHT * d->expected_weight ||
        d->expected_weight > MOST_MISWEIGHT * d->weight)
        take_step(t, SIMPLEX_START); /* a new reference */
    if (t->has_bars)
        take_step(t, SIMPLEX_RATE);
    t->has_bars = false;
    return true;
}

double flag_tableau_sparse_flops(const flag_tableau *t)
{
    const flag_lp *lp = t->lp;
    if (!lp->is_sparse)
        return 0.0;
    return flag_block_lu_collect_flops(t->lu) + ELEMENT_FLOPS * (double)lp->starts[lp->n] +
           VARIABLE_FLOPS * (double)(lp->n + lp->m);
}

void flag_tableau_widen(flag_tableau *t)
{
    t->op.seed++;
    take_step(t, SIMPLEX_WIDEN);
    flag_tableau_price(t);
}

void flag_tableau_restore(flag_tableau *t)
{
    take_step(t, SIMPLEX_RESTORE);
    flag_tableau_refresh(t);
}

void flag_tableau_refresh(flag_tableau *t)
{
    if (is_sound(t) && is_refused(FLAG_Block_LU_refactor(t->lu)))
        flag_tableau_crash(t, LP_BASIC);
    flag_tableau_correct(t);
}

/* ---- Reading ---- */

void flag_tableau_read(const flag_tableau *t)
{
    const flag_lp *lp = t->lp;
    if (!is_sound(t))
        return;
    flag_get_doubles(t->call, of_structurals(t, VALUE, 1), lp->x);
    flag_get_doubles(t->call, of_rows(t, PRICES, 1), lp->y);
    flag_lp_unscale(lp);
}

/* The CPU forms the reduced costs of the basic variables in extended precision. */
void flag_tableau_read_exact_prices(const flag_tableau *t)
{
    const flag_lp *lp = t->lp;
    const FLAG_Obj prices = of_rows(t, PRICES, 1), correction = of_rows(t, SIDE_COST, 1);
    flag_get_doubles(t->call, prices, lp->y);
    flag_get_doubles(t->call, of_rows(t, BASIC_COST, 1), lp->sum);
    for (FLAG_Dim i = 0; i < lp->m; i++) {
        const FLAG_Dim j = t->basis[i];
        long double misfit = (long double)lp->sum[i] - (j < lp->n ? 0.0 : lp->y[j - lp->n]);
        if (j < lp->n)
            FOR_EACH_ELEMENT (e, lp, j)
                misfit -= (long double)flag_lp_scaled(lp, e, j) * lp->y[e.i];
        lp->sum[i] = (double)misfit;
    }
    flag_put_doubles(t->call, lp->sum, correction);
    FLAG_Block_LU_btran(t->lu, correction, correction);
    FLAG_Axpy(FLAG_ONE, correction, prices);
    flag_tableau_read(t);
}

/* An edge is the point that the basis gives when all variables but the entering one rest at 0. */
void flag_tableau_read_ray(flag_tableau *t, const flag_simplex_decision *decision)
{
    const flag_lp *lp = t->lp;
    if (!is_sound(t))
        return;
    const FLAG_Obj values = of_variables(t, VALUE), saved = of_variables(t, PRODUCTS);
    FLAG_Copy(values, saved);
    FLAG_Set(FLAG_ZERO, values);
    FLAG_Set(FLAG_Scalar(decision->direction), FLAG_Obj_view(values, decision->entering, 0, 1, 1));
    correct_values(t);
    flag_get_doubles(t->call, of_structurals(t, VALUE, 1), lp->ray);
    FLAG_Copy(saved, values);
    for (FLAG_Dim j = 0; j < lp->n; j++)
        lp->ray[j] *= lp->unit[j];
}
