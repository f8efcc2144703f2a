/* A group is the variants that one search takes: FLAG's own, or a single one of the user's. */
#ifndef DRIVERS_TUNE_GROUP_H
#define DRIVERS_TUNE_GROUP_H

#include "core/text.h"
#include "measure/operation.h"

enum { MAX_GROUPS = 64, ENTRY_NAME_BYTES = 256 };

typedef struct Settings {
    const char *variant;
    const Variant *direct; /* what to call, or NULL for the default call under an entry */
    FLAG_Dim nb;           /* 0 for a variant that takes none */
    FLAG_Strategy strategy;
    bool lookahead;
} Settings;

typedef struct Group {
    const Operation *operation;
    bool is_users;
    char entry[ENTRY_NAME_BYTES]; /* its name in the tuning table, or empty if it has no entries */
    int count;
    Settings variants[FLAG_MAX_VARIANTS]; /* with their first two members alone */
} Group;

/* As FLAG_Tuning_set_for takes it. */
typedef struct Key {
    const char *entry;
    FLAG_Datatype type;
    int count;
    FLAG_Dim sizes[MAX_SIZES + 2];
} Key;

bool settings_are_equal(Settings a, Settings b);

/* For a direct call of the variant, before any search. */
Settings settings_as_usual(const Variant *variant);

/* Whether the operation's default call follows the table. */
bool operation_follows_table(const Operation *operation);

/* Those that an entry may name, or else the blocked ones. A user's operation has none. */
Group group_of_library(const Operation *operation);
Group group_of_user(const Operation *operation, const Variant *variant);

Key group_key(const Group *group, FLAG_Datatype type, Shape shape);

/* These two work on the context's table. */
FLAG_Error key_set(const Key *key, Settings settings);

/* Returns whether the table, or the built-in defaults, have settings for the group. */
bool group_get(const Group *group, const Key *key, Settings *settings);

/* Appends how a program gets the settings of a user's variant. */
void group_explain(Text *text, const Group *group, FLAG_Datatype type);

#endif
