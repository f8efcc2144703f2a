#include "failures.h"

#include "measure/residual.h"
#include "measure/timing.h"
#include "trial.h"

/* Failures in the only block, inside a middle one, and in a short last one. */
static const Case failing_cases[] = {
    {.shape = {.m = 1, .n = 1}, .nb = 1, .zero_pivot = 1},
    {.shape = {7, 7, .kl = 2, .ku = 2}, .nb = 2, .zero_pivot = 4},
    {.shape = {35, 35, .kl = 9, .ku = 9}, .nb = 16, .zero_pivot = 35},
};

typedef struct Checks {
    const Candidate *candidate;
    Finding finding;
    bool warned;
} Checks;

/* Code in the paper's style and in libflame's often ignores failures, and is to run unchanged. So
   only a function that returns FLAG_Error is held to it. */
static void judge_failure(Checks *checks, const Case *where, const Ending *ending)
{
    const Candidate *candidate = checks->candidate;
    const FLAG_Error kept = ending->kept;
    const FLAG_Error failure = operation_builtin(where->operation)->zero_pivot;
    const bool libflame = candidate->convention == RETURNS_LIBFLAME;
    const int returned = ending->returned;
    const int due = libflame ? (int)where->zero_pivot - 1 : (int)failure;

    if (returned != due && candidate->convention == RETURNS_STATUS) {
        finding_add(&checks->finding, FAULT_WRONG_STATUS,
                    "It must report that %s, but it returns %d: %s.", FLAG_Error_string(failure),
                    returned, FLAG_Error_string((FLAG_Error)returned));
        finding_add(&checks->finding, FAULT_WRONG_STATUS, "%s",
                    kept ? "End it with 'return FLAG_Status();'."
                         : "No failure is kept either: it clears the status, or no call of its "
                           "checks the diagonal.");
    } else if (returned != due && !checks->warned) {
        warning("when %s in column %lld, %s returns %d and not %d", FLAG_Error_string(failure),
                (long long)where->zero_pivot, candidate->variant.name, returned, due);
        checks->warned = true;
    } else if (!libflame && kept && ending->failed_column != where->zero_pivot && !checks->warned) {
        warning("when %s in column %lld, FLAG_Status_index gives %lld after %s",
                FLAG_Error_string(failure), (long long)where->zero_pivot,
                (long long)ending->failed_column, candidate->variant.name);
        checks->warned = true;
    }
}

/* Where a zero pivot is no failure. */
static void judge_result(Checks *checks, const Problem *problem, FLAG_Error kept)
{
    FLAG_Status_clear();
    const double residual = problem_residual(problem);
    if (!kept && residual_passes(residual))
        return;
    if (kept)
        finding_add(&checks->finding, FAULT_WRONG_STATUS, "It finds that %s.",
                    FLAG_Error_string(kept));
    else
        finding_add(&checks->finding, FAULT_WRONG_RESULT, "Its scaled residual is %.3g.", residual);
    finding_add(&checks->finding, FAULT_NONE,
                "Every matrix has a QR factorization: a column of zeros gets tau = 0.");
}

static void check_failure(Checks *checks, Case *where)
{
    Problem problem = problem_create_random(where->operation, where->type, where->shape);
    where->shape = problem.shape;
    const FLAG_Dim k = where->zero_pivot - 1, ku = where->shape.ku;
    const FLAG_Dim top = !where->zero_column ? k : k > ku ? k - ku : 0;
    const FLAG_Dim bottom = where->zero_column ? case_last_row(where, k) : k;
    problem.nb = where->nb;
    require(FLAG_Set(FLAG_ZERO, FLAG_Obj_view(problem.input, top, k, bottom + 1 - top, 1)));
    problem_reset(&problem);
    require(FLAG_Set_strategy(where->strategy));

    const Ending ending = candidate_run(checks->candidate, where, &problem);
    checks->finding.where = *where;
    if (ending.kept && !is_numerical(ending.kept)) {
        checks->finding = trial_error(where);
        return;
    }
    if (operation_builtin(where->operation)->zero_pivot)
        judge_failure(checks, where, &ending);
    else
        judge_result(checks, &problem, ending.kept);
    if (ending.leaks > 0)
        trial_tell_leak(&ending, &checks->finding);
    FLAG_Status_clear();
    problem_free(&problem);
}

Finding failures_check(const Candidate *candidate, const List *types, int *cases)
{
    const Operation *operation = candidate->source.operation;
    Checks checks = {.candidate = candidate};
    if (!operation_builtin(operation)->zero_pivot && !operation_has_reflectors(operation))
        return checks.finding;
    for (size_t k = 0; k < (size_t)types->count * LENGTH(failing_cases); k++) {
        for (const Choice *s = strategy_names; s->name && !checks.finding.fault; s++, ++*cases) {
            Case where = failing_cases[k % LENGTH(failing_cases)];
            where.operation = operation;
            where.type = (FLAG_Datatype)types->value[k / LENGTH(failing_cases)];
            where.strategy = (FLAG_Strategy)s->value;
            where.zero_column = !operation_is_triangular(operation);
            where.nb = candidate->variant.kind == FLAG_BLOCKED ? where.nb : 0;
            check_failure(&checks, &where);
        }
    }
    return checks.finding;
}
