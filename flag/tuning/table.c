#include "table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/heap.h"
#include "core/view.h"

/* Entries at the powers of two leave no gap. */
static const double reach = 1.5;

const flag_variant *flag_variants;

int flag_variant_named(FLAG_Method method, const char *name)
{
    for (int k = 0; flag_variants[k].name != NULL; k++)
        if (flag_variants[k].method == method && strcmp(name, flag_variants[k].name) == 0)
            return k;
    return NO_VARIANT;
}

FLAG_Dim flag_variant_block_size(int variant, FLAG_Dim nb)
{
    return variant != NO_VARIANT && flag_variants[variant].blocked ? nb : 0;
}

bool flag_variant_suits(int variant, flag_problem problem)
{
    return !flag_variants[variant].tall || flag_is_tall(problem.m, problem.n);
}

const char *flag_tuned_fault(const flag_tuned *entry)
{
    const flag_problem problem = entry->problem;
    if (problem.m < 1 || problem.n < 1)
        return "m and n must be at least 1";
    if (problem.method == FLAG_METHOD_CHOL && problem.m != problem.n)
        return "Cholesky needs m = n";
    if (entry->choice.variant == NO_VARIANT)
        return "the operation has no such variant";
    if (!flag_variant_suits(entry->choice.variant, problem))
        return "tsqr and cholqr need m >= 2 n and n >= 2";
    if (flag_variants[entry->choice.variant].blocked && entry->choice.nb < 1)
        return "the block size nb must be at least 1";
    return NULL;
}

static bool precedes(flag_problem a, flag_problem b)
{
    if (a.method != b.method)
        return a.method < b.method;
    if (a.type != b.type)
        return a.type < b.type;
    return a.n != b.n ? a.n < b.n : a.m < b.m;
}

static bool grow(flag_table *table)
{
    const size_t room = table->room > 0 ? 2 * table->room : 64;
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

bool flag_table_put(flag_table *table, flag_tuned entry)
{
    size_t at = table->count;
    while (at > 0 && !precedes(table->entries[at - 1].problem, entry.problem))
        at--;
    if (at == table->count || precedes(entry.problem, table->entries[at].problem)) {
        if (table->count == table->room && !grow(table))
            return false;
        memmove(table->entries + at + 1, table->entries + at, (table->count++ - at) * sizeof entry);
    }
    table->entries[at] = entry;
    return true;
}

bool flag_table_append(flag_table *table, flag_tuned entry)
{
    if (table->count == table->room && !grow(table))
        return false;
    table->entries[table->count++] = entry;
    return true;
}

static int by_problem_and_line(const void *left, const void *right)
{
    const flag_tuned *a = left, *b = right;
    const int order = precedes(b->problem, a->problem) - precedes(a->problem, b->problem);
    return order != 0 ? order : (a->line > b->line) - (a->line < b->line);
}

FLAG_Dim flag_table_sort(flag_table *table)
{
    flag_tuned *const entries = table->entries;
    if (table->count > 0)
        qsort(entries, table->count, sizeof *entries, by_problem_and_line);
    FLAG_Dim repeat = 0;
    for (size_t k = 1; k < table->count; k++)
        if (!precedes(entries[k - 1].problem, entries[k].problem))
            repeat = repeat == 0 ? entries[k].line : flag_min(repeat, entries[k].line);
    return repeat;
}

static double ratio(FLAG_Dim a, FLAG_Dim b)
{
    return a > b ? (double)a / (double)b : (double)b / (double)a;
}

const flag_tuned *flag_table_find(const flag_table *table, flag_problem problem)
{
    const flag_tuned *nearest = NULL;
    double least = INFINITY;
    for (size_t k = 0; k < table->count && problem.m > 0 && problem.n > 0; k++) {
        const flag_problem own = table->entries[k].problem;
        if (own.method != problem.method || own.type != problem.type)
            continue;
        const double rows = ratio(own.m, problem.m), columns = ratio(own.n, problem.n);
        if (rows <= reach && columns <= reach && rows * columns < least) {
            nearest = &table->entries[k];
            least = rows * columns;
        }
    }
    return nearest;
}

void flag_table_clear(flag_table *table)
{
    flag_heap_release(table->entries);
    *table = (flag_table){0};
}
