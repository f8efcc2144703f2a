#include "own.h"

#include <ctype.h>
#include <stddef.h>
#include <stdlib.h>
#include <unistd.h>

#include "commands/sweep_options.h"
#include "core/output.h"
#include "try/child.h"
#include "try/compiler.h"
#include "try/trial.h"
#include "try/verify.h"
#include "tune/tune.h"

/* ---- Choosing ---- */

static void add(OwnVariants *own, Candidate candidate, const Arguments *arguments)
{
    if (own->count == (int)LENGTH(own->all))
        refuse("more than %d variants of your own", own->count);
    for (int k = 0; k < own->count; k++)
        if (strcmp(own->all[k].source.name, candidate.source.name) == 0)
            refuse("two variants have the name %s", candidate.source.name);
    if (arguments->option[TUNE_TIMEOUT])
        candidate.timeout = seconds_parse("--timeout", arguments->option[TUNE_TIMEOUT]);
    own->all[own->count++] = candidate;
}

static bool has_file(const OwnVariants *own, const char *path)
{
    for (int k = 0; k < own->count; k++)
        if (own->all[k].source.path && strcmp(own->all[k].source.path, path) == 0)
            return true;
    return false;
}

/* The files after the first are helpers of each variant. */
static void add_file(OwnVariants *own, const Operation *operation, const char *path,
                     const Arguments *arguments)
{
    if (has_file(own, path))
        return;
    if (arguments->operands - 2 > MAX_HELPER_FILES)
        refuse("more than %d files that the variants call", MAX_HELPER_FILES);
    char *helpers[MAX_HELPER_FILES];
    int count = 0;
    for (int k = 2; k < arguments->operands; k++)
        if (strcmp(arguments->operand[k], path) != 0)
            helpers[count++] = arguments->operand[k];
    output_spare(path);
    add(own, candidate_build(operation, path, helpers, count, arguments->format), arguments);
}

/* Those that --variant can name: FLAG's, or else the ones in the operation's file. */
static Group nameable(const Operation *operation)
{
    Group group = group_of_library(operation);
    if (!operation_is_builtin(operation))
        FOR_EACH_VARIANT (variant, operation)
            group.variants[group.count++] = (Settings){variant->name, .direct = variant};
    return group;
}

static void mark(bool wanted[static FLAG_MAX_VARIANTS], const Group *group, const char *item)
{
    Choice names[FLAG_MAX_VARIANTS + 1] = {0};
    for (int k = 0; k < group->count; k++)
        names[k] = (Choice){group->variants[k].variant, k};
    char name[ENTRY_NAME_BYTES];
    snprintf(name, sizeof name, "%s%s", isdigit((unsigned char)*item) ? "blk_var" : "", item);
    const List named = list_of_choices("--variant", name, names);
    for (int k = 0; k < named.count; k++)
        wanted[named.value[k]] = true;
}

Group own_parse(OwnVariants *own, const Operation *operation, const Arguments *arguments)
{
    if (arguments->operands > 1)
        add_file(own, operation, arguments->operand[1], arguments);
    const Group all = nameable(operation);
    bool wanted[FLAG_MAX_VARIANTS] = {false};
    Text names = {0};
    text_print(&names, "%s", given_or(arguments->option[TUNE_VARIANT], "all"));
    own->names = names.bytes;
    for (char *rest = own->names, *item; (item = strsep(&rest, ","));) {
        if (sweep_names_file(item))
            add_file(own, operation, item, arguments);
        else if (arguments->operands < 2 || strcmp(item, own->all->source.name) != 0)
            mark(wanted, &all, item);
    }

    for (int k = 2; k < arguments->operands; k++)
        if (!has_file(own, arguments->operand[k]))
            say("%s is only linked; --variant %s would search it too", arguments->operand[k],
                arguments->operand[k]);

    Group library = all;
    library.count = 0;
    for (int k = 0; k < all.count; k++) {
        if (wanted[k] && operation_is_builtin(operation)) {
            library.variants[library.count++] = all.variants[k];
        } else if (wanted[k]) {
            Candidate listed = {.source.operation = operation, .variant = *all.variants[k].direct};
            snprintf(listed.source.name, sizeof listed.source.name, "%s", listed.variant.name);
            add(own, listed, arguments);
        }
    }
    return library;
}

void own_close(OwnVariants *own)
{
    for (int k = 0; k < own->count; k++)
        if (own->all[k].source.path)
            close(own->all[k].library);
    free(own->names);
}

/* ---- Running ---- */

static Case announced;

static FLAG_Error call_or_give_up(const Variant *variant, const FLAG_Obj *operands, FLAG_Dim nb)
{
    const FLAG_Error error = candidate_call(variant, operands, nb);
    if (!error || is_numerical(error))
        return error;
    const Finding finding = trial_error(&announced);
    child_give_up(&finding);
}

static const Candidate *candidate_of(const Variant *variant)
{
    if (!variant || variant->adapter != call_or_give_up)
        return NULL;
    return (const Candidate *)((const char *)variant - offsetof(Candidate, variant));
}

const Variant *own_load(Candidate *candidate)
{
    if (candidate->source.path)
        candidate_load(candidate);
    candidate->variant.adapter = call_or_give_up;
    return &candidate->variant;
}

void own_announce(const Variant *variant, const Problem *problem)
{
    const Candidate *candidate = candidate_of(variant);
    if (!candidate)
        return;
    announced = case_of(problem, variant);
    candidate_announce(candidate, &announced, problem);
}

void own_reject(const Variant *variant)
{
    if (!candidate_of(variant))
        return;
    Finding finding = {.where = announced};
    finding_add(&finding, FAULT_WRONG_RESULT,
                "Its residual is too large when it is timed. flag try shows more for these sizes.");
    child_give_up(&finding);
}
