/* flag list */
#include <string.h>

#include "core/command.h"
#include "operations/catalog.h"
#include "studies/study.h"

static const Column columns[] = {
    {"op", "op", -10, NULL},
    {"variant", "variant", -10, NULL},
    {"kind", "kind", -9, NULL},
    {"summary", "computes", -1, NULL},
    {0},
};

static void add_row(Report *report, const Operation *operation, const Variant *variant)
{
    static const char *const kinds[] = {
        [FLAG_BLOCKED] = "blocked", [FLAG_UNBLOCKED] = "unblocked", [FLAG_DEFAULT] = "default"};
    report_add(report, json_pack("{ss ss ss ss}", "op", operation->name, "variant", variant->name,
                                 "kind", kinds[variant->kind], "summary", operation->summary));
}

static void add_study(Report *report, const Study *study)
{
    const Choice *variant = study->variants;
    do
        report_add(report, json_pack("{ss ss? ss ss}", "op", study->name, "variant",
                                     variant ? variant->name : NULL, "kind", "study", "summary",
                                     study->summary));
    while (variant && (++variant)->name);
}

static ExitCode list(const Arguments *arguments)
{
    const char *only = arguments->operands ? arguments->operand[0] : NULL;
    const Operation *const one[] = {only && !study_find(only) ? operation_find(only) : NULL, NULL};
    Report report = report_open(arguments->format, columns);
    for (const Operation *const *operation = only ? one : operations; *operation; operation++)
        for (const Variant *variant = (*operation)->variants; variant->name; variant++)
            add_row(&report, *operation, variant);
    for (const Study *study = studies; study->name; study++)
        if (!only || strcmp(only, study->name) == 0)
            add_study(&report, study);
    report_close(&report);
    return EXIT_DONE;
}

const Command list_command = {
    .name = "list",
    .operands = "[OP]",
    .max_operands = 1,
    .summary = "list the operations and their variants",
    .details = "Lists the variants that 'flag run' takes, of one operation or of all. OP may\n"
               "be a file NAME.c of your own.",
    .examples = "  flag list\n"
                "  flag list chol --json",
    .takes_words = true,
    .has_rows = true,
    .main = list,
};
