/* Iterative refinement in working precision. A strip of right-hand sides shares each product and
   each solve, but every column stops by itself. */
#include <math.h>

#include "element.h"
#include "hazard.h"
#include "heap.h"
#include "norm.h"
#include "readback.h"
#include "slice.h"
#include "system.h"

enum { MOST_STEPS = 5, STRIP_WIDTH = 128 };

typedef struct progress {
    int steps;
    double error;
} progress;

/* Some columns of B and X, with workspace for candidates Y, their residuals R, and norms. */
typedef struct strip {
    double norm; /* the infinity norm of the system's matrix */
    FLAG_Obj B, X, Y, R, norms;
    progress columns[STRIP_WIDTH];
    bool finished[STRIP_WIDTH];
} strip;

/* The rows of `norms`. */
enum { OF_R, OF_Y, OF_B, NORMS };

/* R := B - A Y. Returns the norms of the unfinished columns, as flag_read_back does. */
static flag_view measure(flag_call *call, const flag_system *M, const strip *s)
{
    FLAG_Copy(s->B, s->R);
    flag_system_subtract(M, s->Y, s->R);

    const FLAG_Obj measured[NORMS] = {[OF_R] = s->R, [OF_Y] = s->Y, [OF_B] = s->B};
    for (FLAG_Dim j = 0; j < FLAG_Obj_width(s->B); j++)
        for (int k = 0; k < NORMS && !s->finished[j]; k++)
            FLAG_Max_abs_value(flag_column_of(measured[k], j), FLAG_Obj_view(s->norms, k, j, 1, 1));
    return flag_read_back(call, flag_resolve(call, "workspace", s->norms));
}

static double backward_error(const strip *s, flag_view norms, FLAG_Dim j)
{
    const double r = creal(flag_load(norms, OF_R, j));
    const long double y = creal(flag_load(norms, OF_Y, j)); /* so that the product is in range */
    const long double size = s->norm * y + creal(flag_load(norms, OF_B, j));
    if (r == 0.0)
        return 0.0;
    return isfinite(size) ? (double)(r / size) : NAN;
}

/* Takes each candidate of this step that is better than its column of X. Returns whether any column
   is worth another step. */
static bool judge(flag_call *call, const flag_system *M, strip *s, int step)
{
    const flag_view norms = measure(call, M, s);
    bool goes_on = false;
    for (FLAG_Dim j = 0; j < norms.n; j++) {
        if (s->finished[j])
            continue;
        const double error = backward_error(s, norms, j);
        const double before = step == 0 ? INFINITY : s->columns[j].error;
        if (step == 0 || error < before)
            s->columns[j] = (progress){step, error};
        if (step > 0 && error < before)
            FLAG_Copy(flag_column_of(s->Y, j), flag_column_of(s->X, j));
        s->finished[j] = !(error > flag_epsilon(call->type) / 2 && error <= before / 2);
        goes_on = goes_on || !s->finished[j];
    }
    flag_heap_release(norms.data);
    return goes_on && step < MOST_STEPS;
}

static void refine_strip(flag_call *call, const flag_system *M, strip *s, progress *worst)
{
    FLAG_Copy(s->X, s->Y);
    for (int step = 0; judge(call, M, s, step); step++) {
        flag_system_solve(M, false, s->R, s->R);
        FLAG_Axpy(FLAG_ONE, s->R, s->Y);
    }
    for (FLAG_Dim j = 0; j < FLAG_Obj_width(s->B); j++) {
        const progress made = s->columns[j];
        if (made.steps > worst->steps)
            worst->steps = made.steps;
        if (made.error > worst->error || isnan(made.error))
            worst->error = made.error;
    }
}

void flag_system_refine(flag_call *call, const flag_system *M, FLAG_Obj B, FLAG_Obj X, int *steps,
                        double *error)
{
    const FLAG_Dim n = FLAG_Obj_length(B), count = FLAG_Obj_width(B);
    const FLAG_Dim width = flag_min(count, STRIP_WIDTH);
    const double norm = M->means == BY_CHOL
                            ? flag_hermitian_norm(call, M->uplo, M->A)
                            : flag_general_norm(call, M->trans, FLAG_Obj_transposed(M->A));
    FLAG_Obj W = flag_workspace(call, call->type, n, 2 * width);
    FLAG_Obj norms = flag_workspace(call, flag_type_real(call->type), NORMS, width);
    progress worst = {0, 0.0};
    for (FLAG_Dim j = 0; flag_catch_up(call) && j < count; j += width) {
        const FLAG_Dim b = flag_min(count - j, width);
        strip s = {.norm = norm,
                   .B = FLAG_Obj_view(B, 0, j, n, b),
                   .X = FLAG_Obj_view(X, 0, j, n, b),
                   .Y = FLAG_Obj_view(W, 0, 0, n, b),
                   .R = FLAG_Obj_view(W, 0, b, n, b),
                   .norms = FLAG_Obj_view(norms, 0, 0, NORMS, b)};
        refine_strip(call, M, &s, &worst);
    }
    if (flag_ok(call) && steps != NULL)
        *steps = worst.steps;
    if (flag_ok(call) && error != NULL)
        *error = worst.error;
    flag_workspace_free(&norms);
    flag_workspace_free(&W);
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
    const flag_view f = check_operands(&call, &M, B, X);
    flag_pivots_of(&call, p, f);
    if (flag_ok(&call)) {
        FLAG_Check_pivots(FLAG_Obj_view(F, 0, 0, f.m, f.n));
        flag_system_refine(&call, &M, B, X, steps, error);
    }
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Chol_refine(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj F, FLAG_Obj B, FLAG_Obj X,
                            int *steps, double *error)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    const flag_system M = {.means = BY_CHOL, .uplo = uplo, .A = A, .F = F};
    flag_triangle(&call, uplo);
    check_operands(&call, &M, B, X);
    if (flag_ok(&call))
        flag_system_refine(&call, &M, B, X, steps, error);
    return flag_scope_close(&scope);
}
