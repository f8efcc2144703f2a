/* The calls of the simplex method, and the checks of their arguments. */
#include <inttypes.h>
#include <math.h>

#include "common/readback.h"
#include "core/operand.h"
#include "object/sparse.h"
#include "schedule/move.h"
#include "simplex.h"

static flag_view check_matrix(flag_call *call, FLAG_Obj A)
{
    const flag_view a = flag_shape_of(call, "A", A);
    flag_check_doubles(call, "A", a);
    if (flag_ok(call) && !FLAG_Obj_is_sparse(A) && a.m > FLAG_SIMPLEX_MOST_ROWS)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "A has %" PRId64 " rows, but only a sparse one may have more than %d", a.m,
                       FLAG_SIMPLEX_MOST_ROWS);
    if (flag_ok(call) && a.n > INT32_MAX - a.m)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "A has 2^31 or more rows and columns together");
    return a;
}

static FLAG_Error simplex(const char *name, FLAG_Obj A, FLAG_Obj c, FLAG_Obj row_bounds,
                          FLAG_Obj bounds, FLAG_Obj x, FLAG_Obj y, flag_simplex_run run,
                          FLAG_Simplex_outcome *outcome, double *objective, FLAG_Dim *iterations)
{
    run.start = flag_simplex_clock();
    const flag_scope scope = flag_scope_open_idle(name);
    flag_call call = flag_call_begin(name);
    const flag_view a = check_matrix(&call, A);
    const flag_view cost = flag_vector(&call, "c", c);
    const flag_view rows = flag_matrix(&call, "row_bounds", row_bounds);
    const flag_view columns = flag_matrix(&call, "bounds", bounds);
    const flag_view primal = flag_vector(&call, "x", x), dual = flag_vector(&call, "y", y);
    flag_check_shapes(&call, cost.m == a.n && primal.m == a.n && dual.m == a.m,
                      "c and x need an element for each column of A, and y one for each row");
    flag_check_shapes(&call, rows.m == a.m && rows.n == 2 && columns.m == a.n && columns.n == 2,
                      "for an m x n A, row_bounds must be m x 2 and bounds n x 2");
    flag_check_apart(&call, "x", primal, "y", dual);
    if (!(run.seconds >= 0.0))
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "seconds is %g; the least is 0", run.seconds);
    if (!flag_check_pointer(&call, "outcome", outcome))
        return flag_scope_close(&scope);

    if (run.limit < 0)
        run.limit = 10000 + 100 * (a.m + a.n);
    flag_lp lp = flag_lp_read(&call, A, cost, rows, columns);
    FLAG_Simplex_outcome found = FLAG_SIMPLEX_INFEASIBLE;
    if (flag_ok(&call) && !flag_lp_has_crossed_bounds(&lp))
        found = flag_simplex_solve(&call, &lp, &run);
    flag_catch_up(&call);
    flag_move(&call, UPLOAD, flag_dense(lp.x, FLAG_DOUBLE, a.n, 1), primal);
    flag_move(&call, UPLOAD, flag_dense(lp.y, FLAG_DOUBLE, a.m, 1), dual);
    if (flag_ok(&call)) {
        *outcome = found;
        if (objective != NULL)
            *objective = flag_lp_objective(&lp);
        if (iterations != NULL)
            *iterations = run.iterations;
    }
    flag_lp_release(&lp);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Simplex(FLAG_Obj A, FLAG_Obj c, FLAG_Obj row_bounds, FLAG_Obj bounds, FLAG_Obj x,
                        FLAG_Obj y, FLAG_Dim limit, FLAG_Simplex_outcome *outcome,
                        double *objective, FLAG_Dim *iterations)
{
    const flag_simplex_run run = {.limit = limit, .seconds = INFINITY};
    return simplex(__func__, A, c, row_bounds, bounds, x, y, run, outcome, objective, iterations);
}

FLAG_Error FLAG_Simplex_monitored(FLAG_Obj A, FLAG_Obj c, FLAG_Obj row_bounds, FLAG_Obj bounds,
                                  FLAG_Obj x, FLAG_Obj y, FLAG_Dim limit, double seconds,
                                  FLAG_Simplex_monitor *monitor, void *data,
                                  FLAG_Simplex_outcome *outcome, double *objective,
                                  FLAG_Dim *iterations)
{
    const flag_simplex_run run = {
        .limit = limit, .seconds = seconds, .monitor = monitor, .data = data};
    return simplex(__func__, A, c, row_bounds, bounds, x, y, run, outcome, objective, iterations);
}
