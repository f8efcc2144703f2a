/* flag run: every combination of the chosen types, shapes, storage, triangles, variants,
 * strategies, look-ahead, block sizes and thread blocks, timed and checked. */
#include <stdlib.h>
#include <string.h>

#include "core/command.h"
#include "core/output.h"
#include "measure/matrix.h"
#include "measure/sweep.h"
#include "measure/timing.h"
#include "operations/catalog.h"
#include "plot/figure.h"
#include "studies/run_options.h"
#include "studies/study.h"
#include "user/verify_operation.h"
#include "user/watch.h"

static const Choice kernel_names[] = {{"auto", FLAG_KERNELS_AUTO},
                                      {"cublas", FLAG_KERNELS_CUBLAS},
                                      {"own", FLAG_KERNELS_OWN},
                                      {"portable", FLAG_KERNELS_PORTABLE},
                                      {0}};

static bool is_named(const Variant *variant, const char *item, FLAG_Variant_kind kind)
{
    const char *number = strstr(variant->name, "_var");
    return strcmp(item, variant->name) == 0 ||
           (variant->driver && strcmp(item, variant->driver) == 0) ||
           (variant->kind == kind && strcmp(item, "all") == 0) ||
           (variant->kind == kind && number && strcmp(item, number + strlen("_var")) == 0);
}

static void parse_variant(List *list, const char *option, const char *item, const void *context)
{
    const Sweep *sweep = context;
    const int before = list->count;
    const bool skips = sweep->batched && strcmp(item, "all") == 0;
    if (strcmp(item, "default") == 0)
        list_append(list, option, 0);
    FOR_EACH_VARIANT (variant, sweep->operation)
        if (!(skips && variant->tall) &&
            is_named(variant, item, sweep->unblocked ? FLAG_UNBLOCKED : FLAG_BLOCKED))
            list_append(list, option, variant - sweep->operation->variants);
    if (list->count == before && strcmp(item, "all") != 0)
        refuse("%s: %s has no variant '%s'; see 'flag list %s'", option, sweep->operation->name,
               item, sweep->operation->name);
}

static bool is_extent(const FLAG_Operand *operand, const char *size)
{
    return strcmp(operand->rows, size) == 0 || strcmp(operand->columns, size) == 0;
}

/* The file is the first operand, and leaves the sizes of the others open. */
static void check_input(const Sweep *sweep, const char *const *option)
{
    const Operation *operation = sweep->operation;
    const FLAG_Operand *first = operation->operands;
    if (!operand_is_read(first) || first->elements != FLAG_SCALARS)
        refuse("--input is for the first operand, but %s of %s is no input of the type that --type "
               "chooses",
               first->name, operation->name);
    const Sizes sizes = operation_sizes(operation);
    const bool square = operation_is_square(operation);
    for (int k = 0; k < sizes.count; k++) {
        const char *size = sizes.name[k];
        const bool is_m = strcmp(size, "m") == 0, is_n = strcmp(size, "n") == 0;
        if (is_extent(first, size) && (is_m || is_n) &&
            (square ? option[M] || option[N] : option[is_m ? M : N] != NULL))
            refuse("--input gives the size, so leave out -n and -m");
        if (is_extent(first, size) && sweep->shapes.more[k].count > 0)
            refuse("--input gives the size %s, so leave that out", size);
    }
}

static void parse_sizes(Sweep *sweep, const char *const *option)
{
    const char *n = problem_default_size(), *nb = problem_default_block_size();
    const char *width = problem_default_width();
    if (option[BATCH]) {
        n = "32";
        nb = "8";
    }
    if (option[STEPS]) {
        n = sweep->unblocked ? "4" : "9";
        width = sweep->unblocked ? "1" : "3";
        nb = "3";
    }
    if (option[INPUT] && (option[KL] || option[KU]))
        refuse("--input gives the widths, so leave out --kl and --ku");

    sweep->shapes = shapes_parse(sweep->operation, option[M], option[N], option[KL], option[KU]);
    shapes_parse_more(&sweep->shapes, sweep->operation, option[K], option[SIZE]);
    if (option[BATCH])
        sweep->shapes.members = list_of_numbers("--batch", option[BATCH], 1);
    if (option[INPUT])
        check_input(sweep, option);
    else
        shapes_complete(&sweep->shapes, sweep->operation, n, width);
    sweep->block_sizes = list_of_numbers("--nb", given_or(option[NB], nb), 1);
}

/* An operation that is composed of others has its default alone. A user's has few variants, and all
 * of them run. */
static void parse_variants(Sweep *sweep, const char *const *option)
{
    const bool plain = option[UNBLOCKED] || option[STEPS] || option[RAW];
    const char *usual = option[THREADS]             ? "streams"
                        : option[COMPARE] && !plain ? "default"
                        : plain                     ? "all"
                                                    : "all,default";
    const char *names = given_or(option[VARIANT], usual);
    if (option[THREADS] && sweep->operation != &qr_operation)
        refuse("--threads is for the variant streams of qr, and for cg");
    if (option[VARIANT] || sweep->unblocked || operation_is_builtin(sweep->operation))
        sweep->variants = list_parse("--variant", names, parse_variant, sweep);
    else
        FOR_EACH_VARIANT (variant, sweep->operation)
            list_append(&sweep->variants, "--variant", variant - sweep->operation->variants);
    if (sweep->variants.count == 0 && sweep->unblocked)
        refuse("%s has no unblocked variants", sweep->operation->name);
    if (sweep->variants.count == 0)
        list_append(&sweep->variants, "--variant", 0);
}

static void warn_if_unused(const Sweep *sweep, const char *option, FLAG_Variant_kind kind)
{
    for (int k = 0; k < sweep->variants.count; k++)
        if (sweep_variant(sweep, k)->kind == kind)
            return;
    warning("%s has no effect on these variants", option);
}

/* Appends x and y. */
static void parse_thread_block(List *list, const char *option, const char *item,
                               const void *context)
{
    (void)context;
    const Pair block = one_pair(option, item, "128x8");
    if (FLAG_Set_thread_block(block.x, block.y))
        refuse("%s %s: %s", option, item, FLAG_Status_message());
    require(FLAG_Set_thread_block(0, 0));
    list_append(list, option, block.x);
    list_append(list, option, block.y);
}

static void parse_threads(Sweep *sweep, const char *text)
{
    sweep->thread_blocks = list_parse("--threads", text, parse_thread_block, NULL);
    for (int k = 0; k < sweep->variants.count; k++)
        if (variant_takes_threads(sweep_variant(sweep, k)))
            return;
    refuse("--threads is for the variant streams, which --variant leaves out");
}

/* Look-ahead would split the calls of --steps and overlap the shares of --breakdown. The loops of
   --raw have none, so by default their counterparts go without it too. */
static void parse_lookahead(Sweep *sweep, const char *const *option)
{
    const bool sequential = option[STEPS] || option[BREAKDOWN];
    const char *usual = sequential || option[RAW] ? "off" : "on";
    sweep->lookaheads =
        list_of_choices("--lookahead", given_or(option[LOOKAHEAD], usual), switch_names);
    for (int k = 0; sequential && k < sweep->lookaheads.count; k++)
        if (sweep->lookaheads.value[k])
            refuse("%s needs look-ahead off; --trace shows a run with it",
                   option[STEPS] ? "--steps" : "--breakdown");
}

static void check_batch(const Sweep *sweep, const char *const *option)
{
    if (!operation_takes_batches(sweep->operation))
        refuse("--batch is for chol, lu, lu-nopiv, qr, lstsq, the BLAS, and your own operations on "
               "dense matrices");
    if (option[INPUT] || option[RAW])
        refuse("--batch does not go with %s", option[INPUT] ? "--input" : "--raw");
    for (int k = 0; k < sweep->strategies.count; k++)
        if (sweep->strategies.value[k] != FLAG_STRATEGY_DEVICE)
            refuse("the leaves of a batch run on the device, so leave out --diag");
    for (int k = 0; k < sweep->variants.count; k++)
        if (sweep_variant(sweep, k)->tall)
            refuse("%s is for one tall matrix, and takes no batch", sweep_variant(sweep, k)->name);
}

static void parse_options(Sweep *sweep, const char *const *option)
{
    sweep->unblocked = option[UNBLOCKED];
    sweep->batched = option[BATCH];
    sweep->input = option[INPUT];
    sweep->keeps_type = !option[TYPE];
    sweep->transfers = option[TRANSFERS];
    sweep->peer = option[PEER];
    sweep->compare = option[COMPARE];
    sweep->raw = option[RAW];
    sweep->steps = option[STEPS];
    sweep->breakdown = option[BREAKDOWN];
    sweep->trace = option[TRACE];
    if (sweep->raw && !uses_gpu())
        refuse("--raw calls cuBLAS, so it needs the cuda backend");
    if (option[UPLO] && !operation_has_uplo(sweep->operation))
        refuse("%s works on the whole matrix, so leave out --uplo", sweep->operation->name);
    if (option[STORAGE] && !operation_is_banded(sweep->operation))
        refuse("%s takes dense matrices, so leave out --storage", sweep->operation->name);
    if (sweep->compare && !operation_builtin(sweep->operation)->dense)
        refuse("--compare is for band-lu and band-chol");

    const char *strategies = option[RAW] ? "imp2"
                             : option[STEPS] || option[THREADS] || option[COMPARE] || option[BATCH]
                                 ? "device"
                                 : "all";
    const char *kernels = given_or(option[KERNELS], option[RAW] ? "cublas" : "auto");
    parse_variants(sweep, option);
    sweep->strategies =
        list_of_choices("--diag", given_or(option[DIAG], strategies), strategy_names);
    sweep->types = list_of_choices("--type", given_or(option[TYPE], "d"), type_names);
    sweep->storages =
        list_of_choices("--storage", given_or(option[STORAGE], "band"), storage_names);
    sweep->uplos = list_of_choices("--uplo", given_or(option[UPLO], "lower"), uplo_names);
    if (option[BATCH])
        check_batch(sweep, option);
    parse_sizes(sweep, option);
    if (option[THREADS])
        parse_threads(sweep, option[THREADS]);
    if (option[NB])
        warn_if_unused(sweep, "--nb", FLAG_BLOCKED);
    if (option[UNBLOCKED])
        warn_if_unused(sweep, "--unblocked", FLAG_UNBLOCKED);
    parse_lookahead(sweep, option);
    require(FLAG_Set_kernels((FLAG_Kernels)choice_value("--kernels", kernels, kernel_names)));
}

static json_t *run_operation(const Arguments *arguments, bool *sound)
{
    Sweep sweep = {.operation = operation_find(arguments->operand[0])};
    if (arguments->option[UPDATES])
        refuse("--updates is for block-lu");
    if (arguments->option[DOT])
        refuse("--dot is for cg");
    if (arguments->option[TIMEOUT] && operation_is_builtin(sweep.operation))
        refuse("--timeout is for slsqp, and for operations of your own");
    if (arguments->option[TIMEOUT])
        watch_set_limit(seconds_parse("--timeout", arguments->option[TIMEOUT]));
    command_start(arguments, true);
    parse_options(&sweep, arguments->option);
    *sound = operation_is_sound(sweep.operation, &sweep.types);
    return sweep_run(&sweep, arguments->format);
}

static ExitCode run(const Arguments *arguments)
{
    const char *plot = arguments->option[PLOT], *trace = arguments->option[TRACE];
    output_spare(arguments->option[INPUT]);
    if (plot)
        figure_check("--plot", plot);
    if (trace)
        output_check("--trace", trace, NULL);

    const Study *study = study_find(arguments->operand[0]);
    bool all_passed = true;
    json_t *rows =
        study ? study_run(study, &run_command, arguments) : run_operation(arguments, &all_passed);
    for (size_t k = 0; k < json_array_size(rows); k++)
        all_passed &= timing_passed(json_array_get(rows, k));
    if (plot)
        figure_save_results(rows, plot);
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
            [UNBLOCKED] = {"unblocked", 0, NULL, "numbers and 'all' mean the unblocked variants"},
            [DIAG] = {"diag", 0, "LIST", "diagonal-block strategies: imp1, imp2, device (all)"},
            [KERNELS] = {"kernels", 0, "NAME",
                         "for GEMM, SYRK, TRSM: auto, cublas, own or portable"},
            [LOOKAHEAD] = {"lookahead", 0, "LIST",
                           "on, off (on; off with --steps, --breakdown, --raw)"},
            [TYPE] = {"type", 0, "LIST", "s, d, c, z (d, or the type of the input)"},
            [UPLO] = {"uplo", 0, "LIST", "lower, upper (lower)"},
            [N] = {NULL, 'n', "SIZES", "columns (4096 on a GPU, 1024 on the host)"},
            [M] = {NULL, 'm', "SIZES", "rows (as many as columns)"},
            [K] = {NULL, 'k', "SIZES", "a third size, as of gemm (as many as columns)"},
            [SIZE] = {"size", 0, "LIST", "any other sizes, as in p=8,16,q=3 (the same)"},
            [KL] = {"kl", 0, "SIZES", "a band's lower widths (256 on a GPU, 64 on the host)"},
            [KU] = {"ku", 0, "SIZES", "its upper widths (the same as the lower)"},
            [STORAGE] = {"storage", 0, "LIST", "where it is factored: band, full (band)"},
            [BATCH] = {"batch", 0, "SIZES", "so many matrices at once (then -n 32, --nb 8)"},
            [NB] = {"nb", 0, "SIZES", "block sizes (256 on a GPU, 128 on the host)"},
            [THREADS] = {"threads", 0, "LIST",
                         "thread blocks: as 128x8 for qr's streams, or 128 for cg"},
            [DOT] = {"dot", 0, "NAME", "for cg's teaching kernels: atomic, reduced or blas"},
            [TIMEOUT] = {"timeout", 0, "SECONDS", "for slsqp's peer (60), or for a call in NAME.c"},
            [UPDATES] = {"updates", 0, "COUNT", "columns that block-lu replaces (256)"},
            [INPUT] = {"input", 0, "A.mtx", "use this matrix, not a random one"},
            [TRANSFERS] = {"transfers", 0, NULL, "time the way from host memory and back too"},
            [PEER] = {"peer", 0, NULL, "add a row for cuSOLVER, or LAPACK (host, bands)"},
            [COMPARE] = {"compare", 0, NULL, "a band by GPU and CPU, each banded and full"},
            [RAW] = {"raw", 0, NULL, "add rows for the variants written in raw cuBLAS calls"},
            [STEPS] = {"steps", 0, NULL, "draw each iteration of a small matrix, with its updates"},
            [BREAKDOWN] = {"breakdown", 0, NULL, "split the time: diagonal, transfers, updates"},
            [TRACE] = {"trace", 0, "F.json", "write a timeline for Perfetto"},
            [PLOT] = {"plot", 0, "F.svg", "draw the results with gnuplot"},
        },
    .takes_words = true,
    .has_rows = true,
    .main = run,
};
