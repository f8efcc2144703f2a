#include "group.h"

#include <stdio.h>
#include <string.h>

bool settings_are_equal(Settings a, Settings b)
{
    return a.direct == b.direct && strcmp(a.variant, b.variant) == 0 && a.nb == b.nb &&
           a.strategy == b.strategy && a.lookahead == b.lookahead;
}

Settings settings_as_usual(const Variant *variant)
{
    const FLAG_Dim nb = one_number("--nb", problem_default_block_size(), 1, INT64_MAX);
    return (Settings){variant->name, variant, variant->kind == FLAG_BLOCKED ? nb : 0,
                      FLAG_STRATEGY_DEVICE, true};
}

bool operation_follows_table(const Operation *operation)
{
    return operation_is_builtin(operation) && FLAG_Tuning_variant_for(operation->name, 0);
}

Group group_of_library(const Operation *operation)
{
    Group group = {.operation = operation};
    if (operation_follows_table(operation)) {
        snprintf(group.entry, sizeof group.entry, "%s", operation->name);
        for (const char *name; (name = FLAG_Tuning_variant_for(operation->name, group.count));)
            group.variants[group.count++] = (Settings){.variant = name};
    } else if (operation_is_builtin(operation)) {
        FOR_EACH_VARIANT (variant, operation)
            if (variant->kind == FLAG_BLOCKED)
                group.variants[group.count++] = (Settings){variant->name, .direct = variant};
    }
    return group;
}

Group group_of_user(const Operation *operation, const Variant *variant)
{
    Group group = {operation, .is_users = true, .count = 1,
                   .variants = {{variant->name, .direct = variant}}};
    if (snprintf(group.entry, sizeof group.entry, "%s/%s", operation->name, variant->name) >=
        ENTRY_NAME_BYTES)
        refuse("the name %s is too long for a tuning table", variant->name);
    return group;
}

/* FLAG's calls know a problem by its matrix, and a user by the sizes of the description. */
Key group_key(const Group *group, FLAG_Datatype type, Shape shape)
{
    const Operation *operation = group->operation;
    Key key = {.entry = group->entry, .type = type};
    if (group->is_users) {
        const Sizes sizes = operation_sizes(operation);
        for (; key.count < sizes.count; key.count++)
            key.sizes[key.count] = *shape_size(operation, &shape, sizes.name[key.count]);
    } else {
        key.sizes[key.count++] = operand_shape(operation, 0, shape).m;
        key.sizes[key.count++] = operand_shape(operation, 0, shape).n;
    }
    if (operation_is_banded(operation)) {
        key.sizes[key.count++] = shape.kl;
        key.sizes[key.count++] = shape.ku;
    }
    return key;
}

FLAG_Error key_set(const Key *key, Settings settings)
{
    return FLAG_Tuning_set_for(key->entry, key->type, key->count, key->sizes, settings.variant,
                               settings.nb, settings.strategy, settings.lookahead);
}

/* A user's variant may have gained or lost its block size since it was tuned. */
bool group_get(const Group *group, const Key *key, Settings *settings)
{
    if (!*group->entry)
        return false;
    *settings = (Settings){0};
    require(FLAG_Tuning_get_for(key->entry, key->type, key->count, key->sizes, &settings->variant,
                                &settings->nb, &settings->strategy, &settings->lookahead));
    if (!group->is_users || !settings->variant)
        return settings->variant;
    settings->variant = group->variants->variant;
    settings->direct = group->variants->direct;
    return (settings->nb > 0) == (settings->direct->kind == FLAG_BLOCKED);
}

void group_explain(Text *text, const Group *group, FLAG_Datatype type)
{
    static const char *const constants[] = {"FLAG_FLOAT", "FLAG_DOUBLE", "FLAG_COMPLEX",
                                            "FLAG_DOUBLE_COMPLEX"};
    const Operation *operation = group->operation;
    const Sizes sizes = operation_sizes(operation);
    const bool banded = operation_is_banded(operation);
    text_print(text,
               "no call of FLAG's runs %s. Your program gets its settings from\n"
               "  FLAG_Tuning_get_for(\"%s\", %s, %d, (FLAG_Dim[]){",
               group->variants->variant, group->entry, constants[type - FLAG_FLOAT],
               sizes.count + 2 * banded);
    for (int k = 0; k < sizes.count; k++)
        text_print(text, "%s%s", k > 0 ? ", " : "", sizes.name[k]);
    text_print(text, "%s}, NULL, &nb, &diag, &lookahead)", banded ? ", kl, ku" : "");
}
