#include "table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/heap.h"
#include "core/view.h"

/* Entries at the powers of two leave no gap. */
static const double reach = 1.5;

const char *(*flag_tuned_fault)(flag_tuned *entry);

bool flag_take_name(char to[static TUNED_NAME_BYTES], const char *name)
{
    size_t length = 0;
    while (name[length] > ' ' && name[length] <= '~' && name[length] != '%')
        length++;
    if (length == 0 || length >= TUNED_NAME_BYTES || name[length] != '\0')
        return false;
    memcpy(to, name, length + 1);
    return true;
}

/* ---- The order ---- */

static int compare(FLAG_Dim a, FLAG_Dim b)
{
    return (a > b) - (a < b);
}

/* 0 if the keys differ in the values of their sizes at most. */
static int compare_kinds(const flag_key *a, const flag_key *b)
{
    const int order = strcmp(a->operation, b->operation);
    if (order != 0)
        return order;
    return a->type != b->type ? compare(a->type, b->type) : compare(a->count, b->count);
}

static int compare_keys(const flag_key *a, const flag_key *b)
{
    int order = compare_kinds(a, b);
    for (int k = a->count - 1; k >= 0 && order == 0; k--)
        order = compare(a->sizes[k], b->sizes[k]);
    return order;
}

/* The place of the first entry that does not come before the key. */
static size_t place_of(const flag_table *table, const flag_key *key)
{
    size_t low = 0, high = table->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (compare_keys(&table->entries[middle].key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_at(const flag_table *table, size_t place, const flag_key *key)
{
    return place < table->count && compare_keys(&table->entries[place].key, key) == 0;
}

static int by_key(const void *left, const void *right)
{
    const flag_tuned *a = left, *b = right;
    const int order = compare_keys(&a->key, &b->key);
    return order != 0 ? order : compare(a->line, b->line);
}

static int by_line(const void *left, const void *right)
{
    const flag_tuned *a = left, *b = right;
    return a->line != b->line ? compare(a->line, b->line) : compare_keys(&a->key, &b->key);
}

static void sort(flag_table *table, int (*order)(const void *left, const void *right))
{
    if (table->count > 0)
        qsort(table->entries, table->count, sizeof *table->entries, order);
}

FLAG_Dim flag_table_sort(flag_table *table)
{
    const flag_tuned *const entries = table->entries;
    sort(table, by_key);
    FLAG_Dim repeat = 0;
    for (size_t k = 1; k < table->count; k++)
        if (compare_keys(&entries[k - 1].key, &entries[k].key) == 0)
            repeat = repeat == 0 ? entries[k].line : flag_min(repeat, entries[k].line);
    return repeat;
}

void flag_table_sort_by_line(flag_table *table)
{
    sort(table, by_line);
}

/* ---- Adding ---- */

static bool grow(flag_table *table)
{
    const size_t room = table->room > 0 ? 2 * table->room : 16;
    flag_tuned *entries = flag_heap_allocate(room * sizeof *entries);
    if (entries == NULL)
        return false;
    if (table->count > 0)
        memcpy(entries, table->entries, table->count * sizeof *entries);
    flag_heap_release(table->entries);
    table->entries = entries;
    table->room = room;
    return true;
}

bool flag_table_put(flag_table *table, const flag_tuned *entry)
{
    const size_t at = place_of(table, &entry->key);
    if (!is_at(table, at, &entry->key)) {
        if (table->count == table->room && !grow(table))
            return false;
        memmove(table->entries + at + 1, table->entries + at,
                (table->count++ - at) * sizeof *entry);
    }
    table->entries[at] = *entry;
    return true;
}

bool flag_table_append(flag_table *table, const flag_tuned *entry)
{
    if (table->count == table->room && !grow(table))
        return false;
    table->entries[table->count++] = *entry;
    return true;
}

void flag_table_clear(flag_table *table)
{
    flag_heap_release(table->entries);
    *table = (flag_table){0};
}

/* ---- Looking up ---- */

const flag_tuned *flag_table_find(const flag_table *table, const flag_key *key)
{
    const size_t at = place_of(table, key);
    return is_at(table, at, key) ? &table->entries[at] : NULL;
}

/* The product of the sizes' ratios, or infinity if one of them is out of reach. 0 is near itself
   alone. */
static double distance(const flag_key *a, const flag_key *b)
{
    double product = 1;
    for (int k = 0; k < a->count; k++) {
        const double less = (double)flag_min(a->sizes[k], b->sizes[k]);
        const double more = (double)flag_max(a->sizes[k], b->sizes[k]);
        if (more > reach * less)
            return INFINITY;
        product *= more > 0 ? more / less : 1;
    }
    return product;
}

const flag_tuned *flag_table_nearest(const flag_table *table, const flag_key *key)
{
    const flag_tuned *nearest = NULL;
    double least = INFINITY;
    for (size_t k = 0; k < table->count; k++) {
        const flag_key *own = &table->entries[k].key;
        if (!table->entries[k].unknown && compare_kinds(own, key) == 0 &&
            distance(own, key) < least) {
            nearest = &table->entries[k];
            least = distance(own, key);
        }
    }
    return nearest;
}
