/* Reading the models of a stepwise path. */
#include "selection.h"

#include <math.h>

#include "common/readback.h"
#include "core/heap.h"
#include "core/operand.h"
#include "object/workspace.h"

FLAG_Error FLAG_Stepwise_free(FLAG_Stepwise_path *path)
{
    if (path == NULL)
        return FLAG_SUCCESS;
    const flag_call call = flag_call_begin(__func__);
    if (!flag_ok(&call))
        return call.error;
    flag_workspace_free(&path->c);
    flag_workspace_free(&path->R);
    flag_heap_release(path->splits_group);
    flag_heap_release(path->residuals);
    flag_heap_release(path->offsets);
    flag_heap_release(path->exponents);
    flag_heap_release(path->order);
    flag_heap_release(path);
    return FLAG_SUCCESS;
}

static bool check_path(flag_call *call, const FLAG_Stepwise_path *path)
{
    return flag_check_pointer(call, "path", path) && path != NULL;
}

static bool check_range(flag_call *call, const char *name, FLAG_Dim value, FLAG_Dim most)
{
    if (value < 0 || value > most)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "%s is %lld, outside 0 .. %lld", name,
                       (long long)value, (long long)most);
    return flag_ok(call);
}

static bool check_size(flag_call *call, const FLAG_Stepwise_path *path, FLAG_Dim size)
{
    return check_path(call, path) && check_range(call, "size", size, path->n);
}

/* ---- Coefficients ---- */

/* The first column of b has the coefficients of the scaled problem, by place. The second, which
   starts as zeros, gets those of X. */
static void unscale(flag_call *call, const FLAG_Stepwise_path *path, FLAG_Dim size, FLAG_Obj b)
{
    const flag_view host = flag_read_back(call, flag_resolve(call, "workspace", b));
    if (host.data == NULL)
        return;
    double *by_place = host.data, *by_column = flag_address(host, 0, 1);
    for (FLAG_Dim k = 1; k < size; k++)
        by_place[0] -= path->offsets[path->order[k]] * by_place[k];
    for (FLAG_Dim k = 0; k < size; k++) {
        const FLAG_Dim j = path->order[k];
        by_column[j] = ldexp(by_place[k], path->exponents[j] - path->exponents[path->n]);
        if (!isfinite(by_column[j]))
            flag_call_fail(call, FLAG_ERROR_NO_CONVERGENCE, "the fit overflows double precision");
        if (by_column[j] == 0.0 && fabs(by_place[k]) > path->noise)
            flag_call_fail(call, FLAG_ERROR_NO_CONVERGENCE, "the fit underflows double precision");
    }
    FLAG_Obj_set_from_buffer(host.data, &b);
    flag_heap_release(host.data);
}

static void solve_model(flag_call *call, const FLAG_Stepwise_path *path, FLAG_Dim size,
                        FLAG_Obj beta)
{
    FLAG_Obj b = flag_workspace(call, FLAG_DOUBLE, path->n, 2);
    const FLAG_Obj x = FLAG_Obj_view(b, 0, 0, size, 1);
    FLAG_Set(FLAG_ZERO, b);
    FLAG_Copy(FLAG_Obj_view(path->c, 0, 0, size, 1), x);
    FLAG_Trsv(FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG,
              FLAG_Obj_view(path->R, 0, 0, size, size), x);
    unscale(call, path, size, b);
    if (flag_catch_up(call))
        FLAG_Copy(FLAG_Obj_view(b, 0, 1, path->n, 1), beta);
    flag_workspace_free(&b);
}

FLAG_Error FLAG_Stepwise_coefficients(const FLAG_Stepwise_path *path, FLAG_Dim size, FLAG_Obj beta)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    if (check_size(&call, path, size)) {
        const flag_view b = flag_vector(&call, "beta", beta);
        flag_check_doubles(&call, "beta", b);
        if (flag_check_shapes(&call, b.m == path->n, "beta needs an element for each column of X"))
            solve_model(&call, path, flag_min(size, path->rank), beta);
    }
    flag_catch_up(&call);
    return flag_scope_close(&scope);
}

/* ---- Queries ---- */

FLAG_Dim FLAG_Stepwise_rank(const FLAG_Stepwise_path *path)
{
    flag_call call = flag_call_begin(__func__);
    return check_path(&call, path) ? path->rank : -1;
}

FLAG_Dim FLAG_Stepwise_column(const FLAG_Stepwise_path *path, FLAG_Dim place)
{
    flag_call call = flag_call_begin(__func__);
    const bool is_sound =
        check_path(&call, path) && check_range(&call, "place", place, path->n - 1);
    return is_sound ? path->order[place] : -1;
}

double FLAG_Stepwise_rss(const FLAG_Stepwise_path *path, FLAG_Dim size)
{
    flag_call call = flag_call_begin(__func__);
    if (!check_size(&call, path, size))
        return NAN;
    const double residual =
        ldexp(path->residuals[flag_min(size, path->rank)], -path->exponents[path->n]);
    return residual * residual;
}

bool flag_check_criterion(flag_call *call, FLAG_Dim observations, double penalty)
{
    if (observations < 1)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "observations must be at least 1");
    if (!(penalty >= 0.0 && isfinite(penalty)))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "penalty must be finite, and not negative");
    return flag_ok(call);
}

/* For the scaled y, which shifts it by a constant, and a size within the rank. */
static double scaled_criterion(const FLAG_Stepwise_path *path, FLAG_Dim size, double observations,
                               double penalty)
{
    const double residual = fmax(path->residuals[size], path->noise);
    return observations * log(residual * residual / observations) + penalty * (double)size;
}

double FLAG_Stepwise_criterion(const FLAG_Stepwise_path *path, FLAG_Dim size, FLAG_Dim observations,
                               double penalty)
{
    flag_call call = flag_call_begin(__func__);
    if (!check_size(&call, path, size) || !flag_check_criterion(&call, observations, penalty))
        return NAN;
    return scaled_criterion(path, flag_min(size, path->rank), (double)observations, penalty) -
           2.0 * (double)observations * path->exponents[path->n] * log(2.0);
}

FLAG_Dim FLAG_Stepwise_stop_size(const FLAG_Stepwise_path *path, FLAG_Dim observations,
                                 double penalty)
{
    flag_call call = flag_call_begin(__func__);
    if (!check_path(&call, path) || !flag_check_criterion(&call, observations, penalty))
        return -1;
    const FLAG_Dim step = path->forward ? 1 : -1, end = path->forward ? path->rank : path->least;
    FLAG_Dim size = path->forward ? path->least : path->rank;
    for (FLAG_Dim next = size; next != end;) {
        next += step;
        if (path->splits_group[next])
            continue;
        if (!(scaled_criterion(path, next, (double)observations, penalty) <
              scaled_criterion(path, size, (double)observations, penalty)))
            break;
        size = next;
    }
    return size;
}
