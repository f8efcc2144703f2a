/* A tuning table in memory. */
#ifndef FLAG_TUNING_TABLE_H
#define FLAG_TUNING_TABLE_H

#include <flag.h>

typedef enum flag_variant {
    VARIANT_1,
    VARIANT_2,
    VARIANT_3,
    VARIANT_4,
    VARIANT_5,
    VARIANT_TSQR,
    VARIANT_CHOLQR,
    NO_VARIANT
} flag_variant;

extern const char *const flag_variant_names[NO_VARIANT];

/* What is to be factored. */
typedef struct flag_problem {
    FLAG_Method method;
    FLAG_Datatype type;
    FLAG_Dim m, n;
} flag_problem;

/* How. */
typedef struct flag_choice {
    flag_variant variant;
    FLAG_Dim nb; /* of no use to CholeskyQR2, and 0 in its entries */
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

/* NO_VARIANT if there is none of that name. */
flag_variant flag_variant_named(const char *name);
bool flag_method_has(FLAG_Method method, flag_variant variant);

/* Whether the variant is meant for that shape. */
bool flag_variant_suits(flag_variant variant, flag_problem problem);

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
