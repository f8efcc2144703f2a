#include "roles.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "header.h"
#include "program.h"

enum { MAX_ROWS_AHEAD = 1000, MAX_BYTES_AHEAD = 1 << 22 };

/* What R, readr and pandas put above row names. */
static const char *const row_name_titles[] = {"",     "row.names",  "rownames",
                                              "...1", "Unnamed: 0", NULL};

void show_column(Text *text, const Table *table, int column)
{
    if (*table->names[column])
        text_show(text, table->names[column]);
    else
        text_print(text, "column%d", column + 1);
}

/* Returns whether the word was new to the set. */
static bool add_word(json_t *set, const char *word)
{
    const bool is_new = !json_object_get(set, word);
    if (json_object_set_new(set, word, json_true()) != 0)
        refuse("no memory for the names");
    return is_new;
}

/* ---- --ignore ---- */

/* Returns whether any column has that name. */
static bool ignore_name(const Table *table, const char *name, Role *roles)
{
    bool exact = false, found = false;
    for (int k = 0; k < table->columns; k++)
        exact |= strcmp(name, table->names[k]) == 0;
    for (int k = 0; k < table->columns; k++) {
        char unnamed[sizeof "column-1234567890"];
        snprintf(unnamed, sizeof unnamed, "column%d", k + 1);
        if ((exact ? strcmp : strcasecmp)(name, *table->names[k] ? table->names[k] : unnamed) != 0)
            continue;
        if (roles[k] == ROLE_RESPONSE)
            refuse("--ignore: %s is the response", name);
        roles[k] = ROLE_IGNORED;
        found = true;
    }
    return found;
}

/* A name may hold commas, so an item runs to the first comma at which it is one. Returns its
   end. */
static const char *ignore_item(const Table *table, const char *item, Role *roles)
{
    for (const char *end = strchrnul(item, ',');; end = strchrnul(end + 1, ',')) {
        Text name = {0};
        text_append(&name, item, (size_t)(end - item));
        while (name.length > 0 && name.bytes[name.length - 1] == ' ')
            name.bytes[--name.length] = '\0';
        const bool found = ignore_name(table, name.bytes, roles);
        free(name.bytes);
        if (found)
            return end;
        if (!*end)
            break;
    }
    Text names = {0};
    show_names(&names, table->names, table->columns);
    refuse("--ignore: %s has no column named %.*s; it has %s", table->path, (int)strcspn(item, ","),
           item, names.bytes);
}

/* ---- Row names ---- */

/* It starts with a letter, not with a digit or a sign such as $, € or −. */
static bool is_word(const char *text)
{
    const unsigned char first = (unsigned char)*text;
    return isalpha(first) || (first >= 0xC3 && first < 0xEF && first != 0xE2);
}

/* Row names all differ, unlike categories, and most are words, unlike amounts with a unit. */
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
        differ = !name || (!is_numeral(name) && add_word(seen, name));
        words += name && is_word(name);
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
static Role first_role(Table *table)
{
    const bool titled = is_among(table->names[0], row_name_titles);
    if (!titled && !first_column_names_rows(table))
        return ROLE_PREDICTOR;
    if (!titled || (!table->short_header && first_cell_is_number(table))) {
        Text name = {0};
        show_column(&name, table, 0);
        say("%s: the first column is taken for the names of the rows, as with --ignore %s",
            table->path, name.bytes);
        free(name.bytes);
    }
    return titled ? ROLE_IGNORED : ROLE_ROW_NAMES;
}

/* ---- All columns ---- */

static void refuse_twins(const Table *table, const Role *roles)
{
    json_t *seen = json_object();
    for (int k = 0; k < table->columns; k++)
        if (roles[k] == ROLE_PREDICTOR && !add_word(seen, table->names[k]))
            table_column(table, table->names[k]); /* which refuses a name that two columns have */
    json_decref(seen);
}

Role *roles_of(Table *table, const char *response, const char *ignore)
{
    Role *roles = allocate((size_t)table->columns, sizeof *roles);
    for (int k = 1; k < table->columns; k++)
        roles[k] = *table->names[k] ? ROLE_PREDICTOR : ROLE_EMPTY;
    roles[table_column(table, response)] = ROLE_RESPONSE;
    while (ignore && *(ignore += strspn(ignore, ", ")))
        ignore = ignore_item(table, ignore, roles);
    if (roles[0] == ROLE_PREDICTOR)
        roles[0] = first_role(table);
    refuse_twins(table, roles);
    return roles;
}
