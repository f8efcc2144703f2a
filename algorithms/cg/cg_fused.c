/* Conjugate gradients by the backend's fused steps. The scalars stay on the device, which stops by
   itself, so the CPU looks only now and then. */
#include "common/readback.h"
#include "descent.h"
#include "schedule/fused.h"

/* Steps between two looks. A caller's products may be dear, and those after the last are wasted. */
enum { STEPS_WITH_MATRIX = 256, STEPS_WITH_OPERATOR = 8 };

static void run(const flag_descent *cg, flag_cg_task task, int steps)
{
    flag_cg_op op = cg->op;
    op.task = task;
    op.steps = steps;
    flag_submit_cg(cg->call, &op);
}

/* Q := A v */
static void apply(const flag_descent *cg, FLAG_Obj v)
{
    flag_call *call = cg->call;
    if (!flag_ok(call))
        return;
    const FLAG_Error returned = cg->apply(v, cg->Q, cg->data);
    if (returned != FLAG_SUCCESS)
        flag_call_fail(call, returned, "the operator failed: %s", FLAG_Error_string(returned));
    call->error = FLAG_Status();
}

void flag_descent_residual(const flag_descent *cg)
{
    if (cg->apply == NULL) {
        run(cg, CG_RESIDUAL, 0);
    } else {
        apply(cg, cg->x);
        FLAG_Axpy(FLAG_MINUS_ONE, cg->Q, cg->r);
    }
}

flag_cg_state flag_descend_fused(const flag_descent *cg, FLAG_Dim limit)
{
    flag_cg_state state = {0};
    run(cg, CG_START, 0);
    while (flag_ok(cg->call) && state.verdict == CG_GOES_ON && (FLAG_Dim)state.steps < limit) {
        const FLAG_Dim left = limit - (FLAG_Dim)state.steps;
        if (cg->apply == NULL)
            run(cg, CG_STEPS, (int)flag_min(left, STEPS_WITH_MATRIX));
        for (int k = 0; cg->apply != NULL && k < flag_min(left, STEPS_WITH_OPERATOR); k++) {
            apply(cg, cg->p);
            run(cg, CG_STEPS, 1);
        }
        flag_get_doubles(cg->call, cg->state, (double *)&state);
    }
    return state;
}
