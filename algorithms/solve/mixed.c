/* The solve in mixed precision, and its way back to double precision. */
#include "common/readback.h"
#include "common/staged.h"
#include "core/constant.h"
#include "core/element.h"
#include "core/heap.h"
#include "core/operand.h"
#include "gcr.h"
#include "members.h"
#include "object/workspace.h"
#include "report.h"
#include "schedule/submit.h"
#include "solve.h"

/* Scales that spread more can hide whole equations from the norms by which refinement judges. The
   componentwise backward error must then be small too. */
static const double HARMLESS_SPREAD = 0x1p10, MOST_COMPONENTWISE_ERROR = 0x1p-40;

/* Whether |b - A x| is small beside |A| |x| in every row. */
static bool solves_each_row(flag_call *call, const flag_system *M, FLAG_Obj b, FLAG_Obj x)
{
    enum { OF_X, OF_AX, OF_R, SIZES };
    const FLAG_Dim n = FLAG_Obj_length(b);
    FLAG_Obj r = flag_workspace(call, call->type, n, 1);
    FLAG_Obj work = flag_workspace(call, FLAG_DOUBLE, n, SIZES);
    if (flag_ok(call)) {
        const flag_view to = flag_resolve(call, "workspace", work), ones = {0};
        FLAG_Copy(b, r);
        flag_system_subtract(M, x, r);
        flag_sum_rows(call, r, ones, flag_block(to, 0, OF_R, n, 1));
        flag_sum_rows(call, x, ones, flag_block(to, 0, OF_X, n, 1));
        flag_sum_rows(call, M->A, flag_block(to, 0, OF_X, n, 1), flag_block(to, 0, OF_AX, n, 1));
    }
    const flag_view sizes = flag_read_back(call, flag_resolve(call, "workspace", work));
    bool is_solved = flag_ok(call);
    for (FLAG_Dim i = 0; i < sizes.m && is_solved; i++)
        is_solved = creal(flag_load(sizes, i, OF_R)) <=
                    MOST_COMPONENTWISE_ERROR * creal(flag_load(sizes, i, OF_AX));
    flag_heap_release(sizes.data);
    flag_workspace_free(&work);
    flag_workspace_free(&r);
    return is_solved;
}

static bool hides_no_row(flag_call *call, const flag_low_precision *low, FLAG_Obj B, FLAG_Obj X)
{
    for (FLAG_Dim j = 0; j < FLAG_Obj_width(B) && low->spread > HARMLESS_SPREAD; j++)
        if (!solves_each_row(call, &low->M, flag_column_of(B, j), flag_column_of(X, j)))
            return false;
    return true;
}

/* A singular system has solutions for some right-hand sides, but none for a random one. */
static bool solves_at_random(flag_call *call, flag_low_precision *low)
{
    FLAG_Obj b = flag_workspace(call, call->type, FLAG_Obj_length(low->M.A), 1);
    flag_submit(call, (flag_op){.kind = OP_RANDOM, .c = flag_resolve(call, "workspace", b)});
    if (flag_ok(call))
        flag_low_precision_scale_rows(low, ROW_SIZES, b);
    const bool is_solved = flag_ok(call) && flag_gcr(call, low, b, b, &(flag_effort){0});
    flag_workspace_free(&b);
    return is_solved;
}

/* Whether double precision would find A regular, and after Cholesky positive definite. Nothing
   short of its factor proves the second near a singular matrix. */
static bool is_trusted(flag_call *call, flag_low_precision *low)
{
    return !flag_low_precision_may_be_singular(call, low) ||
           (low->M.means == BY_LU && solves_at_random(call, low));
}

/* X is written once every column is solved, since it may be B. */
static bool refine(flag_call *call, flag_low_precision *low, FLAG_Obj B, FLAG_Obj X,
                   flag_findings *found)
{
    FLAG_Obj Y = flag_workspace(call, call->type, FLAG_Obj_length(B), FLAG_Obj_width(B));
    flag_effort effort;
    const bool is_solved = flag_ok(call) && flag_gcr(call, low, B, Y, &effort) &&
                           hides_no_row(call, low, B, Y) && is_trusted(call, low);
    if (is_solved) {
        FLAG_Copy(Y, X);
        *found = flag_no_findings();
        found->method = low->M.means == BY_CHOL ? FLAG_METHOD_CHOL : FLAG_METHOD_LU;
        found->fell_back = 0.0;
        found->steps = effort.steps;
        found->backward_error = effort.error;
    }
    flag_workspace_free(&Y);
    return is_solved;
}

/* Leaves no workspace behind, and no status unless the call has failed. */
static bool attempt(flag_call *call, FLAG_Method method, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X,
                    flag_findings *found)
{
    flag_staged a = flag_staged_open(call, A, REGION_ALL);
    flag_low_precision low;
    const bool is_solved =
        flag_low_precision_factor(call, method, a.object, &low) && refine(call, &low, B, X, found);
    flag_low_precision_free(&low);
    flag_workspace_free(&a.copy);
    return is_solved;
}

static bool starts_in_single(const flag_call *call, FLAG_Obj B)
{
    return FLAG_Get_kernels() != FLAG_KERNELS_AUTO ||
           flag_low_precision_pays(call, FLAG_Obj_length(B), FLAG_Obj_width(B));
}

/* A system that starts in double precision may be ill-conditioned by its scaling alone, and so gets
   its attempt in place of the warning. */
static flag_findings solve_matrix(flag_call *call, FLAG_Method method, FLAG_Obj A, FLAG_Obj B,
                                  FLAG_Obj X, bool reports, bool attempts)
{
    flag_findings found = flag_no_findings();
    found.fell_back = 0.0;
    if (flag_ok(call) && !(attempts && attempt(call, method, A, B, X, &found)) &&
        flag_catch_up(call)) {
        found = flag_solve_refined(call, method, A, B, X, reports, attempts ? NULL : attempt);
        found.fell_back = found.fell_back != 0.0; /* NaN, unless the attempt has solved it */
        if (!attempts && flag_take_back(call, FLAG_ERROR_SINGULAR)) /* perhaps by underflow */
            return solve_matrix(call, method, A, B, X, reports, true);
    }
    flag_catch_up(call);
    return found;
}

static FLAG_Error solve_member(FLAG_Method method, FLAG_Refinement refinement, FLAG_Obj A,
                               FLAG_Obj B, FLAG_Obj X, FLAG_Report *report)
{
    (void)refinement;
    return FLAG_Solve_mixed(method, A, B, X, report);
}

FLAG_Error FLAG_Solve_mixed(FLAG_Method method, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X,
                            FLAG_Report *report)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    FLAG_CHECK_CONSTANT(&call, method, FLAG_METHOD_AUTO, FLAG_METHOD_LU);
    if (flag_type_real(flag_check_system(&call, A, B, X).type) != FLAG_DOUBLE)
        flag_call_fail(&call, FLAG_ERROR_TYPE, "A must be of FLAG_DOUBLE or FLAG_DOUBLE_COMPLEX");
    if (call.batch_source != NULL)
        flag_solve_members(&call, (flag_request){method, FLAG_REFINE, A, B, X, solve_member, true},
                           NULL, report);
    else
        flag_report_fill(report, solve_matrix(&call, method, A, B, X, report != NULL,
                                              flag_ok(&call) && starts_in_single(&call, B)));
    return flag_scope_close(&scope);
}
