/* Whether X solves the system as well as the user has asked. */
#include <float.h>

#include "core/report.h"
#include "measure/matrix.h"
#include "measure/residual.h"
#include "singular.h"
#include "system.h"

static Outcome fail_for_no_solution(const System *system)
{
    say("%s is singular to working precision, and the system has no solution%s", system->path,
        QR_ADVICE);
    return singular;
}

/* With a margin, since the estimate may be too large. */
static bool may_be_singular(const System *system)
{
    return system->rcond < 100 * (double)FLAG_Obj_length(system->A) * DBL_EPSILON;
}

/* R starts as B. With a rank for each row, any B has an exact solution. */
static Outcome judge(const System *system, Demands demands, FLAG_Obj R)
{
    const bool has_lost_rank = system->rank < FLAG_Obj_length(system->A);
    const double residual = has_lost_rank && demands.least_squares
                                ? residual_of_least_squares(system->A, system->X, R)
                                : residual_of_solution(system->A, system->X, R);
    note(system, "residual", report_number(residual));
    note(system, "residual_norm", report_number(matrix_measure(FLAG_Norm_frob, R)));
    if (!demands.has_tolerance && !residual_passes(residual)) {
        if (has_lost_rank && !demands.least_squares)
            return fail_for_no_solution(system);
        say("the solution fails its check, with a scaled residual of %g; it may lie outside the "
            "range of double precision",
            residual);
        return inaccurate;
    }
    if (may_be_singular(system) && !demands.least_squares && demands.has_own_b &&
        has_no_solution(system->A, system->B, system->X, R))
        return fail_for_no_solution(system);
    return solved;
}

Outcome system_check(const System *system, Demands demands)
{
    FLAG_Obj R;
    require(FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, system->B, &R));
    const Outcome outcome = judge(system, demands, R);
    require(FLAG_Obj_free(&R));
    if (outcome.code == EXIT_DONE && system->is_ill_conditioned) {
        warning("%s is singular to working precision, with rcond %.2g; the solution may have "
                "no correct digit",
                system->path, system->rcond);
        note(system, "warning", json_string("ill_conditioned"));
    }
    return outcome;
}
