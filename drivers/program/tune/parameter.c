#include "parameter.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/program.h"
#include "core/text.h"

enum { MOST_DIGITS = 15, MOST_LEVELS = 1000000000, MOST_ITEMS = 4096 };

static const char digits[] = "0123456789";

/* The length of the name of a variable at the start of the text. */
static size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return isdigit((unsigned char)*text) ? 0 : length;
}

/* Reads a whole number, and returns what follows it, or NULL. */
static const char *read_integer(const char *text, json_int_t *value)
{
    const char *start = text + (*text == '-');
    const size_t count = strspn(start, digits);
    *value = strtoll(text, NULL, 10);
    return count > 0 && count <= MOST_DIGITS ? start + count : NULL;
}

static void parse_range(Parameter *parameter, const char *text)
{
    json_int_t last = 0;
    parameter->step = 1;
    const char *rest = read_integer(text, &parameter->first);
    rest = rest && *rest == ':' ? read_integer(rest + 1, &last) : NULL;
    if (rest && *rest == ':')
        rest = read_integer(rest + 1, &parameter->step);
    if (!rest || *rest)
        refuse("--param %s: '%s' is neither a range of whole numbers, LO:HI or LO:HI:STEP, nor a "
               "list with commas",
               parameter->name, text);
    if (last < parameter->first || parameter->step < 1)
        refuse("--param %s: the range '%s' needs LO <= HI and STEP >= 1", parameter->name, text);
    const json_int_t levels = (last - parameter->first) / parameter->step + 1;
    if (levels > MOST_LEVELS)
        refuse("--param %s: more than %d values; give a STEP", parameter->name, MOST_LEVELS);
    parameter->axis.levels = (int)levels;
}

static bool is_number(const char *text)
{
    char *end = NULL;
    return isfinite(strtod(text, &end)) && end > text && !*end;
}

/* A whole number if it would be written just so, and otherwise a text. */
static json_t *item_value(const char *item)
{
    json_int_t number = 0;
    const char *rest = read_integer(item, &number);
    const bool padded = item[*item == '-'] == '0' && item[1] != '\0';
    return rest && !*rest && !padded ? json_integer(number) : json_string(item);
}

static int place_in(const json_t *list, const json_t *value)
{
    for (size_t k = 0; k < json_array_size(list); k++)
        if (json_equal(json_array_get(list, k), value))
            return (int)k;
    return -1;
}

/* Numbers that rise or fall throughout have an order, which the search can follow. */
static void parse_list(Parameter *parameter, char *items)
{
    parameter->list = json_array();
    bool rising = true, falling = true;
    double before = 0;
    for (int k = 0; items; k++) {
        const char *item = strsep(&items, ",");
        json_t *value = item_value(item);
        if (k == MOST_ITEMS)
            refuse("--param %s: a list has up to %d values", parameter->name, MOST_ITEMS);
        if (place_in(parameter->list, value) >= 0)
            refuse("--param %s: '%s' is there twice", parameter->name, item);
        if (json_array_append_new(parameter->list, value) != 0)
            refuse("--param %s: the values must be UTF-8", parameter->name);

        const double number = strtod(item, NULL);
        rising &= is_number(item) && (k == 0 || number > before);
        falling &= is_number(item) && (k == 0 || number < before);
        before = number;
    }
    parameter->axis = (Axis){(int)json_array_size(parameter->list), !rising && !falling};
}

/* A list of whole numbers and ranges. */
static void parse_ranges(Parameter *parameter, char *items)
{
    Text all = {0};
    while (items) {
        const char *item = strsep(&items, ",");
        Parameter range = {.name = parameter->name};
        if (strchr(item, ':'))
            parse_range(&range, item);
        else
            text_print(&all, ",%s", item);
        for (int k = 0; k < range.axis.levels && k <= MOST_ITEMS; k++)
            text_print(&all, ",%" JSON_INTEGER_FORMAT, range.first + k * range.step);
    }
    parse_list(parameter, all.bytes + 1);
    free(all.bytes);
}

void parameters_add(Parameters *parameters, const char *text)
{
    const size_t length = name_length(text), bytes = strlen(text) + 1;
    if (length == 0 || text[length] != '=')
        refuse("--param: '%s' is not NAME=VALUES, with a NAME of letters, digits and _", text);
    if (parameters->count == MAX_AXES)
        refuse("--param: more than %d parameters", MAX_AXES);

    Parameter *parameter = &parameters->parameter[parameters->count++];
    *parameter = (Parameter){.name = memcpy(allocate(bytes, 1), text, bytes)};
    parameter->name[length] = '\0';
    for (const Parameter *other = parameters->parameter; other < parameter; other++)
        if (strcmp(other->name, parameter->name) == 0)
            refuse("--param %s is there twice", parameter->name);

    char *values = parameter->name + length + 1;
    const bool numeric = *values && values[strspn(values, "-0123456789:,")] == '\0';
    const bool listed = strchr(values, ',');
    if (listed && numeric && strchr(values, ':'))
        parse_ranges(parameter, values);
    else if (listed || is_number(values))
        parse_list(parameter, values);
    else
        parse_range(parameter, values);
}

void parameters_free(Parameters *parameters)
{
    for (int k = 0; k < parameters->count; k++) {
        free(parameters->parameter[k].name);
        json_decref(parameters->parameter[k].list);
    }
}

/* ---- Points ---- */

json_t *parameters_at(const Parameters *parameters, const Point *point)
{
    json_t *values = json_object();
    for (int k = 0; k < parameters->count; k++) {
        const Parameter *own = &parameters->parameter[k];
        json_t *value = own->list ? json_incref(json_array_get(own->list, (size_t)point->at[k]))
                                  : json_integer(own->first + point->at[k] * own->step);
        if (json_object_set_new(values, own->name, value) != 0)
            refuse("no memory for the parameters");
    }
    return values;
}

static int level_of(const Parameter *parameter, const json_t *value)
{
    if (parameter->list)
        return place_in(parameter->list, value);
    const json_int_t number = json_integer_value(value), first = parameter->first;
    const json_int_t last = first + (parameter->axis.levels - 1) * parameter->step;
    if (!json_is_integer(value) || number < first || number > last ||
        (number - first) % parameter->step != 0)
        return -1;
    return (int)((number - first) / parameter->step);
}

bool parameters_locate(const Parameters *parameters, const json_t *values, Point *point)
{
    *point = (Point){0};
    for (int k = 0; k < parameters->count; k++) {
        const Parameter *own = &parameters->parameter[k];
        point->at[k] = level_of(own, json_object_get(values, own->name));
        if (point->at[k] < 0)
            return false;
    }
    return true;
}

/* ---- The command ---- */

char *value_text(const json_t *value)
{
    Text text = {0};
    if (json_is_string(value))
        text_print(&text, "%s", json_string_value(value));
    else
        text_print(&text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    return text.bytes;
}

/* The value for a {NAME} at the start of the text, or NULL. */
static const json_t *placeholder(json_t *values, const char *text)
{
    const size_t length = *text == '{' ? name_length(text + 1) : 0;
    if (length == 0 || text[1 + length] != '}')
        return NULL;
    char *name = memcpy(allocate(length + 1, 1), text + 1, length);
    const json_t *value = json_object_get(values, name);
    free(name);
    return value;
}

static char *word_with(json_t *values, const char *word)
{
    Text text = {0};
    text_append(&text, "", 0);
    for (const char *at = word; *at; at++) {
        const json_t *value = at > word && at[-1] == '$' ? NULL : placeholder(values, at);
        if (value) {
            char *piece = value_text(value);
            text_print(&text, "%s", piece);
            free(piece);
            at = strchrnul(at, '}');
        } else {
            text_append(&text, at, 1);
        }
    }
    return text.bytes;
}

char **command_with(json_t *values, char *const *words, int count)
{
    char **command = allocate((size_t)count + 1, sizeof *command), **end = command;
    for (int k = 0; k < count; k++) {
        char *word = word_with(values, words[k]);
        if (*word || !*words[k])
            *end++ = word;
        else
            free(word);
    }
    return command;
}

void words_free(char **words)
{
    for (char **word = words; *word; word++)
        free(*word);
    free(words);
}
