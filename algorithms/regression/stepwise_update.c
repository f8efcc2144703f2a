/* Stepwise regression by the backend's fused step. All steps are queued at once, and their choices
   come back in one transfer. */
#include "selection.h"

#include <math.h>

#include "backend/stepwise.h"
#include "common/readback.h"
#include "core/heap.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "schedule/fused.h"

/* The columns of the tables with a row for each column of W, and for each step. */
enum { MERIT, LENGTH, PRODUCT, STATE, FIRST_LENGTH = 2 * STATE, BY_COLUMN };
enum { CHOSEN, LEAD, SHRINK, BY_STEP };

/* A score's error, in epsilons, for each factor by which a column has become shorter. */
static const double ERROR_GROWTH = 4.0;

static double *address(flag_view table, int column)
{
    return flag_block(table, 0, column, table.m, 1).data;
}

static flag_stepwise_state state_in(flag_view by_row, flag_view by_column, int which)
{
    return (flag_stepwise_state){.c = address(by_row, which),
                                 .merit = address(by_column, which * STATE + MERIT),
                                 .length = address(by_column, which * STATE + LENGTH),
                                 .product = address(by_column, which * STATE + PRODUCT)};
}

/* Overwrites W. Gives the table by step, as from flag_read_back. */
static flag_view take_steps(const flag_selection *s, FLAG_Obj W, flag_stepwise_op op)
{
    flag_call *call = s->call;
    const FLAG_Dim m = FLAG_Obj_length(s->R), n = FLAG_Obj_width(s->R), steps = flag_min(m, n);
    FLAG_Obj by_row = flag_workspace(call, FLAG_DOUBLE, m, 2);
    FLAG_Obj by_column = flag_workspace(call, FLAG_DOUBLE, n, BY_COLUMN);
    FLAG_Obj by_step = flag_workspace(call, FLAG_DOUBLE, steps, BY_STEP);
    FLAG_Copy(s->c, FLAG_Obj_view(by_row, 0, 0, m, 1));
    FLAG_Set(FLAG_Scalar(STEPWISE_NONE), by_step);

    const flag_view rows = flag_resolve(call, "workspace", by_row);
    const flag_view columns = flag_resolve(call, "workspace", by_column);
    const flag_view books = flag_resolve(call, "workspace", by_step);
    op.W = flag_resolve(call, "workspace", W);
    if (flag_catch_up(call) && steps > 0) {
        op.tolerance = s->tolerance;
        op.noise = s->noise;
        op.after = state_in(rows, columns, 0);
        op.before = state_in(rows, columns, 1);
        op.first_length = address(columns, FIRST_LENGTH);
        op.chosen = address(books, CHOSEN);
        op.lead = address(books, LEAD);
        op.shrink = address(books, SHRINK);
        flag_submit_stepwise(call, op, steps);
    }
    const flag_view found = flag_read_back(call, books);
    flag_workspace_free(&by_step);
    flag_workspace_free(&by_column);
    flag_workspace_free(&by_row);
    return found;
}

/* Lists the choices among the first `steps`, and releases the books. */
static FLAG_Dim list_choices(const flag_selection *s, flag_view books, FLAG_Dim steps)
{
    const double *chosen = address(books, CHOSEN);
    FLAG_Dim count = 0;
    for (; count < steps && chosen[count] != STEPWISE_NONE; count++)
        s->chosen[count] = (FLAG_Dim)chosen[count];
    flag_heap_release(books.data);
    return count;
}

static FLAG_Obj workspace_like_R(const flag_selection *s)
{
    return flag_workspace(s->call, FLAG_DOUBLE, FLAG_Obj_length(s->R), FLAG_Obj_width(s->R));
}

FLAG_Dim flag_select_forward(const flag_selection *s, FLAG_Dim leading)
{
    FLAG_Obj W = workspace_like_R(s);
    FLAG_Copy(s->R, W);
    const flag_view books =
        take_steps(s, W, (flag_stepwise_op){.forward = true, .leading = leading});
    flag_workspace_free(&W);
    return list_choices(s, books, books.m);
}

/* The side matters. Solving W R^T = I disturbs all columns of W by one map near I, which keeps the
   relations among them. From the left each would have errors of its own, which grow as the square
   of the condition. */
void flag_invert_transposed(FLAG_Obj R, FLAG_Obj W)
{
    FLAG_Set_to_identity(W);
    FLAG_Trsm(FLAG_RIGHT, FLAG_UPPER_TRIANGULAR, FLAG_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE, R, W);
}

/* When one of two nearly dependent columns leaves, the other's column of W collapses, and keeps the
   rounding errors of its former length. A later choice stands if its lead is beyond them. */
static FLAG_Dim count_sure_steps(flag_view books, double noise)
{
    const double *lead = address(books, LEAD), *shrink = address(books, SHRINK);
    double error = 0.0;
    for (FLAG_Dim k = 1; k < books.m; k++) {
        error = fmax(error, ERROR_GROWTH * DBL_EPSILON * shrink[k]);
        if (error > noise && !(lead[k] > error))
            return k;
    }
    return books.m;
}

FLAG_Dim flag_eliminate_by_update(const flag_selection *s)
{
    FLAG_Obj W = workspace_like_R(s);
    flag_invert_transposed(s->R, W);
    const flag_view books = take_steps(s, W, (flag_stepwise_op){.forward = false});
    flag_workspace_free(&W);
    return list_choices(s, books, count_sure_steps(books, s->noise));
}
