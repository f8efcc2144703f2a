/* Stepwise regression. One QR reduces the scaled [X y] to a triangle T, which holds all that least
   squares needs of any columns. The methods only rank those. T is factored again in their order,
   so RSS and the coefficients are as accurate as by a QR of each model. */
#include "selection.h"

#include <flag.h>
#include <math.h>
#include <string.h>

#include "common/columns.h"
#include "common/readback.h"
#include "core/constant.h"
#include "core/heap.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "schedule/move.h"

/* In epsilons */
enum { LEAST_TOLERANCE = 16, NOISE_PER_ROOT = 16, LEAST_NOISE = 64 };

/* The share of y, beyond the kept columns, for which one QR is enough. */
static const double LEAST_UNEXPLAINED = 0x1p-10;

/* ---- The triangle ---- */

static void download(flag_call *call, FLAG_Obj x, double *values)
{
    if (flag_catch_up(call))
        call->error = FLAG_get_from_Obj(&x, values);
}

/* Scales the columns of A, and adds to their exponents. Gives the least norm before. */
static double equilibrate(const flag_search *s, FLAG_Obj A)
{
    flag_call *call = s->call;
    FLAG_Obj d = flag_workspace(call, FLAG_DOUBLE, FLAG_Obj_width(A), 1);
    const flag_extremes norms = flag_equilibrate(call, A, d);
    if (isnan(norms.most))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "X or y holds a NaN or an infinity, or numbers whose norm overflows");
    const flag_view scales = flag_read_back(call, flag_resolve(call, "workspace", d));
    for (FLAG_Dim j = 0; j < scales.m; j++)
        s->path->exponents[j] += ilogb(((const double *)scales.data)[j]);
    flag_heap_release(scales.data);
    flag_workspace_free(&d);
    return norms.least;
}

/* A := [X y], scaled and without offsets. A subnormal column takes two scalings. */
static void gather(const flag_search *s, FLAG_Obj X, FLAG_Obj y, FLAG_Obj A)
{
    const FLAG_Dim m = FLAG_Obj_length(X), n = FLAG_Obj_width(X);
    FLAG_Copy(X, FLAG_Obj_view(A, 0, 0, m, n));
    FLAG_Copy(y, FLAG_Obj_view(A, 0, n, m, 1));
    memset(s->path->exponents, 0, (size_t)(n + 1) * sizeof *s->path->exponents);
    if (equilibrate(s, A) < DBL_MIN)
        equilibrate(s, A);
    if (s->has_offsets)
        flag_remove_offsets(s->call, FLAG_Obj_view(A, 0, 0, m, n), s->is_usual ? s->tolerance : 0.0,
                            s->path->exponents, s->path->offsets);
}

static double norm_of(flag_call *call, FLAG_Obj x)
{
    return flag_extreme_norms(call, x).most;
}

/* The column of y := itself plus alpha times the first columns of A times b. */
static void add_fit(FLAG_Obj alpha, FLAG_Obj A, FLAG_Obj b)
{
    const FLAG_Dim m = FLAG_Obj_length(A);
    FLAG_Gemv(FLAG_NO_TRANSPOSE, alpha, FLAG_Obj_view(A, 0, 0, m, FLAG_Obj_length(b)), b, FLAG_ONE,
              FLAG_Obj_view(A, 0, FLAG_Obj_width(A) - 1, m, 1));
}

/* If the kept columns explain nearly all of y, as with a large mean, the errors of long sums swamp
   the rest. So their fit is taken off y, which needs only short sums, and put back into T. */
static void reduce_again(const flag_search *s, FLAG_Obj X, FLAG_Obj y, FLAG_Obj A, FLAG_Dim kept)
{
    flag_call *call = s->call;
    const FLAG_Dim rows = FLAG_Obj_length(s->T);
    const FLAG_Obj c = FLAG_Obj_view(s->T, 0, s->path->n, rows, 1);
    FLAG_Obj b = flag_workspace(call, FLAG_DOUBLE, kept, 1);
    FLAG_Lstsq(FLAG_Obj_view(s->T, 0, 0, rows, kept), c, b, s->tolerance, NULL, NULL);
    if (flag_catch_up(call)) {
        gather(s, X, y, A);
        add_fit(FLAG_MINUS_ONE, A, b);
        flag_triangulate(call, A);
        const double of_short_sums = LEAST_NOISE * DBL_EPSILON * fmax(1.0, norm_of(call, b));
        s->path->noise = fmin(s->path->noise, s->path->noise * norm_of(call, c) + of_short_sums);
        add_fit(FLAG_ONE, s->T, b);
    }
    flag_workspace_free(&b);
}

/* T := the top of A, after A := [X y] is scaled and factored. */
static void reduce(flag_search *s, FLAG_Obj X, FLAG_Obj y, FLAG_Obj A, FLAG_Dim kept)
{
    flag_call *call = s->call;
    const FLAG_Dim n = s->path->n, rows = flag_min(FLAG_Obj_length(X), n + 1);
    gather(s, X, y, A);
    flag_triangulate(call, A);
    s->T = FLAG_Obj_view(A, 0, 0, rows, n + 1);
    s->has_offsets = kept > 0 && flag_has_offsets(call, X, s->T);
    if (s->has_offsets) {
        gather(s, X, y, A);
        flag_triangulate(call, A);
    }
    if (kept > 0 && kept < rows &&
        norm_of(call, FLAG_Obj_view(s->T, kept, n, rows - kept, 1)) < LEAST_UNEXPLAINED)
        reduce_again(s, X, y, A, kept);
}

/* ---- Ranking ---- */

/* Invariant: the columns from `size` on have their final places. */
static void go_backward(const flag_search *s, flag_elimination *eliminate)
{
    const FLAG_Dim least = s->path->least;
    for (FLAG_Dim size = s->path->rank; size > least + 1 && flag_catch_up(s->call);) {
        const flag_selection candidates = flag_selection_of(s, least, size - least);
        const FLAG_Dim leaving = eliminate(&candidates);
        if (leaving == 0)
            flag_call_fail(s->call, FLAG_ERROR_NO_CONVERGENCE,
                           "rounding has made X singular; raise the tolerance");
        flag_move_chosen(s, least, size, leaving, false);
        size -= leaving;
    }
}

static void rank_columns(const flag_search *s, FLAG_Stepwise_method method, FLAG_Dim kept)
{
    FLAG_Stepwise_path *path = s->path;
    for (FLAG_Dim j = 0; j < path->n; j++)
        path->order[j] = j;
    if (s->groups != NULL)
        flag_rank_groups(s, method, kept);
    else if (method == FLAG_STEPWISE_FORWARD)
        path->rank = flag_go_forward(s, path->n, kept);
    else
        path->rank = flag_bring_basis_forward(s, path->n);
    while (path->least < path->rank && path->order[path->least] < kept)
        path->least++;
    if (s->groups == NULL && method != FLAG_STEPWISE_FORWARD)
        go_backward(s, method == FLAG_STEPWISE_BATCHED ? flag_eliminate_by_batch
                                                       : flag_eliminate_by_update);
}

/* The residual of a model is the rest of y's column, below the model's rows. */
static void keep_models(const flag_search *s)
{
    FLAG_Stepwise_path *path = s->path;
    const FLAG_Dim m = FLAG_Obj_length(s->T), n = path->n, r = path->rank;
    FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, FLAG_Obj_view(s->T, 0, 0, r, r), &path->R);
    FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, FLAG_Obj_view(s->T, 0, n, r, 1), &path->c);
    download(s->call, FLAG_Obj_view(s->T, 0, n, m, 1), path->residuals);
    for (FLAG_Dim size = n; size >= 0; size--)
        path->residuals[size] =
            hypot(path->residuals[size], size < n ? path->residuals[size + 1] : 0);
}

/* ---- The call ---- */

static void find_path(flag_search *s, FLAG_Stepwise_method method, FLAG_Obj X, FLAG_Obj y,
                      FLAG_Dim kept)
{
    flag_call *call = s->call;
    FLAG_Stepwise_path *path = s->path;
    const FLAG_Dim n = path->n;
    path->order = flag_host_array(call, n + 1, sizeof *path->order);
    path->exponents = flag_host_array(call, n + 1, sizeof *path->exponents);
    path->offsets = flag_host_array(call, n + 1, sizeof *path->offsets);
    path->residuals = flag_host_array(call, n + 1, sizeof *path->residuals);
    path->splits_group = flag_host_array(call, n + 1, sizeof *path->splits_group);
    s->host_pivots = flag_host_array(call, n + 1, sizeof *s->host_pivots);
    s->chosen = flag_host_array(call, n + 1, sizeof *s->chosen);
    s->wanted = flag_host_array(call, n + 1, sizeof *s->wanted);
    s->place = flag_host_array(call, n + 1, sizeof *s->place);
    s->pivots = flag_workspace(call, FLAG_INT, n, 1);
    FLAG_Obj A = flag_workspace(call, FLAG_DOUBLE, FLAG_Obj_length(X), n + 1);

    if (flag_ok(call))
        reduce(s, X, y, A, kept);
    if (flag_catch_up(call))
        rank_columns(s, method, kept);
    if (flag_catch_up(call))
        keep_models(s);

    flag_workspace_free(&A);
    flag_workspace_free(&s->pivots);
    flag_heap_release(s->place);
    flag_heap_release(s->wanted);
    flag_heap_release(s->chosen);
    flag_heap_release(s->host_pivots);
}

static flag_view check_problem(flag_call *call, FLAG_Obj X, FLAG_Obj y, FLAG_Dim kept,
                               double tolerance)
{
    const flag_view x = flag_matrix(call, "X", X);
    flag_check_doubles(call, "X", x);
    const flag_view response = flag_vector(call, "y", y);
    flag_check_shapes(call, response.m == x.m, "y needs an element for each row of X");
    flag_check_shapes(call, x.n < INT32_MAX, "the columns of X must be countable in a FLAG_INT");
    if (kept < 0 || kept > x.n)
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "kept is %lld, but X has %lld columns",
                       (long long)kept, (long long)x.n);
    if (isnan(tolerance))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "tolerance is NaN");
    return x;
}

static bool joins_columns(const FLAG_Dim *labels, FLAG_Dim kept, FLAG_Dim n)
{
    for (FLAG_Dim j = kept + 1; j < n; j++)
        if (labels[j] == labels[j - 1])
            return true;
    return false;
}

static void stepwise(flag_call *call, FLAG_Stepwise_method method, FLAG_Obj X, FLAG_Obj y,
                     FLAG_Dim kept, double tolerance, const flag_groups *groups,
                     FLAG_Stepwise_path **path)
{
    flag_check_pointer(call, "path", path);
    FLAG_CHECK_CONSTANT(call, method, FLAG_STEPWISE_BACKWARD, FLAG_STEPWISE_FORWARD);
    const flag_view x = check_problem(call, X, y, kept, tolerance);

    const double size = (double)flag_max(x.m, x.n);
    flag_search s = {.call = call, .path = flag_host_array(call, 1, sizeof *s.path)};
    s.is_usual = tolerance < 0.0;
    s.tolerance = s.is_usual ? DBL_EPSILON * fmax(USUAL_TOLERANCE, size)
                             : fmax(tolerance, LEAST_TOLERANCE * DBL_EPSILON);
    if (s.path != NULL) {
        s.groups = groups != NULL && joins_columns(groups->labels, kept, x.n) ? groups : NULL;
        s.path->forward = method == FLAG_STEPWISE_FORWARD;
        s.path->n = x.n;
        s.path->noise = DBL_EPSILON * fmax(LEAST_NOISE, NOISE_PER_ROOT * sqrt(size));
        find_path(&s, method, X, y, kept);
    }
    if (!flag_catch_up(call))
        FLAG_Stepwise_free(s.path);
    if (path != NULL)
        *path = flag_ok(call) ? s.path : NULL;
}

FLAG_Error FLAG_Stepwise(FLAG_Stepwise_method method, FLAG_Obj X, FLAG_Obj y, FLAG_Dim kept,
                         double tolerance, FLAG_Stepwise_path **path)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    stepwise(&call, method, X, y, kept, tolerance, NULL, path);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Stepwise_groups(FLAG_Stepwise_method method, FLAG_Obj X, FLAG_Obj y, FLAG_Dim kept,
                                double tolerance, const FLAG_Dim *labels, FLAG_Dim observations,
                                double penalty, FLAG_Stepwise_path **path)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    flag_check_pointer(&call, "labels", labels);
    flag_check_criterion(&call, observations, penalty);
    const flag_groups groups = {labels, observations, penalty};
    stepwise(&call, method, X, y, kept, tolerance, labels != NULL ? &groups : NULL, path);
    return flag_scope_close(&scope);
}
