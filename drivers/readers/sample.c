#include "sample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "program.h"
#include "roles.h"

/* The first rows, of this many bytes as numbers, tell the size of the whole. */
enum { FIRST_BYTES = 1 << 23, VALUES_PER_REPORT = 1 << 21, MAX_GAPS_SHOWN = 10 };

typedef struct Loader {
    Sample sample;
    Table table;
    Role *roles;
    int *source;         /* for each column of the sample, its place in the table */
    size_t *missing;     /* and its number of missing values */
    long long first_gap; /* the line of the first */
    size_t capacity;     /* in rows */
    size_t free_bytes;   /* before the first row */
} Loader;

/* ---- Memory ---- */

static size_t free_host_memory(void)
{
    FLAG_Context *const own = FLAG_Get_context(), *host = NULL;
    size_t bytes = 0;
    require(FLAG_Context_create(FLAG_BACKEND_HOST, -1, &host));
    require(FLAG_Set_context(host));
    require(FLAG_Get_memory(&bytes, NULL));
    require(FLAG_Set_context(own));
    require(FLAG_Context_free(host));
    return bytes;
}

/* Pages that no row has reached take no memory. A pipe's size is unknown until it is too large. */
static void grow(Loader *loader)
{
    Sample *sample = &loader->sample;
    const size_t row_bytes = (size_t)sample->columns * sizeof *sample->values;
    const size_t most = loader->free_bytes / row_bytes;
    const double share = lines_share(loader->table.lines);
    const double rows =
        fmax((double)sample->rows + 1, share > 0 ? (double)sample->rows / share : 0);
    if (rows > (double)most)
        refuse("%s: %s %.0f rows of %d numbers need %.0f bytes of host memory, and %zu bytes are "
               "free",
               sample->path, share > 0 ? "about" : "the first", rows, sample->columns,
               rows * (double)row_bytes, loader->free_bytes);

    const size_t wanted = sample->rows + sample->rows / 4 + FIRST_BYTES / row_bytes + 1;
    loader->capacity = wanted < most ? wanted : most;
    double *const larger = realloc(sample->values, loader->capacity * row_bytes);
    if (!larger)
        refuse("%s:%lld: cannot allocate %zu bytes of host memory for the rows up to here",
               sample->path, loader->table.row.line, loader->capacity * row_bytes);
    sample->values = larger;
}

/* ---- Columns ---- */

static void add_columns(Loader *loader, Role role)
{
    Sample *sample = &loader->sample;
    for (int k = 0; k < loader->table.columns; k++) {
        if (loader->roles[k] != role)
            continue;
        Text name = {0};
        text_print(&name, "%s", loader->table.names[k]);
        loader->source[sample->columns] = k;
        sample->names[sample->columns++] = name.bytes;
    }
}

static bool is_text(const Table *table, int column)
{
    return table_text(table, column) && !is_numeral(table_text(table, column));
}

/* Names every predictor that has text in this row, so that one --ignore can mend the command. */
static _Noreturn void refuse_text(const Loader *loader, int column)
{
    const Table *table = &loader->table;
    Text message = {0};
    table_show_cell(&message, table, column);
    text_print(&message, " is not a number");
    const char *before = "; correct it, or leave the text out with --ignore ";
    for (int k = column; k < table->columns && loader->roles[column] == ROLE_PREDICTOR; k++) {
        if (loader->roles[k] == ROLE_PREDICTOR && is_text(table, k)) {
            text_print(&message, "%s", before);
            show_column(&message, table, k);
            before = ",";
        }
    }
    refuse("%s", message.bytes);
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
        Text name = {0};
        show_column(&name, table, k);
        refuse("%s:%lld: column %d %s, or leave it out with --ignore %s", table->path,
               table->row.line, k + 1, fault, name.bytes);
    }
}

/* ---- Rows ---- */

static void add_row(Loader *loader)
{
    Sample *sample = &loader->sample;
    if (sample->rows == loader->capacity)
        grow(loader);
    double *row = sample->values + sample->rows * (size_t)sample->columns;
    bool complete = true;
    for (int j = 0; j < sample->columns; j++) {
        if (!table_number(&loader->table, loader->source[j], &row[j]))
            refuse_text(loader, loader->source[j]);
        loader->missing[j] += isnan(row[j]) != 0;
        complete &= !isnan(row[j]);
    }
    if (complete)
        sample->rows++;
    else if (sample->left_out++ == 0)
        loader->first_gap = loader->table.row.line;
}

static void add_rows(Loader *loader)
{
    const Sample *sample = &loader->sample;
    const size_t step = VALUES_PER_REPORT / (size_t)sample->columns + 1;
    for (size_t row = 1; table_next(&loader->table); row++) {
        check_unused(loader);
        add_row(loader);
        if (row % step == 0)
            progress("reading %s, row %zu", sample->path, row);
    }
}

static void tell_missing(const Loader *loader)
{
    const Sample *sample = &loader->sample;
    Text counts = {0};
    for (int j = 0, shown = 0; j < sample->columns; j++) {
        if (loader->missing[j] == 0)
            continue;
        if (++shown > MAX_GAPS_SHOWN) {
            text_print(&counts, ", ...");
            break;
        }
        text_print(&counts, "%s%zu in ", shown > 1 ? ", " : "", loader->missing[j]);
        text_show(&counts, sample->names[j]);
    }
    if (sample->rows == 0)
        refuse("%s has no usable row: each of its %zu has a missing value (%s); --ignore leaves "
               "columns out",
               sample->path, sample->left_out, counts.bytes);
    warning("%s: left out %zu of %zu rows for missing values (%s), the first in line %lld",
            sample->path, sample->left_out, sample->rows + sample->left_out, counts.bytes,
            loader->first_gap);
    free(counts.bytes);
}

/* A line of totals may have no label, or one in another language. */
static bool ends_with_sums(const Sample *sample)
{
    const double agreement = 1e-9;
    const size_t n = (size_t)sample->columns, last = sample->rows - 1;
    for (size_t j = 0; j < n; j++) {
        double sum = 0;
        for (size_t i = 0; i < last; i++)
            sum += sample->values[i * n + j];
        if (!(fabs(sum - sample->values[last * n + j]) < agreement * fabs(sum)))
            return false;
    }
    return last > 2;
}

Sample sample_read(const char *path, const char *response, const char *ignore)
{
    Lines *lines = lines_open(path);
    Loader loader = {.table = table_open(lines, (const char *const[]){response, NULL})};
    const size_t columns = (size_t)loader.table.columns;
    loader.sample = (Sample){path, .names = allocate(columns, sizeof(char *))};
    loader.roles = roles_of(&loader.table, response, ignore);
    loader.source = allocate(columns, sizeof *loader.source);
    loader.missing = allocate(columns, sizeof *loader.missing);
    loader.free_bytes = free_host_memory();
    add_columns(&loader, ROLE_PREDICTOR);
    add_columns(&loader, ROLE_RESPONSE);

    table_expect_numbers(&loader.table, loader.source, loader.sample.columns);
    add_rows(&loader);
    if (loader.sample.left_out > 0)
        tell_missing(&loader);
    if (loader.sample.rows == 0)
        refuse("%s has no rows below its header", path);
    if (ends_with_sums(&loader.sample))
        warning("%s: the last row is the sum of the others, yet is taken as data", path);

    free(loader.roles);
    free(loader.source);
    free(loader.missing);
    table_close(&loader.table);
    lines_close(lines);
    return loader.sample;
}

void sample_free(Sample *sample)
{
    for (int j = 0; j < sample->columns; j++)
        free(sample->names[j]);
    free(sample->names);
    free(sample->values);
}
