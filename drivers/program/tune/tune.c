/* flag tune */
#include "tune.h"

#include <limits.h>

#include "commands/sweep_options.h"
#include "core/nlopt_calls.h"
#include "methods.h"

static void refuse_options(const Arguments *arguments, int first, int last, const char *form)
{
    for (int k = first; k <= last; k++) {
        const Option *option = &tune_command.options[k];
        const char letter[] = {option->letter, '\0'};
        if (arguments->option[k])
            refuse("%s%s is for tuning %s; see 'flag tune --help'", option->name ? "--" : "-",
                   given_or(option->name, letter), form);
    }
}

static ExitCode tune(const Arguments *arguments)
{
    const char *const *option = arguments->option;
    const bool program = option[TUNE_PARAM];
    if (program && arguments->verbatim != arguments->operands)
        refuse("put -- between the options and the command");
    if (!program && arguments->verbatim > 0)
        refuse("a command needs something to tune: give --param NAME=LO:HI");
    for (int k = 1; !program && k < arguments->operands; k++)
        if (!sweep_names_file(arguments->operand[k]))
            refuse("unexpected argument '%s'; see 'flag tune --help'", arguments->operand[k]);
    if (program)
        refuse_options(arguments, TUNE_TYPE, TUNE_DRY_RUN, "an operation");
    else
        refuse_options(arguments, TUNE_PARAM, TUNE_RESTART, "a command, with --param");

    const char *budget = given_or(option[TUNE_BUDGET], program ? "100" : "20");
    const Plan plan = {
        list_of_choices("--method", given_or(option[TUNE_METHOD], "hybrid"), search_method_names),
        (int)one_number("--budget", budget, 1, MAX_EVALUATIONS),
        (uint32_t)one_number("--seed", given_or(option[TUNE_SEED], "0"), 0, UINT32_MAX)};
    for (int k = 0; k < plan.methods.count; k++)
        if (plan.methods.value[k] <= METHOD_BANDIT)
            nlopt_require();
    return (program ? tune_program : tune_operation)(arguments, &plan);
}

const Command tune_command = {
    .name = "tune",
    .operands = "OP [FILE.c [MORE.c ...]] | COMMAND",
    .min_operands = 1,
    .max_operands = INT_MAX,
    .summary = "find the fastest settings of an operation, or of any command",
    .details = "flag tune OP searches the variants, block sizes, strategies and look-ahead of\n"
               "an operation for each type and shape, and checks every result. The winners go\n"
               "into the table for this model of GPU or CPU, which FLAG_Chol, FLAG_Lstsq and\n"
               "their like then follow; the BLAS do not. FLAG_TUNING names its folder, or is\n"
               "'off'. OP may be a file of yours. FILE.c holds a variant of yours, and MORE.c\n"
               "what it calls. Its best settings get an entry that your program can read.\n\n"
               "flag tune --param NAME=VALUES -- COMMAND searches the parameters of any program.\n"
               "VALUES is LO:HI, LO:HI:STEP or a list with commas. The value replaces {NAME} in\n"
               "the command, and is in its environment as NAME. No shell is involved. After an\n"
               "interrupt, the same line goes on where it stopped.",
    .examples =
        "  flag tune chol -n 1024,2048,4096 --type d,z\n"
        "  flag tune lstsq -m 100000 -n 32,128\n"
        "  flag tune band-lu -n 20000 --kl 16,256\n"
        "  flag tune chol my_chol.c -n 2048\n"
        "  flag tune ldlt.c\n"
        "  flag tune lu -n 512 --method hybrid,exhaustive --dry-run\n"
        "  flag tune --param tile=8:256:8 --param OMP_NUM_THREADS=1:16 -- ./blur --tile {tile}\n"
        "  flag tune --param nb=32:512:32 --objective max --after GFLOP/s -- ./gemm {nb}\n"
        "  flag tune --param O=1,2,3,s --param u=,-funroll-loops --objective min -- \\\n"
        "      sh -c 'cc -O$O $u kernel.c -o kernel && ./kernel'",
    .options =
        {
            [TUNE_METHOD] = {"method", 0, "LIST", "hybrid, bandit, random, exhaustive (hybrid)"},
            [TUNE_BUDGET] = {"budget", 0, "COUNT", "evaluations (20 a shape, 100 for a command)"},
            [TUNE_SEED] = {"seed", 0, "NUMBER", "for the search's random choices (0)"},
            [TUNE_TIMEOUT] = {"timeout", 0, "SECONDS",
                              "for a command's run (600), or a call of your variant"},
            [TUNE_TYPE] = {"type", 0, "LIST", "OP: s, d, c, z (d)"},
            [TUNE_N] = {NULL, 'n', "SIZES", "OP: columns (4096 on a GPU, 1024 on the host)"},
            [TUNE_M] = {NULL, 'm', "SIZES", "OP: rows (as many as columns)"},
            [TUNE_K] = {NULL, 'k', "SIZES", "OP: a third size, as of gemm (as many as columns)"},
            [TUNE_SIZE] = {"size", 0, "LIST", "OP: any other sizes, as in p=8,16,q=3 (the same)"},
            [TUNE_KL] = {"kl", 0, "SIZES",
                         "OP: a band's lower widths (256 on a GPU, 64 on the host)"},
            [TUNE_KU] = {"ku", 0, "SIZES", "OP: its upper widths (the same as the lower)"},
            [TUNE_VARIANT] = {"variant", 0, "LIST",
                              "OP: numbers, names or files of yours to try (all)"},
            [TUNE_NB] = {"nb", 0, "SIZES", "OP: the block sizes to try (16, 24, 32, 48, ...)"},
            [TUNE_DIAG] = {"diag", 0, "LIST",
                           "OP: the strategies to try: imp1, imp2, device (all)"},
            [TUNE_LOOKAHEAD] = {"lookahead", 0, "LIST", "OP: on, off (both)"},
            [TUNE_DRY_RUN] = {"dry-run", 0, NULL, "OP: search and report, but write no table"},
            [TUNE_PARAM] = {"param", 0, "NAME=VALUES...", "a parameter of the command"},
            [TUNE_OBJECTIVE] = {"objective", 0, "WHAT",
                                "time, or min or max of the last number it prints (time)"},
            [TUNE_AFTER] = {"after", 0, "TEXT", "take the number that follows this text instead"},
            [TUNE_REPEAT] = {"repeat", 0, "COUNT",
                             "an evaluation is the median of so many runs (1)"},
            [TUNE_JOURNAL] = {"journal", 0, "FILE",
                              "keep the evaluations here, and resume from it"},
            [TUNE_RESTART] = {"restart", 0, NULL, "forget the evaluations of an earlier run"},
        },
    .takes_words = true,
    .has_rows = true,
    .main = tune,
};
