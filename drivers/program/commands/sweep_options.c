#include "sweep_options.h"

#include <string.h>

#include "core/output.h"
#include "measure/matrix.h"
#include "measure/timing.h"
#include "operations/catalog.h"
#include "plot/figure.h"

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

bool sweep_names_file(const char *item)
{
    const char *suffix = strrchr(item, '.');
    return suffix && strcmp(suffix, ".c") == 0;
}

static void parse_variant(List *list, const char *option, const char *item, const void *context)
{
    const Sweep *sweep = context;
    const int before = list->count;
    const bool skips = sweep->batched && strcmp(item, "all") == 0;
    if (sweep->own_count > 0 && sweep_names_file(item))
        return;
    if (strcmp(item, "default") == 0)
        list_append(list, option, 0);
    FOR_EACH_VARIANT (variant, sweep->operation)
        if (!(skips && variant->tall) &&
            is_named(variant, item, sweep->unblocked ? FLAG_UNBLOCKED : FLAG_BLOCKED))
            list_append(list, option, variant - sweep->operation->variants);
    if (list->count == before && strcmp(item, "all") != 0)
        refuse("%s: %s has no variant '%s'; see 'flag list %s'", option, sweep->operation->name,
               item, given_or(operation_path(sweep->operation), sweep->operation->name));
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
        width = "4";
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
   of them run. Those of flag try come first, and have the steps to themselves. */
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
    for (int k = 0; k < sweep->own_count; k++)
        list_append(&sweep->variants, "--variant", FIRST_OWN_VARIANT + k);
    if (sweep->own_count > 0 && option[STEPS] && !option[VARIANT])
        return;
    if (option[VARIANT] || option[UNBLOCKED] || operation_is_builtin(sweep->operation)) {
        const List listed = list_parse("--variant", names, parse_variant, sweep);
        for (int k = 0; k < listed.count; k++)
            list_append(&sweep->variants, "--variant", listed.value[k]);
    } else {
        FOR_EACH_VARIANT (variant, sweep->operation)
            list_append(&sweep->variants, "--variant", variant - sweep->operation->variants);
    }
    if (sweep->variants.count == 0 && sweep->unblocked)
        refuse("%s has no unblocked variants", sweep->operation->name);
    if (sweep->variants.count == 0)
        list_append(&sweep->variants, "--variant", 0);
}

/* No library has a routine for a user's operation, so its reference is the peer. */
static void add_reference(Sweep *sweep)
{
    say("the peer is the reference, %s", operation_reference(sweep->operation)->name);
    for (int k = 0; k < sweep->variants.count; k++)
        if (sweep->variants.value[k] == 0)
            return;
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
        refuse("--batch is for the built-in operations, and for your own on dense matrices");
    if (option[INPUT] || option[RAW] || option[COMPARE])
        refuse("--batch does not go with %s", option[INPUT] ? "--input"
                                              : option[RAW] ? "--raw"
                                                            : "--compare");
    for (int k = 0; k < sweep->strategies.count; k++)
        if (sweep->strategies.value[k] != FLAG_STRATEGY_DEVICE)
            refuse("the leaves of a batch run on the device, so leave out --diag");
    for (int k = 0; k < sweep->variants.count; k++)
        if (sweep_variant(sweep, k)->tall)
            refuse("%s is for one tall matrix, and takes no batch", sweep_variant(sweep, k)->name);
}

void sweep_parse(Sweep *sweep, const char *const *option)
{
    sweep->unblocked =
        option[UNBLOCKED] || (sweep->own_count > 0 && sweep->own[0]->kind == FLAG_UNBLOCKED);
    sweep->batched = option[BATCH];
    sweep->input = option[INPUT];
    sweep->keeps_type = !option[TYPE];
    sweep->transfers = option[TRANSFERS];
    sweep->peer = option[PEER] && operation_is_builtin(sweep->operation);
    sweep->compare = option[COMPARE];
    sweep->raw = option[RAW];
    sweep->steps = option[STEPS];
    sweep->breakdown = option[BREAKDOWN];
    sweep->trace = option[TRACE];
    if (sweep->raw && !uses_gpu())
        refuse("--raw calls cuBLAS, so it needs the cuda backend");
    if (sweep->raw && !operation_is_builtin(sweep->operation))
        refuse("--raw is for the built-in variants that have a form in raw cuBLAS calls");
    if (option[UPLO] && !operation_has_uplo(sweep->operation))
        refuse("%s works on the whole matrix, so leave out --uplo", sweep->operation->name);
    if (option[STORAGE] && !operation_is_banded(sweep->operation))
        refuse("%s takes dense matrices, so leave out --storage", sweep->operation->name);
    if (sweep->compare && !operation_builtin(sweep->operation)->dense)
        refuse("--compare is for band-lu and band-chol");

    const char *strategies = option[RAW] ? "imp2"
                             : option[STEPS] || option[THREADS] || option[COMPARE] ||
                                     option[BATCH] || sweep->own_count > 0 ||
                                     operation_builtin(sweep->operation)->no_leaves
                                 ? "device"
                                 : "all";
    const char *kernels = given_or(option[KERNELS], option[RAW] ? "cublas" : "auto");
    parse_variants(sweep, option);
    if (option[PEER] && !sweep->peer)
        add_reference(sweep);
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
    sweep_prepare(sweep);
}

void sweep_check_outputs(const char *const *option)
{
    output_spare(option[INPUT]);
    if (option[PLOT])
        figure_check("--plot", option[PLOT]);
    if (option[TRACE])
        output_check("--trace", option[TRACE], NULL);
}
