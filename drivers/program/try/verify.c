#include "verify.h"

#include <stdlib.h>

#include "check/aspect.h"
#include "child.h"
#include "compiler.h"
#include "core/command.h"
#include "core/output.h"
#include "user/verify_operation.h"

Candidate candidate_build(const Operation *operation, const char *path, char *const *helpers,
                          int helper_count, Format format)
{
    if (helper_count > MAX_HELPER_FILES)
        refuse("more than %d files that the variants call", MAX_HELPER_FILES);
    char *others[MAX_HELPER_FILES];
    int count = 0;
    for (int k = 0; k < helper_count; k++)
        if (strcmp(helpers[k], path) != 0)
            others[count++] = helpers[k];
    output_spare(path);
    Candidate candidate = {.source = source_of(operation, path)};
    candidate.library = compiler_build(&candidate.source, others, count, format);
    return candidate;
}

/* Whether it overwrites one m x n matrix, and reads nothing else. Textbooks derive such loops for
   m = n. Where operands must conform, sizes that differ are the rule. */
static bool is_factorization(const Operation *operation)
{
    const FLAG_Operand *first = operation->operands;
    for (const FLAG_Operand *operand = first + 1; operand->name; operand++)
        if (operand_is_read(operand))
            return false;
    return first->access == FLAG_IN_OUT && operation_sizes(operation).count == 2;
}

bool verify_excuses(Candidate *candidate, const Finding *finding)
{
    const Operation *operation = candidate->source.operation;
    if (!finding->fault || !finding->where.type || case_is_square(&finding->where) ||
        finding->fault == FAULT_LEAK ||
        !operation_takes(operation, aspect_shape(operation, 0, 8)) ||
        (finding->fault != FAULT_DECLINED && !is_factorization(operation)))
        return false;
    Text report = {0};
    finding_print(&report, finding, "It");
    warning("%s passes on square matrices, and is timed on those alone. %s", candidate->source.name,
            report.bytes);
    free(report.bytes);
    candidate->square_only = true;
    return true;
}

typedef struct Verification {
    Candidate *candidate;
    const Arguments *arguments;
    const Forms *forms;
} Verification;

static void check(void *context)
{
    const Verification *verification = context;
    command_start(verification->arguments, false);
    operation_verify(verification->candidate->source.operation, &verification->forms->types);
    candidate_load(verification->candidate);
    const Finding finding = checks_run(verification->candidate, verification->forms);
    if (finding.fault)
        child_give_up(&finding);
}

Finding verify(Candidate *candidate, const Arguments *arguments, const Forms *forms)
{
    const Finding finding = child_run(check, NULL, &(Verification){candidate, arguments, forms});
    if (!verify_excuses(candidate, &finding))
        return finding;
    free(finding.lines.bytes);
    return (Finding){0};
}
