#include "quote.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

#include "program.h"

/* Some spreadsheets skip spaces. Apostrophes are skipped so that =x and '=x stay two names. */
static bool is_formula(const char *name)
{
    const char first = name[strspn(name, " \n'")];
    return first != '\0' && strchr("=+-@\t\r", first);
}

void quote_csv(Text *text, const char *name)
{
    Text cell = {0};
    text_print(&cell, "%s%s", is_formula(name) ? "'" : "", name);
    const size_t bytes = csv_write(NULL, 0, cell.bytes, cell.length);
    char *const field = allocate(bytes, 1);
    text_append(text, field, csv_write(field, bytes, cell.bytes, cell.length));
    free(field);
    free(cell.bytes);
}

void quote_csv_if_needed(Text *text, const char *name)
{
    if (is_formula(name) || strpbrk(name, ",;\"\t\r\n"))
        quote_csv(text, name);
    else
        text_print(text, "%s", name);
}

json_t *quote_json(const char *name)
{
    json_t *string = name ? json_string(name) : json_null();
    if (name && !string) {
        Text ascii = {0};
        for (const unsigned char *byte = (const unsigned char *)name; *byte; byte++)
            text_print(&ascii, *byte > '~' ? "\\x%02x" : "%c", *byte);
        string = json_string(ascii.bytes);
        free(ascii.bytes);
    }
    if (!string)
        refuse("no memory for the results");
    return string;
}

void quote_json_key(json_t *object, const char *name, json_t *value)
{
    json_t *const spelling = quote_json(name);
    const char *const key = json_string_value(spelling);
    if (json_object_get(object, key))
        refuse("two names are both spelled '%s' in the results; rename one", key);
    if (json_object_set_new(object, key, value) != 0)
        refuse("no memory for the results");
    json_decref(spelling);
}
