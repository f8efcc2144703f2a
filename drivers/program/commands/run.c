/* flag run: every combination of the chosen types, shapes, storage, triangles, variants,
 * strategies, look-ahead, block sizes and thread blocks, timed and checked. */
#include "core/command.h"
#include "measure/timing.h"
#include "operations/catalog.h"
#include "plot/figure.h"
#include "studies/study.h"
#include "sweep_options.h"
#include "try/results.h"

static json_t *run_builtin(const Arguments *arguments, const Operation *operation)
{
    if (arguments->option[TIMEOUT])
        refuse("--timeout is for slsqp, and for operations of your own");
    Sweep sweep = {.operation = operation};
    command_start(arguments, true);
    sweep_parse(&sweep, arguments->option);
    return sweep_run(&sweep, arguments->format);
}

static ExitCode run(const Arguments *arguments)
{
    const Study *study = study_find(arguments->operand[0]);
    const Operation *operation = study ? NULL : operation_find(arguments->operand[0]);
    sweep_check_outputs(arguments->option);
    if (operation && arguments->option[UPDATES])
        refuse("--updates is for block-lu");
    if (operation && arguments->option[DOT])
        refuse("--dot is for cg");
    if (operation && !operation_is_builtin(operation))
        return results_of(&(Attempt){arguments, .operation = operation});

    json_t *rows =
        study ? study_run(study, &run_command, arguments) : run_builtin(arguments, operation);
    const bool all_passed = timing_all_passed(rows);
    if (arguments->option[PLOT])
        figure_save_results(rows, arguments->option[PLOT]);
    json_decref(rows);
    return all_passed ? EXIT_DONE : EXIT_MATHEMATICS;
}

const Command run_command = {
    .name = "run",
    .operands = "OP",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "time and check the variants of an operation",
    .details =
        "Runs the variants of an operation, such as chol, in every combination of the\n"
        "options. Prints the time, the speed and the scaled residual, which passes below\n"
        "30. A LIST has commas. SIZES is a list of numbers and ranges FROM:TO:STEP.\n"
        "OP may be a file NAME.c of your own, as 'flag new operation NAME' writes.\n\n"
        "flag run transfer fits the latency and the bandwidth of the bus to the transfers\n"
        "of imp1 and imp2, and finds the block size at which the two cost the same.\n\n"
        "flag run block-lu times replacing a column of a basis and solving, by the\n"
        "block-LU update and by refactoring.\n\n"
        "flag run cg times a step of conjugate gradients by kernel and threads per block.\n\n"
        "flag run slsqp solves a dense nonlinear program, with --peer beside NLopt.",
    .examples =
        "  flag run chol\n"
        "  flag run chol --variant 1,3 --diag imp1,imp2 -n 512:2048:512 --csv\n"
        "  flag run chol --variant default --diag device --type s,z --peer\n"
        "  flag run lu --variant 5 --diag device -m 2048 -n 512,2048 --lookahead on,off\n"
        "  flag run qr --variant default,tsqr,cholqr --diag device -m 50000 -n 64 --peer\n"
        "  flag run qr -n 1024 --threads 32x32,128x8,512x2 --plot threads.svg\n"
        "  flag run band-lu --diag device -n 4000 --kl 8,64 --ku 8 --storage band,full\n"
        "  flag run band-lu --compare --type s -n 1024 --kl 16,64,256 --plot band.svg\n"
        "  flag run lu --batch 1000 -n 8,32,128 --variant default --peer\n"
        "  flag run eig -n 256,512 --type d,z --peer\n"
        "  flag run hermitian-to-band -k 32 --nb 64,256\n"
        "  flag run chol --input A.mtx --nb 64,128\n"
        "  flag run chol --variant 3 --steps\n"
        "  flag run chol --variant 3 --diag imp1,imp2,device --breakdown --trace chol.json\n"
        "  flag run chol --diag device -n 512:2048:512 --nb 64,128,256 --plot chol.svg\n"
        "  flag run NAME.c -m 2048 -n 64:512:64 --plot mine.svg\n"
        "  flag run block-lu -n 512,1024 --updates 100\n"
        "  flag run cg -n 2500 --variant row,shared,default --threads 16,128\n"
        "  flag run slsqp -n 200 --peer --breakdown\n"
        "  flag run transfer",
    .options =
        {
            [VARIANT] = {"variant", 0, "LIST", "numbers, names, all or default (all,default)"},
            [DIAG] = {"diag", 0, "LIST", "diagonal-block strategies: imp1, imp2, device (all)"},
            [THREADS] = {"threads", 0, "LIST",
                         "thread blocks: as 128x8 for qr's streams, or 128 for cg"},
            [DOT] = {"dot", 0, "NAME", "for cg's teaching kernels: atomic, reduced or blas"},
            [TIMEOUT] = {"timeout", 0, "SECONDS", "for slsqp's peer (60), or for a call in NAME.c"},
            [UPDATES] = {"updates", 0, "COUNT", "columns that block-lu replaces (256)"},
            SWEEP_OPTIONS,
        },
    .takes_words = true,
    .has_rows = true,
    .main = run,
};
