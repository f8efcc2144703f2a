/* A tuning table in memory. */
#ifndef FLAG_TUNING_TABLE_H
#define FLAG_TUNING_TABLE_H

#include <flag.h>

/* What a table has to know of a variant that its entries may name. */
typedef struct flag_variant {
    const char *name;
    FLAG_Method method;
    bool blocked; /* it takes a block size */
    bool tall;    /* it is meant for tall matrices alone */
} flag_variant;

/* Ends with a NULL name. The algorithms set it as the library is loaded, and it never changes. */
extern const flag_variant *flag_variants;

enum { NO_VARIANT = -1 };

/* What is to be factored. */
typedef struct flag_problem {
    FLAG_Method method;
    FLAG_Datatype type;
    FLAG_Dim m, n;
} flag_problem;

/* How. */
typedef struct flag_choice {
    int variant; /* its place in flag_variants */
    FLAG_Dim nb; /* 0 in the entries of a variant that is not blocked */
    FLAG_Strategy strategy;
    bool lookahead;
} flag_choice;

typedef struct flag_tuned {
    flag_problem problem;
    flag_choice choice;
    bool unsaved;
    FLAG_Dim line; /* of the file that it was read from */
} flag_tuned;

/* Starts as {0}. The entries are in order of their problems, which differ. */
typedef struct flag_table {
    flag_tuned *entries;
    size_t count, room;
} flag_table;

/* NO_VARIANT if the method has none of that name. */
int flag_variant_named(FLAG_Method method, const char *name);

/* nb, or 0 for a variant that is not blocked. */
FLAG_Dim flag_variant_block_size(int variant, FLAG_Dim nb);

/* Whether the variant is meant for that shape. */
bool flag_variant_suits(int variant, flag_problem problem);

/* What is wrong with an entry whose constants are in range, or NULL. */
const char *flag_tuned_fault(const flag_tuned *entry);

/* Adds an entry, or replaces the one for its problem. Returns whether there was memory for it. */
bool flag_table_put(flag_table *table, flag_tuned entry);

/* For filling a table at once: adds an entry at the end, out of order, if there is memory. */
bool flag_table_append(flag_table *table, flag_tuned entry);

/* Then restores the order. Returns the first line that repeats a problem, or 0 if none does. */
FLAG_Dim flag_table_sort(flag_table *table);

/* The nearest entry that is near enough, or NULL. */
const flag_tuned *flag_table_find(const flag_table *table, flag_problem problem);

void flag_table_clear(flag_table *table);

#endif
