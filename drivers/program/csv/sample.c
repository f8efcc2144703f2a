#include "sample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/program.h"
#include "table.h"

enum { VALUES_PER_REPORT = 1 << 21, MAX_GAPS_SHOWN = 10 };

typedef struct Loader {
    Table table;
    Role *roles;
    Sample sample;
    size_t *missing;     /* for each column of numbers, its missing values */
    size_t left_out;     /* the rows that have any */
    long long first_gap; /* the line of the first */
    size_t weightless;   /* the other rows that are left out */
} Loader;

/* ---- Columns ---- */

static int by_place(const void *one, const void *other, void *places)
{
    const int a = ((const FitVariable *)one)->column, b = ((const FitVariable *)other)->column;
    const unsigned first = (unsigned)((int *)places)[a] - 1,
                   second = (unsigned)((int *)places)[b] - 1;
    return first != second ? (first > second) - (first < second) : a - b;
}

/* The predictors, as --predictors lists them and then as the file does; the response; the weights.
   Returns their number. */
static int list_variables(Loader *loader, ColumnOptions options)
{
    const Table *table = &loader->table;
    Sample *sample = &loader->sample;
    int *places = places_in_list(table, "--predictors", options.predictors), count = 0;
    int *literal = places_in_list(table, "--categories", options.categories);
    sample->variables = allocate((size_t)table->columns, sizeof *sample->variables);
    for (Role role = ROLE_PREDICTOR; role <= ROLE_WEIGHTS; role++)
        for (int k = 0; k < table->columns; k++)
            if (loader->roles[k] == role)
                sample->variables[count++] = (FitVariable){
                    text_copy(table->names[k]), k, literal[k] ? COLUMN_CATEGORY : COLUMN_NUMBERS,
                    .category.is_literal = literal[k]};
    sample->has_weights = options.weights;
    sample->predictors = count - 1 - sample->has_weights;
    qsort_r(sample->variables, (size_t)sample->predictors, sizeof(FitVariable), by_place, places);
    free(literal);
    free(places);
    return count;
}

static void choose_columns(Loader *loader, ColumnOptions options)
{
    const int count = list_variables(loader, options);
    FitVariable *variables = loader->sample.variables;
    variables_classify(variables, count, loader->sample.predictors, &loader->table);
    int *columns = allocate((size_t)count, sizeof *columns);
    ColumnKind *kinds = allocate((size_t)count, sizeof *kinds);
    for (int j = 0; j < count; j++) {
        columns[j] = variables[j].column;
        kinds[j] = variables[j].kind;
    }
    table_expect_numbers(&loader->table, columns, kinds, count);
    loader->missing = allocate((size_t)count, sizeof *loader->missing);
    free(kinds);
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

static bool names_rows(const FitVariable *variable)
{
    return !variable->category.is_literal && category_names_rows(&variable->category);
}

/* Names every column of identifiers, so that one --ignore can mend the command. */
static void refuse_identifiers(const Loader *loader)
{
    const FitVariable *variables = loader->sample.variables, *first = NULL;
    for (int j = loader->sample.predictors - 1; j >= 0; j--) {
        if (!names_rows(&variables[j]))
            continue;
        first = &variables[j];
        loader->roles[first->column] = ROLE_IGNORED;
    }
    if (first)
        refuse("%s is not a number, nor a category, as most of the column's words occur only "
               "once; name it in --categories, or leave it out with %s",
               first->first_cell, ignore_option(&loader->table, loader->roles));
}

/* The hint leaves out the later predictors with a bad cell in this row too. */
static _Noreturn void refuse_cell(const Loader *loader, int first, const char *fault)
{
    const Table *table = &loader->table;
    FitVariable *variables = loader->sample.variables;
    if (variables[first].category.count > MAX_CATEGORY_LEVELS && names_rows(&variables[first]))
        refuse_identifiers(loader);
    Text cell = {0};
    table_show_cell(&cell, table, variables[first].column);
    if (first >= loader->sample.predictors)
        refuse("%s %.*s", cell.bytes, (int)strcspn(fault, ";"), fault);
    for (int j = first; j < loader->sample.predictors; j++)
        if (j == first || variable_read(&variables[j], table, &table->cells[j]))
            loader->roles[variables[j].column] = ROLE_IGNORED;
    refuse("%s %s, or leave the column out with %s", cell.bytes, fault,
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

/* A row of no weight gets none, like one whose weight is missing. */
static void read_cells(Loader *loader)
{
    const Table *table = &loader->table;
    const int count = table->numbers.columns;
    bool complete = true;
    for (int j = 0; j < count; j++) {
        const char *fault = variable_read(&loader->sample.variables[j], table, &table->cells[j]);
        if (fault)
            refuse_cell(loader, j, fault);
        loader->missing[j] += isnan(table->cells[j].value) != 0;
        complete &= !isnan(table->cells[j].value);
    }
    if (!complete && loader->left_out++ == 0)
        loader->first_gap = table->row.line;

    double *weight = &table->cells[count - 1].value;
    if (loader->sample.has_weights && *weight < 0)
        refuse_cell(loader, count - 1, "is a negative weight");
    if (loader->sample.has_weights && *weight == 0) {
        loader->weightless += complete;
        *weight = NAN;
    }
}

static void keep_label(Loader *loader)
{
    const Record *row = &loader->table.row;
    text_print(&loader->sample.labels, "%lld%c%s%c", row->line, '\0',
               loader->sample.label_name ? row->cell[0] : "", '\0');
}

static void read_rows(Loader *loader, bool labels_rows)
{
    Table *table = &loader->table;
    const size_t step = VALUES_PER_REPORT / (size_t)table->numbers.columns + 1;
    if (labels_rows && loader->roles[0] > ROLE_WEIGHTS)
        loader->sample.label_name = text_copy(table->names[0]);
    while (table_next(table)) {
        check_unused(loader);
        read_cells(loader);
        numbers_add(&table->numbers, table->cells, table->lines);
        if (labels_rows)
            keep_label(loader);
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
    const int predictors = loader->sample.predictors;
    const bool can_help = loader->missing[predictors] < loader->left_out &&
                          loader->missing[table->numbers.columns - 1] < loader->left_out;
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

static void tell_weightless(const Loader *loader)
{
    const Table *table = &loader->table;
    if (loader->left_out + loader->weightless == table->numbers.rows)
        refuse("%s has no usable row: each complete one has a weight of 0", table->path);
    warning("%s: left out %zu of %zu rows for a weight of 0", table->path, loader->weightless,
            table->numbers.rows);
}

/* ---- The sample ---- */

static void list_complete_rows(Sample *sample)
{
    const Numbers *numbers = &sample->numbers;
    sample->used = allocate(sample->rows, sizeof *sample->used);
    for (size_t i = 0, count = 0; i < numbers->rows; i++) {
        int j = 0;
        while (j < numbers->columns && !isnan(numbers_at(numbers, i, j)))
            j++;
        if (j == numbers->columns)
            sample->used[count++] = i;
    }
}

/* A level that no row of the fit has becomes a missing value. */
static void sort_levels(Sample *sample, int j)
{
    Category *category = &sample->variables[j].category;
    for (size_t i = 0; i < sample->rows; i++)
        category->levels[(int)sample_row(sample, i)[j]].used++;
    int *sorted = category_sort(category);
    for (size_t i = 0; i < sample->numbers.rows; i++) {
        double *level = &sample->numbers.values[i * (size_t)sample->numbers.columns + (size_t)j];
        *level =
            isnan(*level) || sorted[(int)*level] == NO_LEVEL ? NAN : (double)sorted[(int)*level];
    }
    free(sorted);
}

/* Takes the table's numbers over. */
static Sample sample_of(Loader *loader)
{
    Sample sample = loader->sample;
    sample.numbers = loader->table.numbers;
    loader->table.numbers = (Numbers){0};
    sample.rows = sample.numbers.rows - loader->left_out - loader->weightless;
    if (sample.rows < sample.numbers.rows)
        list_complete_rows(&sample);
    for (int j = 0; j < sample.predictors; j++)
        if (sample.variables[j].kind == COLUMN_CATEGORY)
            sort_levels(&sample, j);
    return sample;
}

Sample sample_read(const char *path, SampleOptions options)
{
    Lines *lines = lines_open(path);
    const char *const expected[] = {options.columns.response, NULL};
    Loader loader = {table_open(lines, expected), .sample.path = path};
    loader.roles = roles_of(&loader.table, options.columns);
    if (options.intercept)
        refuse_own_intercept(&loader);
    table_set_decimal(&loader.table, options.decimal);
    choose_columns(&loader, options.columns);
    loader.table.numbers.free_bytes = free_host_memory();
    loader.table.numbers.copies += options.extra_copies;

    read_rows(&loader, options.labels_rows);
    refuse_identifiers(&loader);
    if (loader.left_out > 0)
        tell_missing(&loader);
    if (loader.weightless > 0)
        tell_weightless(&loader);
    const Sample sample = sample_of(&loader);

    free(loader.roles);
    free(loader.missing);
    table_close(&loader.table);
    lines_close(lines);
    return sample;
}

void sample_free(Sample *sample)
{
    for (int j = 0; j < sample->numbers.columns; j++)
        variable_free(&sample->variables[j]);
    free(sample->variables);
    free(sample->used);
    free(sample->labels.bytes);
    free(sample->label_name);
    numbers_free(&sample->numbers);
}
