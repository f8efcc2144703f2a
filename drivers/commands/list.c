/* flag list */
#include "command.h"
#include "operation.h"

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
        [VARIANT_blk] = "blocked", [VARIANT_unb] = "unblocked", [VARIANT_default] = "tuned"};
    report_add(report, json_pack("{ss ss ss ss}", "op", operation->name, "variant", variant->name,
                                 "kind", kinds[variant->kind], "summary", operation->summary));
}

static ExitCode list(const Arguments *arguments)
{
    const Operation *only = arguments->operands ? operation_find(arguments->operand[0]) : NULL;
    Report report = report_open(arguments->format, columns);
    for (const Operation *const *operation = operations; *operation; operation++) {
        if (only && only != *operation)
            continue;
        add_row(&report, *operation, &default_variant);
        for (const Variant *variant = variants; variant->name; variant++)
            if (operation_has(*operation, variant))
                add_row(&report, *operation, variant);
    }
    report_close(&report);
    return EXIT_DONE;
}

const Command list_command = {
    .name = "list",
    .operands = "[OP]",
    .max_operands = 1,
    .summary = "list the operations and their variants",
    .details = "Lists the variants that 'flag run' takes, of one operation or of all.",
    .examples = "  flag list\n"
                "  flag list chol --json",
    .has_rows = true,
    .main = list,
};
