#include "checks.h"

#include <stdlib.h>

#include "measure/matrix.h"
#include "measure/residual.h"
#include "trial.h"

/* Everything tiny, then the neighbours of powers of two, where blocks and kernels have edges. */
static const FLAG_Dim sizes[] = {0,  1,  2,  3,  4,  5,  6,  7,   8,   9,  13,
                                 16, 17, 31, 32, 33, 64, 65, 127, 130, 259};
static const FLAG_Dim block_sizes[] = {1, 2, 3, 5, 8, 16, 37, 64, 128, 512};
static const FLAG_Strategy strategies[] = {FLAG_STRATEGY_DEVICE, FLAG_STRATEGY_IMP1,
                                           FLAG_STRATEGY_IMP2};

/* Those of a band. The strategies differ in the leaves alone, so a few widths try them all. */
typedef struct Widths {
    FLAG_Dim kl, ku;
    bool every_strategy;
} Widths;

static const Widths widths[] = {{0, 0, false},  {1, 1, false},  {1, 0, false}, {0, 2, false},
                                {2, 1, true},   {3, 5, false},  {8, 2, false}, {7, 17, false},
                                {33, 30, true}, {65, 70, false}};

typedef enum Aspect { SQUARE, TALL, WIDE, ASPECTS } Aspect;

/* Longer loops cost time and show nothing new. */
enum { MAX_ITERATIONS = 9, MAX_WINDOWS = 4 };

/* Failures in the only block, inside a middle one, and in a short last one. */
static const Case failing_cases[] = {
    {.m = 1, .n = 1, .nb = 1, .zero_pivot = 1},
    {.m = 7, .n = 7, .kl = 2, .ku = 2, .nb = 2, .zero_pivot = 4},
    {.m = 35, .n = 35, .kl = 9, .ku = 9, .nb = 16, .zero_pivot = 35},
};

typedef struct Checks {
    const Candidate *candidate;
    Finding finding;
    int cases;
    bool warned;
} Checks;

static bool is_blocked(const Checks *checks)
{
    return checks->candidate->variant.kind == FLAG_BLOCKED;
}

/* ---- Results ---- */

/* Of the block sizes beyond n, the first stands for all. */
static bool is_worth_trying(size_t b, FLAG_Dim n)
{
    return block_sizes[b] * MAX_ITERATIONS >= n && (b == 0 || block_sizes[b - 1] <= n);
}

/* Gives the case a diagonal of that size. The longer side is half as long again. */
static void resize(Case *where, Aspect aspect, FLAG_Dim size)
{
    const FLAG_Dim longer = size + size / 2 + 1;
    where->m = aspect == TALL ? longer : size;
    where->n = aspect == WIDE ? longer : size;
}

static void check_shape(Checks *checks, Case where, bool every_strategy)
{
    const Operation *operation = checks->candidate->operation;
    Reference reference = reference_create(operation, where.type, case_shape(&where));
    case_take_shape(&where, operation, &reference.problem);
    for (size_t s = 0; s < (every_strategy ? LENGTH(strategies) : 1); s++) {
        for (size_t b = 0; b < LENGTH(block_sizes); b++) {
            reference.problem.nb = block_sizes[b];
            const bool has_room = problem_block_size(&reference.problem) == block_sizes[b];
            if (is_blocked(checks) ? !has_room || !is_worth_trying(b, case_steps(&where)) : b > 0)
                continue;
            where.strategy = strategies[s];
            where.nb = is_blocked(checks) ? block_sizes[b] : 0;
            checks->finding = trial_result(checks->candidate, &reference, &where);
            checks->cases++;
            if (checks->finding.fault)
                return; /* the child ends soon, and freeing may fail after an error */
        }
    }
    reference_free(&reference);
}

/* A band is tried from when it fits in the matrix until it is a few windows long. */
static void check_size(Checks *checks, FLAG_Datatype type, Aspect aspect, FLAG_Dim size)
{
    const Operation *operation = checks->candidate->operation;
    Case where = {.type = type};
    resize(&where, aspect, size);
    if (!operation_is_banded(operation)) {
        check_shape(checks, where, true);
        return;
    }
    for (const Widths *w = widths; w < widths + LENGTH(widths) && !checks->finding.fault; w++) {
        where.kl = w->kl;
        where.ku = operation_is_triangular(operation) ? w->kl : w->ku;
        if (where.kl <= where.m && where.ku <= where.n &&
            size <= MAX_WINDOWS * (where.kl + where.ku + 1))
            check_shape(checks, where, w->every_strategy);
    }
}

/* Looks for a smaller failure among the sizes that were skipped since `passed`. */
static void shrink(Checks *checks, FLAG_Dim passed)
{
    Case where = checks->finding.where;
    const Aspect aspect = where.m > where.n ? TALL : where.m < where.n ? WIDE : SQUARE;
    for (FLAG_Dim size = passed + 1; size < case_steps(&checks->finding.where) && !FLAG_Sync();
         size++) {
        resize(&where, aspect, size);
        Reference reference =
            reference_create(checks->candidate->operation, where.type, case_shape(&where));
        case_take_shape(&where, checks->candidate->operation, &reference.problem);
        const Finding smaller = trial_result(checks->candidate, &reference, &where);
        if (smaller.fault) {
            free(checks->finding.lines.bytes);
            checks->finding = smaller;
            return;
        }
        reference_free(&reference);
    }
}

static void check_results(Checks *checks, const List *types)
{
    const int aspects = operation_is_square(checks->candidate->operation) ? 1 : ASPECTS;
    for (size_t k = 0; k < LENGTH(sizes) && !checks->finding.fault; k++) {
        progress("checking %s, n = %lld", checks->candidate->variant.name, (long long)sizes[k]);
        for (int t = 0; t < types->count * aspects && !checks->finding.fault; t++)
            check_size(checks, (FLAG_Datatype)types->value[t / aspects], (Aspect)(t % aspects),
                       sizes[k]);
        if (checks->finding.fault && k > 0) {
            shrink(checks, sizes[k - 1]);
            finding_add(&checks->finding, FAULT_NONE, "That is the smallest size that fails.");
        }
    }
}

/* ---- Failures ---- */

/* Code in the paper's style and in libflame's often ignores failures, and is to run unchanged. So
   only a function that returns FLAG_Error is held to it. */
static void judge_failure(Checks *checks, const Case *where, FLAG_Error kept)
{
    const Candidate *candidate = checks->candidate;
    const FLAG_Error failure = operation_builtin(candidate->operation)->zero_pivot;
    const bool libflame = candidate->convention == RETURNS_LIBFLAME;
    const int returned = *candidate->returned;
    const int due = libflame ? (int)where->zero_pivot - 1 : (int)failure;

    if (returned != due && candidate->convention == RETURNS_STATUS) {
        checks->finding.where = *where;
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
    } else if (!libflame && kept && FLAG_Status_index() != where->zero_pivot && !checks->warned) {
        warning("when %s in column %lld, FLAG_Status_index gives %lld after %s",
                FLAG_Error_string(failure), (long long)where->zero_pivot,
                (long long)FLAG_Status_index(), candidate->variant.name);
        checks->warned = true;
    }
}

/* Where a zero pivot is no failure. */
static void judge_result(Checks *checks, const Case *where, const Problem *problem, FLAG_Error kept)
{
    FLAG_Status_clear();
    const double residual = problem_residual(problem);
    if (!kept && residual_passes(residual))
        return;
    checks->finding.where = *where;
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
    const Operation *operation = checks->candidate->operation;
    Problem problem = problem_create_random(operation, where->type, case_shape(where));
    case_take_shape(where, operation, &problem);
    const FLAG_Dim k = where->zero_pivot - 1;
    const FLAG_Dim top = !where->zero_column ? k : k > where->ku ? k - where->ku : 0;
    const FLAG_Dim bottom = where->zero_column ? case_last_row(where, k) : k;
    problem.nb = where->nb;
    require(FLAG_Set(FLAG_ZERO, FLAG_Obj_view(problem.input, top, k, bottom + 1 - top, 1)));
    problem_reset(&problem);
    require(FLAG_Set_strategy(where->strategy));

    const FLAG_Error kept = candidate_run(checks->candidate, where, &problem);
    checks->cases++;
    if (kept && !is_numerical(kept)) {
        checks->finding = trial_error(where);
        return;
    }
    if (operation_builtin(operation)->zero_pivot)
        judge_failure(checks, where, kept);
    else
        judge_result(checks, where, &problem, kept);
    FLAG_Status_clear();
    problem_free(&problem);
}

static void check_failures(Checks *checks, FLAG_Datatype type)
{
    for (size_t k = 0; k < LENGTH(failing_cases); k++) {
        for (size_t s = 0; s < LENGTH(strategies) && !checks->finding.fault; s++) {
            Case where = failing_cases[k];
            where.type = type;
            where.strategy = strategies[s];
            where.zero_column = !operation_is_triangular(checks->candidate->operation);
            if (!is_blocked(checks))
                where.nb = 0;
            check_failure(checks, &where);
        }
    }
}

Finding checks_run(const Candidate *candidate, const List *types)
{
    Checks checks = {.candidate = candidate};
    check_results(&checks, types);
    const bool zeros_matter = operation_builtin(candidate->operation)->zero_pivot ||
                              operation_has_reflectors(candidate->operation);
    for (int t = 0; t < types->count && zeros_matter; t++)
        check_failures(&checks, (FLAG_Datatype)types->value[t]);
    if (!checks.finding.fault)
        say("%s passes all %d cases, with %s from 0 to %lld", candidate->variant.name, checks.cases,
            operation_is_square(candidate->operation) ? "n" : "min(m, n)",
            (long long)sizes[LENGTH(sizes) - 1]);
    return checks.finding;
}
