/* flag try: compiles a user's variants, and has a child process check them and time them. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/command.h"
#include "operations/catalog.h"
#include "sweep_options.h"
#include "try/compiler.h"
#include "try/results.h"
#include "try/verify.h"

enum { OP = OPTIONS };

/* The files after the first are helpers of each variant. */
static void add_candidate(Attempt *attempt, const char *path)
{
    const Arguments *arguments = attempt->arguments;
    if (attempt->count == MAX_OWN_VARIANTS)
        refuse("--variant: more than %d variants of your own", MAX_OWN_VARIANTS);
    Candidate *added = &attempt->candidate[attempt->count++];
    *added = candidate_build(attempt->operation, path, arguments->operand + 1,
                             arguments->operands - 1, arguments->format);
    for (const Candidate *other = attempt->candidate; other < added; other++)
        if (strcmp(other->source.name, added->source.name) == 0)
            refuse("two variants have the name %s", added->source.name);
    FOR_EACH_VARIANT (listed, attempt->operation)
        if (!listed->driver && strcmp(listed->name, added->source.name) == 0)
            refuse("%s has a variant %s already, so give this one another name",
                   operation_path(attempt->operation), listed->name);
}

/* The paths point into `list`, a copy of the value of --variant. */
static void build(Attempt *attempt, char *list)
{
    add_candidate(attempt, attempt->arguments->operand[0]);
    for (const char *item; (item = strtok_r(list, ",", &list));)
        if (sweep_names_file(item))
            add_candidate(attempt, item);
}

static ExitCode try_variants(const Arguments *arguments)
{
    const char *const *option = arguments->option;
    if (!option[OP])
        refuse("say which operation the variant computes, as in --op chol; see 'flag list'");
    Attempt attempt = {arguments, .operation = operation_find_for_variant(option[OP])};
    Text list = {0};
    text_print(&list, "%s", given_or(option[VARIANT], ""));
    build(&attempt, list.bytes);
    sweep_check_outputs(option);

    const ExitCode code = results_of(&attempt);
    for (int k = 0; k < attempt.count; k++)
        close(attempt.candidate[k].library);
    free(list.bytes);
    return code;
}

const Command try_command = {
    .name = "try",
    .operands = "FILE.c [MORE.c ...] --op OP",
    .min_operands = 1,
    .max_operands = 1 + MAX_HELPER_FILES,
    .summary = "compile a variant of your own, check it, and time it",
    .details = "Compiles FILE.c with $CC, checks its variant over awkward sizes and block sizes\n"
               "under every strategy, and runs it beside the built-in ones as flag run does. The\n"
               "function has the file's name, and may be blocked or unblocked, in FLAG or in\n"
               "FLAME/C. MORE.c are files that it calls. A wrong variant exits with 1, and gets a\n"
               "report. --steps draws it all the same.",
    .examples = "  flag try my_chol.c --op chol\n"
                "  flag try my_chol.c --op chol --steps\n"
                "  flag try my_chol.c --op chol --type s,z -n 1000,2000 --nb 64,128 --csv\n"
                "  flag try my_chol.c --op chol --variant other.c,3 --peer --plot chol.svg\n"
                "  flag try my_lu.c --op lu -m 4000 -n 500\n"
                "  flag try my_gemm.c --op gemm -n 512 -k 64 --batch 10\n"
                "  flag try my_band.c --op band-lu -n 2000 --kl 16,64\n"
                "  flag try my_ldlt.c --op ldlt.c\n"
                "  flag try blocked.c unblocked.c --op trinv",
    .options =
        {
            [VARIANT] = {"variant", 0, "LIST",
                         "rivals: numbers, names, files of yours (all,default)"},
            [DIAG] = {"diag", 0, "LIST", "strategies to time: imp1, imp2, device (device)"},
            [THREADS] = {"threads", 0, "LIST", "thread blocks for qr's streams, as 128x8"},
            [TIMEOUT] = {"timeout", 0, "SECONDS", "for one call (10, and 2 more for each GFLOP)"},
            [OP] = {"op", 0, "OP", "the operation that the variant computes, or its file"},
            SWEEP_OPTIONS,
        },
    .has_rows = true,
    .main = try_variants,
};
