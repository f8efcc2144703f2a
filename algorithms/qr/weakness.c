#include "weakness.h"

#include <math.h>

#include "common/readback.h"
#include "object/workspace.h"
#include "ops/members.h"

enum { INVERSE_STEPS = 4, SETTLING_STEPS = 24 };

static void take_steps(flag_call *call, int steps, FLAG_Obj R, FLAG_Obj x, FLAG_Obj growth)
{
    flag_fill_random(call, 0, x);
    for (int left = steps; left > 0 && flag_ok(call); left--) {
        FLAG_Trsv(FLAG_UPPER_TRIANGULAR, left % 2 == 0 ? FLAG_CONJ_TRANSPOSE : FLAG_NO_TRANSPOSE,
                  FLAG_NONUNIT_DIAG, R, x);
        FLAG_Nrm2(x, growth);
        FLAG_Inv_scal(growth, x);
    }
}

void flag_iterate_inverse(flag_call *call, FLAG_Obj R, FLAG_Obj x, FLAG_Obj growth)
{
    take_steps(call, INVERSE_STEPS, R, x, growth);
}

/* Gives that growth, which is infinite after an overflow. */
static double iterate(flag_call *call, int steps, FLAG_Obj R, FLAG_Obj x)
{
    FLAG_Obj norm = flag_workspace(call, flag_type_real(call->type), 1, 1);
    take_steps(call, steps, R, x, norm);
    const double growth = flag_read_real(call, norm);
    flag_workspace_free(&norm);
    return growth > 0.0 ? growth : INFINITY;
}

static double estimate(flag_call *call, int steps, FLAG_Obj R)
{
    FLAG_Obj x = flag_workspace(call, call->type, FLAG_Obj_length(R), 1);
    const double growth = iterate(call, steps, R, x);
    flag_workspace_free(&x);
    return 1.0 / growth;
}

double flag_least_singular_value(flag_call *call, FLAG_Obj R)
{
    return estimate(call, INVERSE_STEPS, R);
}

double flag_settled_singular_value(flag_call *call, FLAG_Obj R)
{
    return estimate(call, SETTLING_STEPS, R);
}

FLAG_Dim flag_place_of_largest(flag_call *call, FLAG_Obj x)
{
    FLAG_Obj index = flag_workspace(call, FLAG_INT, 1, 1);
    FLAG_Amax(x, index);
    const double place = flag_read_real(call, index);
    flag_workspace_free(&index);
    return flag_ok(call) ? (FLAG_Dim)place : 0;
}

/* A null vector of a leading triangle is one of the whole, so after an overflow the largest
   triangle without one stands in. Bisection finds it. */
flag_weakness flag_find_weakness(flag_call *call, FLAG_Obj R)
{
    const FLAG_Dim n = FLAG_Obj_length(R);
    FLAG_Obj x = flag_workspace(call, call->type, n, 1);
    flag_weakness found = {0.0, 0};
    FLAG_Dim sound = 0, overflowing = n + 1;
    for (FLAG_Dim k = n; k > sound && flag_ok(call); k = (sound + overflowing) / 2) {
        const FLAG_Obj xT = FLAG_Obj_view(x, 0, 0, k, 1);
        const double growth = iterate(call, INVERSE_STEPS, FLAG_Obj_view(R, 0, 0, k, k), xT);
        if (isfinite(growth)) {
            sound = k;
            found = (flag_weakness){k == n ? 1.0 / growth : 0.0, flag_place_of_largest(call, xT)};
        } else {
            overflowing = k;
        }
    }
    flag_workspace_free(&x);
    return found;
}
