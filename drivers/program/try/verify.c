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

bool verify_excuses(Candidate *candidate, const Finding *finding)
{
    const Operation *operation = candidate->source.operation;
    if (!finding->fault || !finding->where.type || case_is_square(&finding->where) ||
        finding->fault == FAULT_LEAK || !aspect_has_square(operation) ||
        (finding->fault != FAULT_DECLINED && !operation_is_factorization(operation)))
        return false;
    Text report = {0};
    finding_print(&report, finding, "It");
    warning("%s passes on square matrices ONLY, and is timed on those alone. It %s others. %s",
            candidate->source.name, finding->fault == FAULT_DECLINED ? "refuses" : "is WRONG on",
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
    if (finding.in_file)
        refuse("the checks failed outside your variant:%s", finding.lines.bytes);
    if (!verify_excuses(candidate, &finding))
        return finding;
    free(finding.lines.bytes);
    return (Finding){0};
}
