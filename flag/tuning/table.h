/* A tuning table in memory. It knows operations and variants by their names alone. */
#ifndef FLAG_TUNING_TABLE_H
#define FLAG_TUNING_TABLE_H

#include <flag.h>

enum { MOST_SIZES = 16, TUNED_NAME_BYTES = 256 };

/* What an entry is for. */
typedef struct flag_key {
    char operation[TUNED_NAME_BYTES];
    FLAG_Datatype type;
    int count;
    FLAG_Dim sizes[MOST_SIZES];
} flag_key;

typedef struct flag_tuned {
    flag_key key;
    char variant[TUNED_NAME_BYTES];
    FLAG_Dim nb; /* 0 for a variant that takes none */
    FLAG_Strategy strategy;
    bool lookahead;
    bool unsaved;
    bool unknown;  /* this release has no such operation or variant, so no lookup finds it */
    FLAG_Dim line; /* of the file that it was read from */
} flag_tuned;

/* Starts as {0}. The entries are in order of their keys, which differ. */
typedef struct flag_table {
    flag_tuned *entries;
    size_t count, room;
} flag_table;

/* Puts an entry in its normal form, and gives what is wrong with it, or NULL. The algorithms set
   this as the library is loaded, and it never changes. */
extern const char *(*flag_tuned_fault)(flag_tuned *entry);

/* Copies a name, if it fits and can stand as a word of a file. */
bool flag_take_name(char to[static TUNED_NAME_BYTES], const char *name);

/* Adds an entry, or replaces the one with its key. Returns whether there was memory for it. */
bool flag_table_put(flag_table *table, const flag_tuned *entry);

/* For filling a table at once: adds an entry at the end, out of order, if there is memory. */
bool flag_table_append(flag_table *table, const flag_tuned *entry);

/* Then restores the order. Returns the first line that repeats a key, or 0 if none does. */
FLAG_Dim flag_table_sort(flag_table *table);

/* Gives up that order for the one of the lines. */
void flag_table_sort_by_line(flag_table *table);

/* The entry with that key, or NULL. */
const flag_tuned *flag_table_find(const flag_table *table, const flag_key *key);

/* The nearest entry that is near enough, or NULL. */
const flag_tuned *flag_table_nearest(const flag_table *table, const flag_key *key);

void flag_table_clear(flag_table *table);

#endif
