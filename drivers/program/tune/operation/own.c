#include "own.h"

#include <ctype.h>
#include <stddef.h>
#include <stdlib.h>
#include <unistd.h>

#include "check/trial.h"
#include "commands/sweep_options.h"
#include "try/child.h"
#include "try/verify.h"
#include "tune/tune.h"

/* ---- Choosing ---- */

static void add(OwnVariants *own, Candidate candidate)
{
    if (own->count == (int)LENGTH(own->all))
        refuse("more than %d variants of your own", own->count);
    for (int k = 0; k < own->count; k++)
        if (strcmp(own->all[k].source.name, candidate.source.name) == 0)
            refuse("two variants have the name %s", candidate.source.name);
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
    if (!has_file(own, path))
        add(own, candidate_build(operation, path, arguments->operand + 2, arguments->operands - 2,
                                 arguments->format));
}

/* Those that --variant can name: FLAG's, or else the ones in the operation's file. */
static Group nameable(const Operation *operation)
{
    Group group = group_of_library(operation);
    if (!operation_is_builtin(operation) || operation_builtin(operation)->tunes_apart)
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

    Group library = group_of_library(operation);
    const int of_library = library.count;
    library.count = 0;
    for (int k = 0; k < all.count; k++) {
        if (wanted[k] && k < of_library) {
            library.variants[library.count++] = all.variants[k];
        } else if (wanted[k]) {
            Candidate listed = {.source.operation = operation, .variant = *all.variants[k].direct};
            snprintf(listed.source.name, sizeof listed.source.name, "%s", listed.variant.name);
            add(own, listed);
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

static const Candidate *candidate_of(const Variant *variant)
{
    if (!variant || variant->adapter != trial_call)
        return NULL;
    return (const Candidate *)((const char *)variant - offsetof(Candidate, variant));
}

const Variant *own_load(Candidate *candidate)
{
    if (candidate->source.path)
        candidate_load(candidate);
    candidate->variant.adapter = trial_call;
    return &candidate->variant;
}

void own_announce(const Variant *variant, const Problem *problem)
{
    const Candidate *candidate = candidate_of(variant);
    if (!candidate)
        return;
    const Case where = case_of(problem, variant);
    candidate_announce(candidate, &where, problem);
}

void own_reject(const Variant *variant)
{
    if (!candidate_of(variant))
        return;
    Finding finding = {.where = *child_case()};
    finding_add(&finding, FAULT_WRONG_RESULT,
                "Its residual is too large when it is timed. flag try shows more for these sizes.");
    child_give_up(&finding);
}
