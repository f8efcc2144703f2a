#include "checks.h"

#include <math.h>
#include <stdlib.h>

#include "aspect.h"
#include "failures.h"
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

/* Longer loops and larger operands cost time and show nothing new. Nor do large sizes in the
   further forms, or in the many aspects of more than two sizes. */
enum { MAX_ITERATIONS = 9, MAX_WINDOWS = 4, MAX_ELEMENTS = 1 << 18, MODEST_SIZE = 65 };

enum { MEMBERS = 3 };

/* With this size and block size, the blocks of an iteration have sides that tell them apart. */
enum { TELLING_SIZE = 11, TELLING_BLOCK_SIZE = 3 };

typedef struct Checks {
    const Candidate *candidate;
    const Forms *forms;
    Finding finding;
    int aspect; /* of the latest case */
    int cases;
    FLAG_Dim largest;
} Checks;

/* Gives the case that aspect and size. Returns whether the operation takes them. */
static bool resize(Case *where, int aspect, FLAG_Dim size)
{
    const Shape old = where->shape;
    Shape *shape = &where->shape;
    *shape = aspect_shape(where->operation, aspect, size);
    shape->kl = old.kl;
    shape->ku = old.ku;
    shape->members = old.members;
    for (int k = 0; where->operation->operands[k].name; k++) {
        const Shape own = operand_shape(where->operation, k, *shape);
        if ((double)own.m * (double)own.n > MAX_ELEMENTS && size > 2)
            return false;
    }
    return operation_takes(where->operation, *shape);
}

/* After a fault the child ends soon, and freeing may fail after an error. */
static Finding try_case(const Candidate *candidate, Case where)
{
    Reference reference = reference_create(&where);
    const Finding finding = trial_result(candidate, &reference, &where);
    if (!finding.fault)
        reference_free(&reference);
    return finding;
}

/* ---- Going through the cases ---- */

/* Of the block sizes beyond n, the first stands for all. */
static bool is_worth_trying(size_t b, FLAG_Dim n)
{
    return block_sizes[b] * MAX_ITERATIONS >= n && (b == 0 || block_sizes[b - 1] <= n);
}

static void check_shape(Checks *checks, Case where, FLAG_Dim size, bool every_strategy)
{
    const bool blocked = checks->candidate->variant.kind == FLAG_BLOCKED;
    Reference reference = reference_create(&where);
    checks->largest = size > checks->largest ? size : checks->largest;
    for (size_t s = 0; s < (every_strategy ? LENGTH(strategies) : 1); s++) {
        for (size_t b = 0; b < LENGTH(block_sizes); b++) {
            reference.problem.nb = block_sizes[b];
            const bool has_room = problem_block_size(&reference.problem) == block_sizes[b];
            if (blocked ? !has_room || !is_worth_trying(b, size) : b > 0)
                continue;
            where.strategy = strategies[s];
            where.nb = blocked ? block_sizes[b] : 0;
            checks->finding = trial_result(checks->candidate, &reference, &where);
            checks->cases++;
            if (checks->finding.fault)
                return;
        }
    }
    reference_free(&reference);
}

/* A band is tried from when it fits in the matrix until it is a few windows long. The leaves of a
   batch run on the device, and other operations than FLAG's factorizations seldom have any. */
static void check_form(Checks *checks, Case where, FLAG_Dim size)
{
    const Operation *operation = where.operation;
    const bool is_further = where.upper || where.shape.members > 0 ||
                            (checks->aspect > 0 && aspect_count(operation) > 3);
    if ((is_further && size > MODEST_SIZE) || !resize(&where, checks->aspect, size))
        return;
    const bool every_strategy =
        where.shape.members == 0 &&
        (operation_builtin(operation)->bare || (checks->aspect == 0 && size <= MODEST_SIZE));
    if (!operation_is_banded(operation)) {
        check_shape(checks, where, size, every_strategy);
        return;
    }
    const Shape band = operand_shape(operation, 0, where.shape);
    for (const Widths *w = widths; w < widths + LENGTH(widths) && !checks->finding.fault; w++) {
        const FLAG_Dim kl = where.shape.kl = w->kl;
        const FLAG_Dim ku = where.shape.ku = operation_is_triangular(operation) ? kl : w->ku;
        if (kl <= band.m && ku <= band.n && size <= MAX_WINDOWS * (kl + ku + 1))
            check_shape(checks, where, size, every_strategy && w->every_strategy);
    }
}

static void check_size(Checks *checks, FLAG_Dim size)
{
    const Forms *forms = checks->forms;
    for (int t = 0; t < forms->types.count; t++)
        for (int members = 0; members <= MEMBERS * forms->batch; members += MEMBERS)
            for (int upper = 0; upper <= forms->upper && !checks->finding.fault; upper++)
                check_form(checks,
                           (Case){checks->candidate->source.operation,
                                  (FLAG_Datatype)forms->types.value[t], .shape.members = members,
                                  .upper = upper},
                           size);
}

/* ---- Choosing the case to report ---- */

/* Takes the finding of another case if that has the fault, or any if `fault` is none. */
static bool fails_too(Checks *checks, Case where, int aspect, FLAG_Dim size, Fault fault)
{
    if (FLAG_Sync() || !resize(&where, aspect, size))
        return false;
    const Finding other = try_case(checks->candidate, where);
    const bool taken = other.fault && (!fault || other.fault == fault);
    free(taken ? checks->finding.lines.bytes : other.lines.bytes);
    checks->finding = taken ? other : checks->finding;
    return taken;
}

/* Shapes say little at the smallest size, where they are all 0 x 1 or 1 x 1. A factorization keeps
   its aspect, since it may be for square matrices alone. */
static bool show_at_telling_size(Checks *checks)
{
    const Fault fault = checks->finding.fault;
    const Case smallest = checks->finding.where;
    const int count = aspect_count(smallest.operation);
    const int unequal = operation_is_factorization(smallest.operation) ? checks->aspect : count - 1;
    Case where = smallest;
    where.nb = where.nb ? TELLING_BLOCK_SIZE : 0;
    where.shape.kl = TELLING_BLOCK_SIZE + 1;
    where.shape.ku = operation_is_triangular(where.operation) ? where.shape.kl : 2;
    if ((fault != FAULT_ERROR && fault != FAULT_LEAK) ||
        (!fails_too(checks, where, unequal, TELLING_SIZE, fault) &&
         !fails_too(checks, where, checks->aspect, TELLING_SIZE, fault)))
        return false;
    finding_add(&checks->finding, FAULT_NONE, "It first fails ");
    case_print(&checks->finding.lines, &smallest);
    text_print(&checks->finding.lines, ".");
    return true;
}

/* Looks for a smaller failure among the sizes that were skipped below sizes[k]. */
static void choose_report(Checks *checks, size_t k)
{
    FLAG_Dim size = k > 0 ? sizes[k - 1] + 1 : 0;
    while (size < sizes[k] &&
           !fails_too(checks, checks->finding.where, checks->aspect, size, FAULT_NONE))
        size++;
    if (size < TELLING_SIZE && show_at_telling_size(checks))
        return;
    const bool has_others =
        checks->aspect == 0 && aspect_count(checks->finding.where.operation) > 1;
    if (k > 0)
        finding_add(&checks->finding, FAULT_NONE, "That is the smallest size that fails%s.",
                    has_others && size > 1 ? " among square matrices" : "");
}

static void check_aspects(Checks *checks, int first, int end)
{
    for (size_t k = 0; k < LENGTH(sizes) && !checks->finding.fault; k++) {
        progress("checking %s, n = %lld", checks->candidate->variant.name, (long long)sizes[k]);
        for (int aspect = first; aspect < end && !checks->finding.fault; aspect++) {
            checks->aspect = aspect;
            check_size(checks, sizes[k]);
        }
        if (checks->finding.fault)
            choose_report(checks, k);
    }
}

Finding checks_run(const Candidate *candidate, const Forms *forms)
{
    const Operation *operation = candidate->source.operation;
    const int aspects = aspect_count(operation);
    Checks checks = {candidate, .forms = forms};
    check_aspects(&checks, 0, 1);
    if (!checks.finding.fault)
        checks.finding = failures_check(candidate, &forms->types, &checks.cases);
    check_aspects(&checks, 1, aspects);
    const Fault fault = checks.finding.fault;
    if (checks.aspect > 0 && (fault == FAULT_WRONG_RESULT || fault == FAULT_ERROR) &&
        aspect_has_square(operation) && !operation_is_factorization(operation))
        finding_add(&checks.finding, FAULT_NONE,
                    "It passes when all sizes are equal. If it is meant for those alone, return "
                    "FLAG_ERROR_SHAPE for others.");
    if (checks.cases == 0)
        warning("none of the sizes that are checked meets the condition %s, so only the residuals "
                "of the timed runs judge %s",
                operation->condition, candidate->variant.name);
    else if (!checks.finding.fault)
        say("%s passes all %d cases, with sizes from 0 to %lld%s", candidate->variant.name,
            checks.cases, (long long)checks.largest, aspects > 1 ? ", both equal and unequal" : "");
    return checks.finding;
}

/* A trial looks at dense matrices, so a band gets a random one of a few windows' length. */
Finding checks_again(const Candidate *candidate, Case timed, const Problem *problem)
{
    Case where = timed;
    Shape *shape = &where.shape;
    const FLAG_Dim enough = 2 * (case_right(&timed) + timed.nb + 1);
    if (operation_is_banded(where.operation)) {
        shape->m = shape->m < enough ? shape->m : enough;
        shape->n = shape->n < enough ? shape->n : enough;
        where.file = NULL;
    }
    const bool turns = where.upper && operand_follows_uplo(where.operation->operands);
    where.matrix = turns ? FLAG_Obj_transposed(problem->input) : problem->input;
    shape->members = shape->members < MEMBERS ? shape->members : MEMBERS;
    const Finding finding = try_case(candidate, where);
    return finding.fault ? finding : (Finding){.where = timed};
}
