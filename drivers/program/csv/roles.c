#include "roles.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "core/program.h"
#include "date.h"
#include "header.h"
#include "table.h"

enum { MAX_ROWS_AHEAD = 1000, MAX_BYTES_AHEAD = 1 << 22 };

/* What R, readr and pandas put above row names. */
static const char *const row_name_titles[] = {"",     "row.names",  "rownames",
                                              "...1", "Unnamed: 0", NULL};

/* Returns whether the word was new to the set. */
static bool add_word(json_t *set, const char *word)
{
    const bool is_new = !json_object_get(set, word);
    if (json_object_set_new(set, word, json_true()) != 0)
        refuse("no memory for the names");
    return is_new;
}

/* ---- Lists of columns ---- */

static int count_named(const Table *table, const char *name,
                       int (*compare)(const char *, const char *))
{
    int count = 0;
    for (int k = 0; k < table->columns; k++)
        count += compare(name, table->names[k]) == 0;
    return count;
}

/* The place that column3 or column03 stands for, or NO_COLUMN. */
static int numbered_column(const Table *table, const char *name)
{
    if (strncasecmp(name, "column", strlen("column")) != 0)
        return NO_COLUMN;
    const char *digits = name + strlen("column");
    const long number = digits[strspn(digits, "0123456789")] ? 0 : strtol(digits, NULL, 10);
    return number >= 1 && number <= table->columns ? (int)number - 1 : NO_COLUMN;
}

/* Returns whether any column has that name or, failing that, that number. */
static bool mark_name(const Table *table, const char *name, int place, int *places)
{
    const bool exact = count_named(table, name, strcmp) > 0;
    const bool named = exact || count_named(table, name, strcasecmp) > 0;
    const int numbered = named ? NO_COLUMN : numbered_column(table, name);
    for (int k = 0; k < table->columns; k++)
        if (!places[k] &&
            (k == numbered || (exact ? strcmp : strcasecmp)(name, table->names[k]) == 0))
            places[k] = place;
    return named || numbered != NO_COLUMN;
}

/* A name may hold commas, so an item runs to the first comma at which it is one. Returns its
   end. */
static const char *mark_item(const Table *table, const char *option, const char *item, int place,
                             int *places)
{
    for (const char *end = strchrnul(item, ',');; end = strchrnul(end + 1, ',')) {
        Text name = {0};
        text_append(&name, item, (size_t)(end - item));
        while (name.length > 0 && name.bytes[name.length - 1] == ' ')
            name.bytes[--name.length] = '\0';
        const bool found = mark_name(table, name.bytes, place, places);
        free(name.bytes);
        if (found)
            return end;
        if (!*end)
            break;
    }
    Text names = {0};
    show_names(&names, table->names, table->columns);
    refuse("%s: %s has no column named %.*s; it has %s", option, table->path,
           (int)strcspn(item, ","), item, names.bytes);
}

int *places_in_list(const Table *table, const char *option, const char *list)
{
    int *places = allocate((size_t)table->columns, sizeof *places);
    for (int place = 1; list && *(list += strspn(list, ", ")); place++)
        list = mark_item(table, option, list, place, places);
    return places;
}

/* Appends the name if a list can hold it and it means this column alone. Otherwise the number,
   after as many zeros as keep it from being another's name. */
static void append_item(Text *list, const Table *table, int column)
{
    const char *name = table->names[column];
    const size_t start = list->length;
    text_show(list, name);
    if (*name && !strchr(name, ',') && strcmp(list->bytes + start, name) == 0 &&
        count_named(table, name, strcmp) == 1)
        return;
    int width = 0;
    do {
        list->length = start;
        text_print(list, "column%0*d", ++width, column + 1);
    } while (count_named(table, list->bytes + start, strcasecmp) > 0);
}

static bool is_plain_in_shell(const char *word)
{
    while (isalnum((unsigned char)*word) || (*word && strchr(",._-", *word)))
        word++;
    return !*word;
}

char *ignore_option(const Table *table, const Role *roles)
{
    Text list = {0}, option = {0};
    text_append(&list, "", 0);
    for (int k = 0; k < table->columns; k++) {
        if (roles[k] != ROLE_IGNORED)
            continue;
        text_append(&list, ",", list.length > 0);
        append_item(&list, table, k);
    }
    const char *quote = is_plain_in_shell(list.bytes) ? "" : "'";
    text_print(&option, "--ignore %s", quote);
    for (const char *at = list.bytes; *at; at++)
        text_append(&option, *at == '\'' ? "'\\''" : at, *at == '\'' ? strlen("'\\''") : 1);
    text_print(&option, "%s", quote);
    free(list.bytes);
    return option.bytes;
}

/* ---- Row names ---- */

/* It starts with a letter, not with a digit or a sign such as $, € or −. */
static bool is_word(const char *text)
{
    const unsigned char first = (unsigned char)*text;
    return isalpha(first) || (first >= 0xC3 && first < 0xEF && first != 0xE2);
}

/* Row names all differ, unlike categories, and most are words, unlike amounts with a unit. Only
   the labels of summaries may repeat. */
static bool first_column_names_rows(Table *table)
{
    json_t *seen = json_object();
    int rows = 0, words = 0;
    bool differ = true;
    lines_mark(table->lines);
    for (; differ && rows < MAX_ROWS_AHEAD && lines_bytes_ahead(table->lines) < MAX_BYTES_AHEAD &&
           table_peek(table);
         rows++) {
        const char *name = table_text(table, 0);
        const bool is_new = name && add_word(seen, name);
        differ = !name || (!is_value(name) && !is_date(name) && (is_new || statistics_named(name)));
        words += is_new && is_word(name);
    }
    lines_rewind(table->lines);
    json_decref(seen);
    return differ && 2 * words > rows;
}

static bool first_cell_is_number(Table *table)
{
    lines_mark(table->lines);
    const bool is_number = table_peek(table) && is_numeral(table->row.cell[0]);
    lines_rewind(table->lines);
    return is_number;
}

/* It says so wherever a user could have meant the column as data. */
static void choose_first_role(Table *table, Role *roles)
{
    const bool titled = is_among(table->names[0], row_name_titles);
    if (!titled && !first_column_names_rows(table))
        return;
    if (!titled || (!table->short_header && first_cell_is_number(table))) {
        roles[0] = ROLE_IGNORED;
        char *option = ignore_option(table, roles);
        warning("%s: the first column is taken for the names of the rows, as with %s", table->path,
                option);
        free(option);
    }
    roles[0] = titled ? ROLE_INDEX : ROLE_ROW_NAMES;
}

/* ---- All columns ---- */

/* The hint leaves out every predictor that has the name of an earlier one. */
static void refuse_twins(const Table *table, Role *roles)
{
    json_t *seen = json_object();
    int twin = NO_COLUMN;
    for (int k = 0; k < table->columns; k++) {
        if (roles[k] != ROLE_PREDICTOR || add_word(seen, table->names[k]))
            continue;
        roles[k] = ROLE_IGNORED;
        twin = twin == NO_COLUMN ? k : twin;
    }
    json_decref(seen);
    if (twin == NO_COLUMN)
        return;
    int first = 0;
    while (roles[first] != ROLE_PREDICTOR || strcmp(table->names[first], table->names[twin]) != 0)
        first++;
    Text name = {0};
    text_show(&name, table->names[twin]);
    refuse("%s: columns %d and %d are both named %s; rename one, or leave it out with %s",
           table->path, first + 1, twin + 1, name.bytes, ignore_option(table, roles));
}

static void choose_weights(const Table *table, const char *name, Role *roles)
{
    const int column = *name ? table_column(table, name) : NO_COLUMN;
    if (column == NO_COLUMN) {
        Text names = {0};
        show_names(&names, table->names, table->columns);
        refuse("--weights: %s has no column named %s; it has %s", table->path, name, names.bytes);
    }
    if (roles[column] == ROLE_RESPONSE)
        refuse("--weights: %s is the response", name);
    roles[column] = ROLE_WEIGHTS;
}

/* Gives the listed columns that role, and returns whether the first is one of them. */
static bool assign(const Table *table, const char *option, const char *list, Role role, Role *roles)
{
    int *places = places_in_list(table, option, list);
    for (int k = 0; k < table->columns; k++) {
        if (!places[k])
            continue;
        if (roles[k] == ROLE_RESPONSE || roles[k] == ROLE_WEIGHTS)
            refuse("%s: %s is the %s", option, table->names[k],
                   roles[k] == ROLE_RESPONSE ? "response" : "column of weights");
        if (role == ROLE_PREDICTOR && !*table->names[k])
            refuse("%s: column %d of %s needs a name", option, k + 1, table->path);
        roles[k] = role;
    }
    const bool has_first = places[0];
    free(places);
    return has_first;
}

Role *roles_of(Table *table, ColumnOptions options)
{
    Role *roles = allocate((size_t)table->columns, sizeof *roles);
    for (int k = 0; k < table->columns; k++)
        roles[k] = options.predictors           ? ROLE_UNLISTED
                   : k == 0 || *table->names[k] ? ROLE_PREDICTOR
                                                : ROLE_EMPTY;
    roles[table_column(table, options.response)] = ROLE_RESPONSE;
    if (options.weights)
        choose_weights(table, options.weights, roles);
    bool wants_first = assign(table, "--predictors", options.predictors, ROLE_PREDICTOR, roles);
    wants_first |= assign(table, "--categories", options.categories, ROLE_PREDICTOR, roles);
    assign(table, "--ignore", options.ignore, ROLE_IGNORED, roles);
    if (roles[0] == ROLE_PREDICTOR && !wants_first)
        choose_first_role(table, roles);
    refuse_twins(table, roles);
    return roles;
}
