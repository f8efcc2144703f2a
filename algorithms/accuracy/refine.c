/* A strip of right-hand sides shares each product and each solve, but every column stops by
   itself. */
#include "refine.h"

#include <math.h>

#include "common/finite.h"
#include "common/norm.h"
#include "common/readback.h"
#include "common/slice.h"
#include "core/constant.h"
#include "core/element.h"
#include "core/heap.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "schedule/submit.h"

enum { MOST_STEPS = 5, STRIP_WIDTH = 128 };

/* Some columns of B and X, with workspace for candidates Y, their residuals R, and norms. */
typedef struct strip {
    double norm; /* the infinity norm of the system's matrix */
    double tolerance;
    FLAG_Obj B, X, Y, R, norms;
    flag_accuracy columns[STRIP_WIDTH];
    bool finished[STRIP_WIDTH];
} strip;

/* The columns of `norms`. */
enum { OF_R, OF_Y, OF_B, NORMS };

/* R := B - A Y. Returns the norms, as flag_read_back does. */
static flag_view measure(flag_call *call, const flag_system *M, const strip *s)
{
    FLAG_Copy(s->B, s->R);
    flag_system_subtract(M, s->Y, s->R);

    const FLAG_Obj measured[NORMS] = {[OF_R] = s->R, [OF_Y] = s->Y, [OF_B] = s->B};
    const flag_view norms = flag_resolve(call, "workspace", s->norms);
    for (int k = 0; k < NORMS; k++)
        flag_submit(call, (flag_op){.kind = OP_COLUMN_MAXIMA,
                                    .a = flag_resolve(call, "workspace", measured[k]),
                                    .c = flag_block(norms, 0, k, norms.m, 1)});
    return flag_read_back(call, norms);
}

/* As if y and b were larger by `least`. In long double, so that the product is in range. */
static double backward_error(const strip *s, flag_view norms, FLAG_Dim j, long double least)
{
    const double r = creal(flag_load(norms, j, OF_R));
    const long double y = creal(flag_load(norms, j, OF_Y)) + least;
    const long double size = s->norm * y + creal(flag_load(norms, j, OF_B)) + least;
    if (r == 0.0)
        return 0.0;
    return isfinite(size + r) ? (double)(r / size) : NAN;
}

/* Takes each candidate of this step that is better than its column of X. Returns whether any column
   is worth another step. */
static bool judge(flag_call *call, const flag_system *M, strip *s, int step)
{
    const double epsilon = flag_epsilon(call->type);
    const double least_normal = flag_least_safe_norm(call->type) * epsilon;
    const double goal = step == 0 ? fmax(s->tolerance, epsilon / 2) : epsilon / 2;
    const flag_view norms = measure(call, M, s);
    bool goes_on = false;
    for (FLAG_Dim j = 0; j < norms.m; j++) {
        if (s->finished[j])
            continue;
        const double error = backward_error(s, norms, j, 0.0);
        const double before = step == 0 ? INFINITY : s->columns[j].error;
        if (step == 0 || error < before)
            s->columns[j] = (flag_accuracy){step, error, backward_error(s, norms, j, least_normal)};
        if (step > 0 && error < before)
            FLAG_Copy(flag_column_of(s->Y, j), flag_column_of(s->X, j));
        s->finished[j] = !(error > goal && error <= before / 2);
        goes_on = goes_on || !s->finished[j];
    }
    flag_heap_release(norms.data);
    return goes_on && step < MOST_STEPS;
}

static double worse(double error, double other)
{
    return isnan(error) || error > other ? error : other;
}

static void refine_strip(flag_call *call, const flag_system *M, strip *s, flag_accuracy *worst)
{
    FLAG_Copy(s->X, s->Y);
    for (int step = 0; judge(call, M, s, step); step++) {
        flag_system_solve(call, M, false, s->R, s->R);
        FLAG_Axpy(FLAG_ONE, s->R, s->Y);
    }
    for (FLAG_Dim j = 0; j < FLAG_Obj_width(s->B); j++) {
        const flag_accuracy made = s->columns[j];
        *worst =
            (flag_accuracy){(int)flag_max(made.steps, worst->steps),
                            worse(made.error, worst->error), worse(made.excess, worst->excess)};
    }
}

flag_accuracy flag_refine(flag_call *call, const flag_system *M, FLAG_Obj B, FLAG_Obj X,
                          double tolerance)
{
    const FLAG_Dim n = FLAG_Obj_length(B), count = n > 0 ? FLAG_Obj_width(B) : 0;
    const FLAG_Dim width = flag_min(count, STRIP_WIDTH);
    const double norm = M->means == BY_CHOL
                            ? flag_hermitian_norm(call, M->uplo, M->A)
                            : flag_general_norm(call, M->trans, FLAG_Obj_transposed(M->A));
    FLAG_Obj W = flag_workspace(call, call->type, n, 2 * width);
    FLAG_Obj norms = flag_workspace(call, FLAG_DOUBLE, width, NORMS);
    flag_accuracy worst = {0, 0.0, 0.0};
    for (FLAG_Dim j = 0; flag_catch_up(call) && j < count; j += width) {
        const FLAG_Dim b = flag_min(count - j, width);
        strip s = {.norm = norm,
                   .tolerance = tolerance,
                   .B = flag_columns_at(B, j, b),
                   .X = flag_columns_at(X, j, b),
                   .Y = flag_first_columns(W, b),
                   .R = flag_columns_at(W, b, b),
                   .norms = flag_rows_at(norms, 0, b)};
        refine_strip(call, M, &s, &worst);
    }
    flag_workspace_free(&norms);
    flag_workspace_free(&W);
    return worst;
}

/* ---- The calls ---- */

/* `region` of F holds the factors. */
static void refine_or_fail(flag_call *call, const flag_system *M, flag_region region, FLAG_Obj B,
                           FLAG_Obj X, int *steps, double *error)
{
    flag_check_factor(call, M->F);
    flag_check_elements(call, M->F, region);
    if (!flag_catch_up(call))
        return;
    const flag_accuracy reached = flag_refine(call, M, B, X, 0.0);
    if (flag_ok(call) && steps != NULL)
        *steps = reached.steps;
    if (flag_ok(call) && error != NULL)
        *error = reached.error;
    if (isnan(reached.error))
        flag_call_fail(call, FLAG_ERROR_SINGULAR, "A, B or X is not finite, or a norm overflows");
}

/* Gives F. */
static flag_view check_operands(flag_call *call, const flag_system *M, FLAG_Obj B, FLAG_Obj X)
{
    const flag_view a = flag_check_system(call, M->A, B, X);
    const flag_view f = flag_matrix(call, "F", M->F);
    flag_check_shapes(call, f.m == a.m && f.n == a.n, "F must have the shape of A");
    const flag_view x = flag_resolve(call, "X", X);
    flag_check_apart(call, "X", x, "F", f);
    flag_check_apart(call, "X", x, "B", flag_resolve(call, "B", B));
    return f;
}

FLAG_Error FLAG_LU_piv_refine(FLAG_Trans trans, FLAG_Obj A, FLAG_Obj F, FLAG_Obj p, FLAG_Obj B,
                              FLAG_Obj X, int *steps, double *error)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    const flag_system M = {.means = BY_LU, .trans = trans, .A = A, .F = F, .p = p};
    FLAG_CHECK_CONSTANT(&call, trans, FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
    flag_pivots_of(&call, p, check_operands(&call, &M, B, X));
    refine_or_fail(&call, &M, REGION_ALL, B, X, steps, error);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Chol_refine(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj F, FLAG_Obj B, FLAG_Obj X,
                            int *steps, double *error)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    const flag_system M = {.means = BY_CHOL, .uplo = uplo, .A = A, .F = F};
    const flag_region region = flag_triangle(&call, uplo);
    check_operands(&call, &M, B, X);
    refine_or_fail(&call, &M, region, B, X, steps, error);
    return flag_scope_close(&scope);
}
