#include "attempt.h"

#include <math.h>

#include "accuracy/estimate.h"
#include "accuracy/step.h"
#include "common/norm.h"
#include "common/readback.h"
#include "common/slice.h"
#include "core/operand.h"
#include "growth.h"
#include "object/watched.h"
#include "object/workspace.h"
#include "schedule/submit.h"

_Static_assert((int)FIGURES <= (int)MOST_FIGURES, "a screen must hold the figures");

static FLAG_Obj figure(const flag_attempt *s, int row)
{
    return flag_rows_at(s->figures, row, 1);
}

static FLAG_Obj figure_of_a(const flag_attempt *s, int row)
{
    return FLAG_Obj_members(figure(s, row), 0, FLAG_Obj_member_count(s->M.F));
}

static bool needs_symmetry(const flag_request *request)
{
    return request->method == FLAG_METHOD_CHOL || request->method == FLAG_METHOD_LDL;
}

static void measure_skew(flag_attempt *s)
{
    flag_call *call = s->call;
    call->members = FLAG_Obj_member_count(s->M.F);
    if (flag_is_open(s->request->method)) {
        flag_find_any_skew(call, s->M.A, figure_of_a(s, SKEW));
    } else if (needs_symmetry(s->request)) {
        flag_find_skew_norm(call, s->M.conj, s->M.A, figure_of_a(s, SKEW));
        FLAG_Inv_scal(figure_of_a(s, NORM), figure_of_a(s, SKEW));
    }
    call->members = FLAG_Obj_member_count(s->Y);
}

static void measure(flag_attempt *s)
{
    flag_call *call = s->call;
    FLAG_Set(FLAG_ZERO, s->figures);
    flag_submit_norm(call, OP_MAX_ABS, flag_resolve(call, "B", s->request->B),
                     figure(s, SIZE_OF_B));
    call->members = FLAG_Obj_member_count(s->M.F);
    flag_find_general_norm(call, FLAG_NO_TRANSPOSE, s->M.A, figure_of_a(s, NORM));
    measure_skew(s);
}

void flag_attempt_drop_conjugate(flag_attempt *s)
{
    s->M.conj = FLAG_NO_CONJUGATE;
    measure_skew(s);
}

static void factor(flag_attempt *s)
{
    flag_call *call = s->call;
    const bool pivots = s->method != FLAG_METHOD_CHOL;
    call->members = FLAG_Obj_member_count(s->M.F);
    if (flag_ok(call))
        call->error = (s->is_band ? FLAG_Band_copy : FLAG_Copy)(s->M.A, s->M.F);
    if (flag_ok(call) && s->method == FLAG_METHOD_LU)
        (s->is_band ? FLAG_Band_LU : FLAG_LU_piv)(s->M.F, s->M.p);
    else if (flag_ok(call) && s->method == FLAG_METHOD_LDL)
        flag_factor_by_ldl(call, &s->M);
    else if (flag_ok(call))
        (s->is_band ? FLAG_Band_Chol : FLAG_Chol)(s->M.uplo, s->M.F);
    if (pivots && flag_find_grown(call, &s->M, figure_of_a(s, GROWTH)) == FLAG_SUCCESS)
        FLAG_Inv_scal(figure_of_a(s, NORM), figure_of_a(s, GROWTH));
    flag_catch_up(call);
    s->has_failures =
        flag_take_back(call, pivots ? FLAG_ERROR_SINGULAR : FLAG_ERROR_NOT_POSITIVE_DEFINITE);
    flag_estimate_rcond(call, &s->M, figure_of_a(s, NORM), figure_of_a(s, RCOND), true);
    call->members = FLAG_Obj_member_count(s->Y);
}

static void solve(flag_attempt *s)
{
    flag_system M = s->M;
    if (s->is_shared && flag_ok(s->call)) {
        const FLAG_Obj of_a = flag_rows_at(s->figures, 0, SIZE_OF_B);
        FLAG_Copy(FLAG_Obj_member(of_a, 0), FLAG_Obj_members(of_a, 1, s->call->members - 1));
        M.F = FLAG_Obj_member(M.F, 0);
        M.e = flag_member_of(M.e, 0);
        M.p = FLAG_Obj_member(M.p, 0);
    }
    if (flag_ok(s->call) && flag_has_inertia(s->call, &M))
        flag_find_inertia(s->call, &M, flag_rows_at(s->figures, INERTIA, INERTIA_COUNTS));
    flag_system_solve(s->call, &M, false, s->request->B, s->Y);
    flag_refine(s->call, &M, s->request->B, s->Y, s->tolerances.refined,
                flag_rows_at(s->figures, REACHED, REACHED_FIGURES), true);
}

bool flag_any_is_hermitian(const flag_attempt *s)
{
    flag_call of_a = *s->call;
    of_a.members = FLAG_Obj_member_count(s->M.F);
    const flag_screen none = {flag_resolve(&of_a, "workspace", figure_of_a(s, SKEW)),
                              .most = {s->most_skew}, .seeks_within = true};
    const bool found = flag_step_signals(&of_a, (flag_accuracy_op){SCREEN, .screen = none}, true);
    s->call->error = of_a.error;
    return found;
}

/* The rcond of a member whose factorization has failed is 0 or NaN. */
static bool any_is_unusual(const flag_attempt *s)
{
    const double least = flag_least_safe_norm(s->call->type);
    const flag_screen usual = {
        .figures = flag_block(flag_resolve(s->call, "workspace", s->figures), 0, 0, FIGURES, 1),
        .signalled = flag_resolve(s->call, "workspace", s->is_unusual),
        .least = {[NORM] = least, [RCOND] = s->least_rcond, [SIZE_OF_B] = least},
        .most = {[SKEW] = s->method == FLAG_METHOD_LU ? INFINITY : s->most_skew,
                 [NORM] = 1 / least,
                 [GROWTH] = FLAG_LARGE_GROWTH,
                 [RCOND] = 1.0,
                 [SIZE_OF_B] = 1 / least,
                 [REACHED + REACHED_STEPS] = INFINITY,
                 [REACHED + REACHED_ERROR] = INFINITY,
                 [REACHED + REACHED_EXCESS] = s->tolerances.accepted}};
    return flag_step_signals(s->call, (flag_accuracy_op){SCREEN, .screen = usual}, true);
}

bool flag_attempt_run(flag_attempt *s, FLAG_Method method)
{
    s->method = method;
    s->M.means = method == FLAG_METHOD_LDL  ? BY_LDL
                 : method == FLAG_METHOD_LU ? (s->is_band ? BY_BAND_LU : BY_LU)
                                            : (s->is_band ? BY_BAND_CHOL : BY_CHOL);
    factor(s);
    solve(s);
    return any_is_unusual(s);
}

static bool is_shared(FLAG_Obj A)
{
    return FLAG_Obj_member_stride(A) == 0;
}

/* The estimate and the refinement take their own chunks. */
FLAG_Dim flag_attempt_elements(flag_call *call, const flag_request *request)
{
    enum { FIGURES_AND_STATUS = FIGURES + 6 };
    const flag_band a = flag_band_matrix(call, "A", request->A);
    const FLAG_Dim n = a.whole.n;
    const FLAG_Dim of_a = FLAG_Obj_is_band(request->A) ? 2 * flag_band_elements(a) : n * (n + 1);
    const FLAG_Dim of_blocks = request->method == FLAG_METHOD_LDL ? 2 * n + INERTIA_COUNTS : 0;
    return (is_shared(request->A) ? 0 : of_a) + of_blocks + n * FLAG_Obj_width(request->B) +
           FIGURES_AND_STATUS;
}

flag_attempt flag_attempt_open(flag_call *call, const flag_request *request)
{
    const FLAG_Obj A = request->A;
    const flag_band a = flag_band_matrix(call, "A", A);
    const FLAG_Dim n = a.whole.n, count = call->members;
    const bool by_ldl = request->method == FLAG_METHOD_LDL;
    flag_attempt s = {.call = call,
                      .request = request,

                      .tolerances = flag_tolerances_for(a, request->refinement),
                      .least_rcond = flag_least_rcond(A),
                      .most_skew =
                          needs_symmetry(request) ? flag_skew_of_rounding(call->type) : 0.0,
                      .is_shared = is_shared(A),
                      .is_band = FLAG_Obj_is_band(A)};
    s.M = (flag_system){.uplo = FLAG_LOWER_TRIANGULAR,
                        .trans = FLAG_NO_TRANSPOSE,
                        .conj = FLAG_CONJUGATE,
                        .A = A,
                        .is_whole = true,
                        .has_own_pivots = true};
    if (s.is_shared && FLAG_Obj_is_batch(A))
        s.M.A = FLAG_Obj_member(A, 0);
    call->members = s.is_shared ? 1 : count;
    s.M.F = s.is_band ? flag_band_workspace_like(call, a)
                      : flag_member_workspace(call, call->type, n, n);
    flag_watch_workspace(call, s.M.F);
    s.M.p = flag_member_workspace(call, FLAG_INT, n, 1);
    if (by_ldl)
        s.M.e = flag_member_workspace(call, call->type, n, 1);
    call->members = count;
    s.Y = flag_member_workspace(call, call->type, n, FLAG_Obj_width(request->B));
    s.figures =
        flag_member_workspace(call, flag_type_real(call->type), by_ldl ? ALL_FIGURES : FIGURES, 1);
    s.is_unusual = flag_member_workspace(call, FLAG_INT, 1, 1);

    if (flag_ok(call))
        measure(&s);
    return s;
}

void flag_attempt_close(flag_attempt *s)
{
    flag_workspace_free(&s->is_unusual);
    flag_workspace_free(&s->figures);
    flag_workspace_free(&s->Y);
    flag_workspace_free(&s->M.e);
    flag_workspace_free(&s->M.p);
    flag_workspace_free(&s->M.F);
}
