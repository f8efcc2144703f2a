#include "sample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/program.h"
#include "roles.h"

enum { VALUES_PER_REPORT = 1 << 21, MAX_GAPS_SHOWN = 10 };

typedef struct Loader {
    Table table;
    Role *roles;
    size_t *missing;     /* for each column of numbers, its missing values */
    size_t left_out;     /* the rows that have any */
    long long first_gap; /* the line of the first */
} Loader;

/* ---- Columns ---- */

/* The predictors, and then the response. */
static void choose_columns(Loader *loader)
{
    Table *table = &loader->table;
    int *columns = allocate((size_t)table->columns, sizeof *columns), count = 0;
    for (Role role = ROLE_PREDICTOR; role <= ROLE_RESPONSE; role++)
        for (int k = 0; k < table->columns; k++)
            if (loader->roles[k] == role)
                columns[count++] = k;
    table_expect_numbers(table, columns, count);
    loader->missing = allocate((size_t)count, sizeof *loader->missing);
    free(columns);
}

static void refuse_own_intercept(const Loader *loader)
{
    const Table *table = &loader->table;
    for (int k = 0; k < table->columns; k++) {
        if (loader->roles[k] != ROLE_PREDICTOR || strcmp(table->names[k], INTERCEPT_NAME) != 0)
            continue;
        loader->roles[k] = ROLE_IGNORED;
        refuse("%s has a column named intercept, and the fit adds one too; rename it, or add "
               "--no-intercept or %s",
               table->path, ignore_option(table, loader->roles));
    }
}

static bool is_text(const Table *table, int j)
{
    return isnan(table->cells[j].value) && table_text(table, table->numeric[j]);
}

/* Names every predictor that has text in this row, so that one --ignore can mend the command. */
static _Noreturn void refuse_text(const Loader *loader, int first)
{
    const Table *table = &loader->table;
    const int predictors = table->numbers.columns - 1;
    Text cell = {0};
    table_show_cell(&cell, table, table->numeric[first]);
    if (first == predictors)
        refuse("%s is not a number", cell.bytes);
    for (int j = first; j < predictors; j++)
        if (is_text(table, j))
            loader->roles[table->numeric[j]] = ROLE_IGNORED;
    refuse("%s is not a number; correct it, or leave the text out with %s", cell.bytes,
           ignore_option(table, loader->roles));
}

/* A column that was left out unasked must stay what it seemed. */
static void check_unused(const Loader *loader)
{
    const Table *table = &loader->table;
    for (int k = 0; k < table->columns; k++) {
        const char *fault = NULL;
        if (loader->roles[k] == ROLE_EMPTY && table_text(table, k))
            fault = "has a value but no name; name it";
        else if (loader->roles[k] == ROLE_ROW_NAMES && is_numeral(table->row.cell[k]))
            fault = "has a number below text; correct it";
        if (!fault)
            continue;
        loader->roles[k] = ROLE_IGNORED;
        refuse("%s:%lld: column %d %s, or leave it out with %s", table->path, table->row.line,
               k + 1, fault, ignore_option(table, loader->roles));
    }
}

/* ---- Rows ---- */

static void count_gaps(Loader *loader)
{
    const Table *table = &loader->table;
    bool complete = true;
    for (int j = 0; j < table->numbers.columns; j++) {
        if (!isnan(table->cells[j].value))
            continue;
        if (is_text(table, j))
            refuse_text(loader, j);
        loader->missing[j]++;
        complete = false;
    }
    if (!complete && loader->left_out++ == 0)
        loader->first_gap = table->row.line;
}

static void read_rows(Loader *loader)
{
    Table *table = &loader->table;
    const size_t step = VALUES_PER_REPORT / (size_t)table->numbers.columns + 1;
    while (table_next(table)) {
        check_unused(loader);
        count_gaps(loader);
        if (table->numbers.rows % step == 0)
            progress("reading %s, row %zu", table->path, table->numbers.rows);
    }
    if (table->numbers.rows == 0)
        refuse("%s has no rows below its header", table->path);
}

/* The hint leaves out the predictors with the most gaps, unless the response has no value. */
static _Noreturn void refuse_all_missing(const Loader *loader, const char *counts)
{
    const Table *table = &loader->table;
    const int predictors = table->numbers.columns - 1;
    const bool can_help = loader->missing[predictors] < loader->left_out;
    size_t most = 0;
    for (int j = 0; j < predictors; j++)
        most = loader->missing[j] > most ? loader->missing[j] : most;
    for (int j = 0; j < predictors; j++)
        if (loader->missing[j] == most)
            loader->roles[table->numeric[j]] = ROLE_IGNORED;
    refuse("%s has no usable row: each of its %zu has a missing value (%s)%s%s", table->path,
           loader->left_out, counts, can_help ? "; leave the emptiest out with " : "",
           can_help ? ignore_option(table, loader->roles) : "");
}

static void tell_missing(const Loader *loader)
{
    const Table *table = &loader->table;
    Text counts = {0};
    for (int j = 0, shown = 0; j < table->numbers.columns; j++) {
        if (loader->missing[j] == 0)
            continue;
        if (++shown > MAX_GAPS_SHOWN) {
            text_print(&counts, ", ...");
            break;
        }
        text_print(&counts, "%s%zu in ", shown > 1 ? ", " : "", loader->missing[j]);
        text_show(&counts, table->names[table->numeric[j]]);
    }
    if (loader->left_out == table->numbers.rows)
        refuse_all_missing(loader, counts.bytes);
    warning("%s: left out %zu of %zu rows for missing values (%s), the first in line %lld",
            table->path, loader->left_out, table->numbers.rows, counts.bytes, loader->first_gap);
    free(counts.bytes);
}

/* ---- The sample ---- */

/* Takes the table's numbers over. */
static Sample sample_of(Loader *loader, const char *path)
{
    Table *table = &loader->table;
    Sample sample = {path, table->numbers, .left_out = loader->left_out};
    table->numbers = (Numbers){0};
    if (sample.left_out > 0)
        numbers_drop_incomplete(&sample.numbers);
    sample.names = allocate((size_t)sample.numbers.columns, sizeof *sample.names);
    for (int j = 0; j < sample.numbers.columns; j++) {
        Text name = {0};
        text_print(&name, "%s", table->names[table->numeric[j]]);
        sample.names[j] = name.bytes;
    }
    return sample;
}

Sample sample_read(const char *path, SampleOptions options)
{
    Lines *lines = lines_open(path);
    Loader loader = {.table = table_open(lines, (const char *const[]){options.response, NULL})};
    loader.roles = roles_of(&loader.table, options.response, options.ignore);
    if (options.intercept)
        refuse_own_intercept(&loader);
    table_set_decimal(&loader.table, options.decimal);
    choose_columns(&loader);
    loader.table.numbers.free_bytes = free_host_memory();
    loader.table.numbers.copies += options.extra_copies;

    read_rows(&loader);
    if (loader.left_out > 0)
        tell_missing(&loader);
    const Sample sample = sample_of(&loader, path);

    free(loader.roles);
    free(loader.missing);
    table_close(&loader.table);
    lines_close(lines);
    return sample;
}

void sample_free(Sample *sample)
{
    for (int j = 0; j < sample->numbers.columns; j++)
        free(sample->names[j]);
    free(sample->names);
    numbers_free(&sample->numbers);
}
