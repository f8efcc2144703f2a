/* The solve in mixed precision, and its way back to double precision. */
#include "common/readback.h"
#include "common/staged.h"
#include "core/constant.h"
#include "core/operand.h"
#include "gcr.h"
#include "members.h"
#include "object/workspace.h"
#include "report.h"
#include "schedule/submit.h"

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
    const bool is_solved =
        flag_ok(call) && flag_gcr(call, low, B, Y, &effort) && is_trusted(call, low);
    if (is_solved) {
        FLAG_Copy(Y, X);
        found->method = low->M.means == BY_CHOL ? FLAG_METHOD_CHOL : FLAG_METHOD_LU;
        found->fell_back = FLAG_Obj_datatype(low->M.F) == call->type;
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

static flag_findings fall_back(FLAG_Method method, FLAG_Obj A, FLAG_Obj B, FLAG_Obj X)
{
    FLAG_Report report;
    FLAG_Solve(method, FLAG_REFINE, A, B, X, &report);
    flag_findings found = flag_report_findings(&report);
    found.fell_back = 1.0;
    return found;
}

static flag_findings solve_matrix(flag_call *call, FLAG_Method method, FLAG_Obj A, FLAG_Obj B,
                                  FLAG_Obj X)
{
    flag_findings found = flag_no_findings();
    found.fell_back = 0.0;
    if (flag_ok(call) && !attempt(call, method, A, B, X, &found) && flag_catch_up(call))
        found = fall_back(method, A, B, X);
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
        flag_report_fill(report, solve_matrix(&call, method, A, B, X));
    return flag_scope_close(&scope);
}
