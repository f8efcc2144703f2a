/* The generalized conjugate residual method, with low-precision factors as its preconditioner.
   Plain refinement adds each correction as it comes. This takes the combination of a cycle's
   corrections that leaves the least residual, and so converges where the factors miss a few
   directions.

   A solution x lies on top of its scaled residual diag(r) (b - A x), and a correction z on top of
   -diag(r) A z, so that one update serves both halves. A strip of right-hand sides shares each
   product and each solve, but every column has its own corrections and stops by itself. */
#include "gcr.h"

#include <math.h>

#include "common/columns.h"
#include "common/readback.h"
#include "core/element.h"
#include "core/heap.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "schedule/submit.h"

enum { STRIP_WIDTH = 32, CYCLE = 16 };

/* The error must halve with each step on average, but for this many. That also bounds the steps. */
enum { IDLE_STEPS = 4 };

/* |A| |x| / |b| is at most the condition, and for most b within a factor of n of it. */
static const double MOST_GROWTH = 0x1p32;

/* A column is PAUSED once its updated residual is small, until a true one confirms that. */
typedef enum phase { RUNNING, PAUSED, SOLVED, FAILED } phase;

typedef struct column {
    phase phase;
    int solves;
    double first, confirmed; /* its errors after the first solve, and at the last true residual */
    double backward_error;
    bool is_zero; /* its right-hand side */
} column;

typedef struct strip {
    flag_call *call;
    flag_low_precision *low;
    FLAG_Obj B, units;     /* the right-hand sides, times powers of two */
    FLAG_Obj state, fresh; /* solutions and corrections, each on top of its residual */
    FLAG_Obj history;      /* a cycle's corrections of each column; the lower halves orthonormal */
    FLAG_Obj single, coefficients, length, norms;
    column columns[STRIP_WIDTH];
} strip;

static FLAG_Obj upper(FLAG_Obj pairs)
{
    return flag_rows_at(pairs, 0, FLAG_Obj_length(pairs) / 2);
}

static FLAG_Obj lower(FLAG_Obj pairs)
{
    return flag_rows_at(pairs, FLAG_Obj_length(pairs) / 2, FLAG_Obj_length(pairs) / 2);
}

static bool any_is(const strip *s, phase wanted)
{
    for (FLAG_Dim j = 0; j < FLAG_Obj_width(s->B); j++)
        if (s->columns[j].phase == wanted)
            return true;
    return false;
}

/* ---- Judging. A column must solve the equilibrated system as well as the given one, whose norms
   may hide all but a few rows and columns. ---- */

/* The columns of `norms`: three for each of those systems. */
enum { OF_R, OF_X, OF_B, GIVEN = 0, SCALED = 3, NORMS = 6 };

static void measure(const strip *s, int which, FLAG_Obj V, flag_view weights)
{
    const FLAG_Obj norms = flag_column_of(s->norms, which);
    flag_submit(s->call, (flag_op){.kind = OP_COLUMN_MAXIMA,
                                   .a = flag_resolve(s->call, "workspace", V),
                                   .b = weights,
                                   .c = flag_resolve(s->call, "workspace", norms)});
}

static flag_view read_norms(const strip *s)
{
    const flag_view ones = {0};
    measure(s, GIVEN + OF_R, lower(s->state),
            flag_low_precision_weights(s->call, s->low, ROW_SIZES));
    measure(s, GIVEN + OF_X, upper(s->state), ones);
    measure(s, SCALED + OF_R, lower(s->state), ones);
    measure(s, SCALED + OF_X, upper(s->state),
            flag_low_precision_weights(s->call, s->low, COLUMN_SIZES));
    return flag_read_back(s->call, flag_resolve(s->call, "workspace", s->norms));
}

/* The infinity norms of a residual, of A times that of x, and of b. The product stays in range. */
typedef struct sizes {
    long double r, ax, b;
} sizes;

static sizes sizes_of(flag_view norms, FLAG_Dim j, int system, long double norm)
{
    return (sizes){creal(flag_load(norms, j, system + OF_R)),
                   creal(flag_load(norms, j, system + OF_X)) * norm,
                   creal(flag_load(norms, j, system + OF_B))};
}

static double backward_error(sizes of)
{
    if (!isfinite(of.r + of.ax + of.b))
        return INFINITY;
    return of.r == 0.0L ? 0.0 : (double)(of.r / (of.ax + of.b));
}

/* `noise` is the most error that the rounding of a residual explains. */
static phase after_step(column *c, double error, double noise)
{
    if (c->solves == 1)
        c->first = error;
    if (error <= DBL_EPSILON / 2)
        return PAUSED;
    if (error <= ldexp(c->first, 1 + IDLE_STEPS - c->solves))
        return RUNNING;
    return error <= noise ? PAUSED : FAILED;
}

static phase after_cycle(column *c, double error, double noise)
{
    const bool has_halved = error <= c->confirmed / 2;
    c->confirmed = error;
    if (error <= DBL_EPSILON)
        return SOLVED;
    if (has_halved)
        return RUNNING;
    return error <= noise ? SOLVED : FAILED;
}

/* Returns whether there is cause for another step. */
static bool judge(strip *s, bool is_true_residual)
{
    const double noise = (4.0 + sqrt((double)FLAG_Obj_length(s->B))) * DBL_EPSILON;
    const flag_view norms = read_norms(s);
    for (FLAG_Dim j = 0; j < norms.m; j++) {
        column *c = &s->columns[j];
        if (c->phase != RUNNING && !(c->phase == PAUSED && is_true_residual))
            continue;
        const sizes scaled = sizes_of(norms, j, SCALED, s->low->scaled_norm);
        const sizes given = sizes_of(norms, j, GIVEN, s->low->norm);
        c->is_zero = given.b == 0.0L;
        c->backward_error = backward_error(given);
        const double error = fmax(c->backward_error, backward_error(scaled));
        if (isinf(error) || scaled.ax > MOST_GROWTH * scaled.b)
            c->phase = FAILED;
        else
            c->phase = (is_true_residual ? after_cycle : after_step)(c, error, noise);
    }
    flag_heap_release(norms.data);
    return flag_ok(s->call) && any_is(s, RUNNING) && !any_is(s, FAILED);
}

/* ---- Iterating ---- */

/* The lower half := diag(r) (itself - A times the upper half). */
static void subtract_and_scale(const strip *s, FLAG_Obj pairs)
{
    flag_system_subtract(&s->low->M, upper(pairs), lower(pairs));
    flag_low_precision_scale_rows(s->low, ROW_SCALES, lower(pairs));
}

/* Takes from the pair v whatever the corrections in Z can take from its lower half. */
static void project(const strip *s, FLAG_Obj Z, FLAG_Obj v)
{
    const FLAG_Obj h = flag_rows_at(s->coefficients, 0, FLAG_Obj_width(Z));
    FLAG_Gemm(FLAG_CONJ_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, lower(Z), lower(v), FLAG_ZERO, h);
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, Z, h, FLAG_ONE, v);
}

/* Makes the fresh correction of column j its k-th. The earlier ones serve again, since no later one
   can remove what rounding has left of the residual in their directions. */
static void correct(const strip *s, FLAG_Dim j, int k)
{
    const FLAG_Obj Z = flag_columns_at(s->history, j * CYCLE, k + 1), z = flag_column_of(Z, k);
    FLAG_Copy(flag_column_of(s->fresh, j), z);
    project(s, flag_first_columns(Z, k), z);
    FLAG_Nrm2(lower(z), s->length);
    FLAG_Inv_scal(s->length, z);
    project(s, Z, flag_column_of(s->state, j));
}

static void step(strip *s, int k)
{
    flag_low_precision_solve(s->call, s->low, lower(s->state), s->single, upper(s->fresh));
    FLAG_Set(FLAG_ZERO, lower(s->fresh));
    subtract_and_scale(s, s->fresh);
    for (FLAG_Dim j = 0; j < FLAG_Obj_width(s->B); j++) {
        if (s->columns[j].phase == RUNNING) {
            correct(s, j, k);
            s->columns[j].solves++;
        }
    }
}

/* From x = 0, with scaled residuals of length about 1. They fall by little more than epsilon, and
   so stay in the range of single precision. */
static void start(strip *s, FLAG_Obj B)
{
    FLAG_Copy(B, s->B);
    FLAG_Set(FLAG_ZERO, upper(s->state));
    FLAG_Copy(s->B, lower(s->state));
    flag_low_precision_scale_rows(s->low, ROW_SCALES, lower(s->state));
    flag_equilibrate(s->call, lower(s->state), s->units);
    FLAG_Apply_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, s->units, s->B);
    measure(s, GIVEN + OF_B, s->B, (flag_view){0});
    measure(s, SCALED + OF_B, lower(s->state), (flag_view){0});
    for (FLAG_Dim j = 0; j < FLAG_Obj_width(B); j++)
        s->columns[j] = (column){.phase = RUNNING, .confirmed = INFINITY};
}

static bool iterate(strip *s)
{
    const FLAG_Dim directions = flag_min(CYCLE, FLAG_Obj_length(s->B));
    while (judge(s, true)) {
        int k = 0;
        do
            step(s, k++);
        while (judge(s, false) && k < directions);
        if (!flag_ok(s->call) || any_is(s, FAILED))
            return false;
        FLAG_Copy(s->B, lower(s->state));
        subtract_and_scale(s, s->state);
    }
    return flag_ok(s->call) && !any_is(s, FAILED);
}

/* Returns whether the solutions neither overflow nor underflow in the units of the caller. */
static bool finish(const strip *s, FLAG_Obj X, flag_effort *effort)
{
    FLAG_Copy(upper(s->state), X);
    FLAG_Apply_inv_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, s->units, X);
    measure(s, GIVEN + OF_X, X, (flag_view){0});
    const flag_view norms = flag_read_back(s->call, flag_resolve(s->call, "workspace", s->norms));
    bool are_in_range = flag_ok(s->call);
    for (FLAG_Dim j = 0; j < norms.m; j++) {
        const column *c = &s->columns[j];
        const double size = creal(flag_load(norms, j, GIVEN + OF_X));
        are_in_range &= c->is_zero || (isfinite(size) && size >= flag_least_safe_norm(FLAG_DOUBLE));
        effort->steps = (int)flag_max(effort->steps, c->solves - 1);
        effort->error = fmax(effort->error, c->backward_error);
    }
    flag_heap_release(norms.data);
    return are_in_range;
}

static bool solve_strip(flag_call *call, flag_low_precision *low, FLAG_Obj B, FLAG_Obj X,
                        flag_effort *effort)
{
    const FLAG_Dim n = FLAG_Obj_length(B), width = FLAG_Obj_width(B);
    strip s = {.call = call, .low = low};
    s.B = flag_workspace(call, call->type, n, width);
    s.units = flag_workspace(call, call->type, width, 1);
    s.state = flag_workspace(call, call->type, 2 * n, width);
    s.fresh = flag_workspace(call, call->type, 2 * n, width);
    s.history = flag_workspace(call, call->type, 2 * n, width * CYCLE);
    s.single = flag_workspace(call, FLAG_Obj_datatype(low->M.F), n, width + 1);
    s.coefficients = flag_workspace(call, call->type, CYCLE, 1);
    s.length = flag_workspace(call, FLAG_DOUBLE, 1, 1);
    s.norms = flag_workspace(call, FLAG_DOUBLE, width, NORMS);
    if (flag_ok(call))
        start(&s, B);
    const bool is_solved = flag_ok(call) && iterate(&s) && finish(&s, X, effort);

    FLAG_Obj made[] = {s.norms, s.length, s.coefficients, s.single, s.history,
                       s.fresh, s.state,  s.units,        s.B};
    for (size_t k = 0; k < sizeof made / sizeof *made; k++)
        flag_workspace_free(&made[k]);
    return is_solved;
}

bool flag_gcr(flag_call *call, flag_low_precision *low, FLAG_Obj B, FLAG_Obj X, flag_effort *effort)
{
    *effort = (flag_effort){0, 0.0};
    const FLAG_Dim count = FLAG_Obj_length(B) > 0 ? FLAG_Obj_width(B) : 0;
    for (FLAG_Dim j = 0; j < count; j += STRIP_WIDTH) {
        const FLAG_Dim b = flag_min(count - j, STRIP_WIDTH);
        if (!solve_strip(call, low, flag_columns_at(B, j, b), flag_columns_at(X, j, b), effort))
            return false;
    }
    return flag_ok(call);
}
