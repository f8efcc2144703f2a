#include "weakness.h"

#include <math.h>

#include "accuracy/estimate.h"
#include "common/readback.h"
#include "object/workspace.h"
#include "ops/members.h"

enum { INVERSE_STEPS = 4, MOST_INVERSE_STEPS = 20 };

/* The part of the start that is taken to lie along the singular vector, at least */
static const double LEAST_SHARE = 0x1p-10;

static void take_steps(flag_call *call, FLAG_Obj R, FLAG_Obj x, FLAG_Obj growth)
{
    for (int left = INVERSE_STEPS; left > 0 && flag_ok(call); left--) {
        FLAG_Trsv(FLAG_UPPER_TRIANGULAR, left % 2 == 0 ? FLAG_CONJ_TRANSPOSE : FLAG_NO_TRANSPOSE,
                  FLAG_NONUNIT_DIAG, R, x);
        FLAG_Nrm2(x, growth);
        FLAG_Inv_scal(growth, x);
    }
}

void flag_iterate_inverse(flag_call *call, FLAG_Obj R, FLAG_Obj x, FLAG_Obj growth)
{
    flag_fill_random(call, 0, x);
    take_steps(call, R, x, growth);
}

/* Gives the growth after more steps from x, which is infinite after an overflow. */
static double go_on(flag_call *call, FLAG_Obj R, FLAG_Obj x)
{
    FLAG_Obj norm = flag_workspace(call, flag_type_real(call->type), 1, 1);
    take_steps(call, R, x, norm);
    const double growth = flag_read_real(call, norm);
    flag_workspace_free(&norm);
    return growth > 0.0 ? growth : INFINITY;
}

static double iterate(flag_call *call, FLAG_Obj R, FLAG_Obj x)
{
    flag_fill_random(call, 0, x);
    return go_on(call, R, x);
}

double flag_least_singular_value(flag_call *call, FLAG_Obj R)
{
    FLAG_Obj x = flag_workspace(call, call->type, FLAG_Obj_length(R), 1);
    const double growth = iterate(call, R, x);
    flag_workspace_free(&x);
    return 1.0 / growth;
}

/* After k steps the estimate is too large by at most the k-th root of 1 / LEAST_SHARE. */
static double error_after(int steps)
{
    return pow(LEAST_SHARE, -1.0 / steps);
}

/* The Frobenius norm of the inverse bounds the least singular value from below. So what passes by
   that would pass by the iteration too. */
bool flag_is_stronger(flag_call *call, FLAG_Obj R, double bound, double noise)
{
    const flag_system triangle = {.means = BY_TRIANGLE,
                                  .uplo = FLAG_UPPER_TRIANGULAR,
                                  .trans = FLAG_NO_TRANSPOSE,
                                  .diag = FLAG_NONUNIT_DIAG,
                                  .F = R};
    const double proven = 1.0 / flag_quick_inverse_norm(call, &triangle, OP_NORM_FROB);
    if (proven - noise > error_after(MOST_INVERSE_STEPS) * bound)
        return true;
    FLAG_Obj x = flag_workspace(call, call->type, FLAG_Obj_length(R), 1);
    int steps = INVERSE_STEPS;
    double excess = 1.0 / iterate(call, R, x) - noise;
    for (; excess > error_after(MOST_INVERSE_STEPS) * bound && excess <= error_after(steps) * bound;
         steps += INVERSE_STEPS)
        excess = 1.0 / go_on(call, R, x) - noise;
    flag_workspace_free(&x);
    return excess > error_after(steps) * bound;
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
        const double growth = iterate(call, FLAG_Obj_view(R, 0, 0, k, k), xT);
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
