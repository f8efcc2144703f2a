/* The calls of the simplex method, and the checks of their arguments. */
#include <inttypes.h>
#include <math.h>

#include "common/readback.h"
#include "core/heap.h"
#include "core/operand.h"
#include "object/sparse.h"
#include "schedule/move.h"
#include "simplex.h"

struct FLAG_LP {
    flag_lp program;
    flag_simplex_run run;
    FLAG_Simplex_outcome outcome;
};

/* The arguments of a stage. */
typedef struct stage {
    bool is_sparse;
    FLAG_Obj x, y;
    flag_simplex_limits limits;
    FLAG_Simplex_outcome *outcome;
    double *objective;
    FLAG_Dim *iterations;
} stage;

static flag_view check_matrix(flag_call *call, FLAG_Obj A)
{
    const flag_view a = flag_shape_of(call, "A", A);
    flag_check_doubles(call, "A", a);
    if (flag_ok(call) && a.n > INT32_MAX - a.m)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "A has 2^31 or more rows and columns together");
    return a;
}

static void check_rows(flag_call *call, bool is_sparse, FLAG_Dim m)
{
    if (flag_ok(call) && !is_sparse && m > FLAG_SIMPLEX_MOST_ROWS)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "A has %" PRId64 " rows, but only a sparse one may have more than %d", m,
                       FLAG_SIMPLEX_MOST_ROWS);
}

/* Release it even if the call fails. */
static FLAG_LP read_program(flag_call *call, FLAG_Obj A, FLAG_Obj c, FLAG_Obj row_bounds,
                            FLAG_Obj bounds)
{
    const flag_view a = check_matrix(call, A);
    check_rows(call, FLAG_Obj_is_sparse(A), a.m);
    const flag_view cost = flag_vector(call, "c", c);
    const flag_view rows = flag_matrix(call, "row_bounds", row_bounds);
    const flag_view columns = flag_matrix(call, "bounds", bounds);
    flag_check_shapes(call, cost.m == a.n, "c needs an element for each column of A");
    flag_check_shapes(call, rows.m == a.m && rows.n == 2 && columns.m == a.n && columns.n == 2,
                      "for an m x n A, row_bounds must be m x 2 and bounds n x 2");
    FLAG_LP lp = {.program = flag_lp_read(call, A, cost, rows, columns),
                  .outcome = FLAG_SIMPLEX_LIMIT};
    if (flag_ok(call) && flag_lp_has_crossed_bounds(&lp.program))
        lp.outcome = FLAG_SIMPLEX_INFEASIBLE;
    return lp;
}

static void release(FLAG_LP *lp)
{
    flag_lp_release(&lp->program);
    flag_heap_release(lp->run.place);
}

static void solve(flag_call *call, FLAG_LP *lp, stage s)
{
    flag_lp *const program = &lp->program;
    const FLAG_Dim m = program->m, n = program->n;
    const flag_view primal = flag_vector(call, "x", s.x), dual = flag_vector(call, "y", s.y);
    flag_check_doubles(call, "x", primal);
    flag_check_shapes(call, primal.m == n && dual.m == m,
                      "x needs an element for each column of A, and y one for each row");
    flag_check_apart(call, "x", primal, "y", dual);
    check_rows(call, s.is_sparse, m);
    if (!(s.limits.seconds >= 0.0))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "seconds is %g; the least is 0",
                       s.limits.seconds);
    if (!flag_check_pointer(call, "outcome", s.outcome))
        return;

    if (s.limits.iterations < 0)
        s.limits.iterations = 10000 + 100 * (m + n);
    program->is_sparse = s.is_sparse;
    const FLAG_Simplex_outcome found = lp->outcome == FLAG_SIMPLEX_LIMIT
                                           ? flag_simplex_solve(call, program, s.limits, &lp->run)
                                           : lp->outcome;
    if (flag_catch_up(call))
        lp->outcome = found;
    flag_move(call, UPLOAD, flag_dense(program->x, FLAG_DOUBLE, n, 1), primal);
    flag_move(call, UPLOAD, flag_dense(program->y, FLAG_DOUBLE, m, 1), dual);
    if (!flag_ok(call))
        return;
    *s.outcome = found;
    if (s.objective != NULL)
        *s.objective = flag_lp_objective(program);
    if (s.iterations != NULL)
        *s.iterations = lp->run.iterations;
}

/* ---- In one call ---- */

static FLAG_Error simplex(const char *name, FLAG_Obj A, FLAG_Obj c, FLAG_Obj row_bounds,
                          FLAG_Obj bounds, stage s)
{
    const flag_scope scope = flag_scope_open_idle(name);
    flag_call call = flag_call_begin(name);
    FLAG_LP lp = read_program(&call, A, c, row_bounds, bounds);
    solve(&call, &lp, s);
    release(&lp);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Simplex(FLAG_Obj A, FLAG_Obj c, FLAG_Obj row_bounds, FLAG_Obj bounds, FLAG_Obj x,
                        FLAG_Obj y, FLAG_Dim limit, FLAG_Simplex_outcome *outcome,
                        double *objective, FLAG_Dim *iterations)
{
    const flag_simplex_limits limits = {.iterations = limit, .seconds = INFINITY};
    return simplex(__func__, A, c, row_bounds, bounds,
                   (stage){FLAG_Obj_is_sparse(A), x, y, limits, outcome, objective, iterations});
}

FLAG_Error FLAG_Simplex_monitored(FLAG_Obj A, FLAG_Obj c, FLAG_Obj row_bounds, FLAG_Obj bounds,
                                  FLAG_Obj x, FLAG_Obj y, FLAG_Dim limit, double seconds,
                                  FLAG_Simplex_monitor *monitor, void *data,
                                  FLAG_Simplex_outcome *outcome, double *objective,
                                  FLAG_Dim *iterations)
{
    const flag_simplex_limits limits = {limit, flag_simplex_clock(), seconds, monitor, data};
    return simplex(__func__, A, c, row_bounds, bounds,
                   (stage){FLAG_Obj_is_sparse(A), x, y, limits, outcome, objective, iterations});
}

/* ---- In stages ---- */

FLAG_Error FLAG_LP_create(FLAG_Obj A, FLAG_Obj c, FLAG_Obj row_bounds, FLAG_Obj bounds,
                          FLAG_LP **lp)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    flag_check_pointer(&call, "lp", lp);
    FLAG_LP read = read_program(&call, A, c, row_bounds, bounds);
    FLAG_LP *const made = flag_host_array(&call, 1, sizeof *made);
    if (made != NULL)
        *made = read;
    else
        release(&read);
    if (lp != NULL)
        *lp = made;
    return flag_scope_close(&scope);
}

void FLAG_LP_free(FLAG_LP *lp)
{
    if (lp != NULL)
        release(lp);
    flag_heap_release(lp);
}

FLAG_Error FLAG_LP_solve(FLAG_LP *lp, bool is_sparse, FLAG_Obj x, FLAG_Obj y, FLAG_Dim limit,
                         double seconds, FLAG_Simplex_monitor *monitor, void *data,
                         FLAG_Simplex_outcome *outcome, double *objective, FLAG_Dim *iterations)
{
    const flag_simplex_limits limits = {limit, flag_simplex_clock(), seconds, monitor, data};
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    if (flag_check_pointer(&call, "lp", lp))
        solve(&call, lp, (stage){is_sparse, x, y, limits, outcome, objective, iterations});
    return flag_scope_close(&scope);
}

double FLAG_LP_sparse_flops(const FLAG_LP *lp)
{
    return lp != NULL ? lp->run.sparse_flops : 0.0;
}
