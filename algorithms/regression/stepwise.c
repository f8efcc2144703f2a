/* Stepwise regression. One QR reduces the scaled [X y] to a triangle T, which holds all that least
   squares needs of any columns. The methods only rank those. T is factored again in their order,
   so RSS and the coefficients are as accurate as by a QR of each model. */
#include "selection.h"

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

typedef struct search {
    flag_call *call;
    FLAG_Stepwise_path *path;
    FLAG_Obj T; /* column j is that of path->order[j], and the last is y's */
    double tolerance;
    bool is_usual; /* that tolerance */
    bool has_offsets;

    /* With an element for each column */
    FLAG_Obj pivots;
    int32_t *host_pivots;
    FLAG_Dim *chosen, *wanted, *place;
} search;

/* ---- The triangle ---- */

/* A := the R of its QR factorization. */
static void triangulate(flag_call *call, FLAG_Obj A)
{
    FLAG_Obj t = flag_workspace(call, FLAG_DOUBLE, FLAG_Obj_min_dim(A), 1);
    FLAG_QR(A, t);
    FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG,
                       FLAG_Obj_view(A, 0, 0, FLAG_Obj_min_dim(A), FLAG_Obj_width(A)));
    flag_workspace_free(&t);
}

static void download(flag_call *call, FLAG_Obj x, double *values)
{
    if (flag_catch_up(call))
        call->error = FLAG_get_from_Obj(&x, values);
}

/* Scales the columns of A, and adds to their exponents. Gives the least norm before. */
static double equilibrate(const search *s, FLAG_Obj A)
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
static void gather(const search *s, FLAG_Obj X, FLAG_Obj y, FLAG_Obj A)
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
static void reduce_again(const search *s, FLAG_Obj X, FLAG_Obj y, FLAG_Obj A, FLAG_Dim kept)
{
    flag_call *call = s->call;
    const FLAG_Dim rows = FLAG_Obj_length(s->T);
    const FLAG_Obj c = FLAG_Obj_view(s->T, 0, s->path->n, rows, 1);
    FLAG_Obj b = flag_workspace(call, FLAG_DOUBLE, kept, 1);
    FLAG_Lstsq(FLAG_Obj_view(s->T, 0, 0, rows, kept), c, b, s->tolerance, NULL, NULL);
    if (flag_catch_up(call)) {
        gather(s, X, y, A);
        add_fit(FLAG_MINUS_ONE, A, b);
        triangulate(call, A);
        const double of_short_sums = LEAST_NOISE * DBL_EPSILON * fmax(1.0, norm_of(call, b));
        s->path->noise = fmin(s->path->noise, s->path->noise * norm_of(call, c) + of_short_sums);
        add_fit(FLAG_ONE, s->T, b);
    }
    flag_workspace_free(&b);
}

/* T := the top of A, after A := [X y] is scaled and factored. */
static void reduce(search *s, FLAG_Obj X, FLAG_Obj y, FLAG_Obj A, FLAG_Dim kept)
{
    flag_call *call = s->call;
    const FLAG_Dim n = s->path->n, rows = flag_min(FLAG_Obj_length(X), n + 1);
    gather(s, X, y, A);
    triangulate(call, A);
    s->T = FLAG_Obj_view(A, 0, 0, rows, n + 1);
    s->has_offsets = kept > 0 && flag_has_offsets(call, X, s->T);
    if (s->has_offsets) {
        gather(s, X, y, A);
        triangulate(call, A);
    }
    if (kept > 0 && kept < rows &&
        norm_of(call, FLAG_Obj_view(s->T, kept, n, rows - kept, 1)) < LEAST_UNEXPLAINED)
        reduce_again(s, X, y, A, kept);
}

/* The choice among `count` columns of T from `first`, in a model that has those before them. */
static flag_selection selection_of(const search *s, FLAG_Dim first, FLAG_Dim count)
{
    const FLAG_Dim rows = flag_min(count, FLAG_Obj_length(s->T) - first);
    return (flag_selection){.call = s->call,
                            .R = FLAG_Obj_view(s->T, first, first, rows, count),
                            .c = FLAG_Obj_view(s->T, first, s->path->n, rows, 1),
                            .tolerance = s->tolerance,
                            .noise = s->path->noise,
                            .chosen = s->chosen};
}

/* Brings the columns of X in `wanted` to places first .. end - 1, which they have among them. */
static void rearrange(const search *s, FLAG_Dim first, FLAG_Dim end)
{
    const FLAG_Dim m = FLAG_Obj_length(s->T), n = s->path->n;
    FLAG_Dim *order = s->path->order;
    while (first < end && order[first] == s->wanted[first])
        first++;
    if (first == end)
        return;

    for (FLAG_Dim j = first; j < end; j++)
        s->place[order[j]] = j;
    for (FLAG_Dim j = first; j < end; j++) {
        const FLAG_Dim from = s->place[s->wanted[j]];
        s->host_pivots[j - first] = (int32_t)(from - j);
        s->place[order[j]] = from;
        order[from] = order[j];
        order[j] = s->wanted[j];
    }
    const FLAG_Obj p = FLAG_Obj_view(s->pivots, 0, 0, end - first, 1);
    FLAG_Obj_set_from_buffer(s->host_pivots, &p);
    FLAG_Apply_pivots(FLAG_RIGHT, FLAG_TRANSPOSE, p, FLAG_Obj_view(s->T, 0, first, m, end - first));
    triangulate(s->call, FLAG_Obj_view(s->T, first, first, m - first, n + 1 - first));
}

/* Of the columns at first .. end - 1, `count` chosen ones go to the front in their order, or to the
   back in reverse. The others keep their order. */
static void move_chosen(const search *s, FLAG_Dim first, FLAG_Dim end, FLAG_Dim count,
                        bool to_front)
{
    const FLAG_Dim *order = s->path->order;
    FLAG_Dim *is_chosen = s->place, next = to_front ? first + count : first;
    memset(is_chosen, 0, (size_t)(end - first) * sizeof *is_chosen);
    for (FLAG_Dim k = 0; k < count; k++) {
        s->wanted[to_front ? first + k : end - 1 - k] = order[first + s->chosen[k]];
        is_chosen[s->chosen[k]] = true;
    }
    for (FLAG_Dim j = first; j < end; j++)
        if (!is_chosen[j - first])
            s->wanted[next++] = order[j];
    rearrange(s, first, end);
}

/* ---- Ranking ---- */

/* Column j of inv(R) is (-coefficients, 1) over the residual of the regression of column j on the
   earlier ones, so this is the test of the forward steps for all columns at once. */
static bool has_full_rank(const search *s)
{
    const FLAG_Dim n = s->path->n;
    if (FLAG_Obj_length(s->T) < n)
        return false;
    FLAG_Obj W = flag_workspace(s->call, FLAG_DOUBLE, n, n);
    flag_invert_transposed(FLAG_Obj_view(s->T, 0, 0, n, n), W);
    const double longest = flag_extreme_norms(s->call, FLAG_Obj_transposed(W)).most;
    flag_workspace_free(&W);
    return longest * s->tolerance < 1.0;
}

/* Gives the rank. */
static FLAG_Dim go_forward(const search *s, FLAG_Dim leading)
{
    const flag_selection all = selection_of(s, 0, s->path->n);
    const FLAG_Dim rank = flag_select_forward(&all, leading);
    move_chosen(s, 0, s->path->n, rank, true);
    return rank;
}

/* Invariant: the columns from `size` on have their final places. */
static void go_backward(const search *s, flag_elimination *eliminate)
{
    const FLAG_Dim least = s->path->least;
    for (FLAG_Dim size = s->path->rank; size > least + 1 && flag_catch_up(s->call);) {
        const flag_selection candidates = selection_of(s, least, size - least);
        const FLAG_Dim leaving = eliminate(&candidates);
        if (leaving == 0)
            flag_call_fail(s->call, FLAG_ERROR_NO_CONVERGENCE,
                           "rounding has made X singular; raise the tolerance");
        move_chosen(s, least, size, leaving, false);
        size -= leaving;
    }
}

static void rank_columns(const search *s, FLAG_Stepwise_method method, FLAG_Dim kept)
{
    FLAG_Stepwise_path *path = s->path;
    for (FLAG_Dim j = 0; j < path->n; j++)
        path->order[j] = j;
    if (method == FLAG_STEPWISE_FORWARD)
        path->rank = go_forward(s, kept);
    else
        path->rank = has_full_rank(s) ? path->n : go_forward(s, path->n);
    while (path->least < path->rank && path->order[path->least] < kept)
        path->least++;
    if (method != FLAG_STEPWISE_FORWARD)
        go_backward(s, method == FLAG_STEPWISE_BATCHED ? flag_eliminate_by_batch
                                                       : flag_eliminate_by_update);
}

/* The residual of a model is the rest of y's column, below the model's rows. */
static void keep_models(const search *s)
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

static void find_path(search *s, FLAG_Stepwise_method method, FLAG_Obj X, FLAG_Obj y, FLAG_Dim kept)
{
    flag_call *call = s->call;
    FLAG_Stepwise_path *path = s->path;
    const FLAG_Dim n = path->n;
    path->order = flag_host_array(call, n + 1, sizeof *path->order);
    path->exponents = flag_host_array(call, n + 1, sizeof *path->exponents);
    path->offsets = flag_host_array(call, n + 1, sizeof *path->offsets);
    path->residuals = flag_host_array(call, n + 1, sizeof *path->residuals);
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

FLAG_Error FLAG_Stepwise(FLAG_Stepwise_method method, FLAG_Obj X, FLAG_Obj y, FLAG_Dim kept,
                         double tolerance, FLAG_Stepwise_path **path)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    flag_check_pointer(&call, "path", path);
    FLAG_CHECK_CONSTANT(&call, method, FLAG_STEPWISE_BACKWARD, FLAG_STEPWISE_FORWARD);
    const flag_view x = check_problem(&call, X, y, kept, tolerance);

    const double size = (double)flag_max(x.m, x.n);
    search s = {.call = &call, .path = flag_host_array(&call, 1, sizeof *s.path)};
    s.is_usual = tolerance < 0.0;
    s.tolerance = s.is_usual ? DBL_EPSILON * fmax(USUAL_TOLERANCE, size)
                             : fmax(tolerance, LEAST_TOLERANCE * DBL_EPSILON);
    if (s.path != NULL) {
        s.path->forward = method == FLAG_STEPWISE_FORWARD;
        s.path->n = x.n;
        s.path->noise = DBL_EPSILON * fmax(LEAST_NOISE, NOISE_PER_ROOT * sqrt(size));
        find_path(&s, method, X, y, kept);
    }
    if (!flag_catch_up(&call))
        FLAG_Stepwise_free(s.path);
    if (path != NULL)
        *path = flag_ok(&call) ? s.path : NULL;
    return flag_scope_close(&scope);
}
