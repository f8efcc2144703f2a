#include "list.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

const Choice type_names[] = {
    {"s", FLAG_FLOAT}, {"d", FLAG_DOUBLE}, {"c", FLAG_COMPLEX}, {"z", FLAG_DOUBLE_COMPLEX}, {0}};

const char *given_or(const char *given, const char *otherwise)
{
    return given ? given : otherwise;
}

void list_append(List *list, const char *option, FLAG_Dim value)
{
    if (list->count == MAX_LIST)
        refuse("%s: more than %d values", option, MAX_LIST);
    list->value[list->count++] = value;
}

FLAG_Dim list_largest(const List *list)
{
    FLAG_Dim largest = 0;
    for (int k = 0; k < list->count; k++)
        largest = list->value[k] > largest ? list->value[k] : largest;
    return largest;
}

List list_parse(const char *option, const char *text, ItemParser *parse, const void *context)
{
    List list = {0};
    const size_t bytes = strlen(text) + 1;
    char *const items = memcpy(allocate(bytes, 1), text, bytes);
    for (char *rest = items; rest;)
        parse(&list, option, strsep(&rest, ","), context);
    free(items);
    return list;
}

static void parse_range(List *list, const char *option, const char *item, const void *context)
{
    const FLAG_Dim least = *(const FLAG_Dim *)context;
    FLAG_Dim part[3] = {0};
    int parts = 0;
    char *end = NULL;
    errno = 0;
    for (const char *at = item; parts < 3 && isdigit((unsigned char)*at); at = end + (*end == ':'))
        part[parts++] = strtoll(at, &end, 10);
    if ((parts != 1 && parts != 3) || *end != '\0' || part[0] < least)
        refuse("%s: '%s' is not a whole number from %lld up, or a range FROM:TO:STEP", option, item,
               (long long)least);
    if (errno == ERANGE)
        refuse("%s: %s is too large", option, item);

    const FLAG_Dim from = part[0], to = parts == 3 ? part[1] : from;
    const FLAG_Dim step = parts == 3 ? part[2] : 1;
    if (to < from || step < 1)
        refuse("%s: the range '%s' needs FROM <= TO and STEP >= 1", option, item);
    for (FLAG_Dim k = 0; k <= (to - from) / step; k++)
        list_append(list, option, from + k * step);
}

List list_of_numbers(const char *option, const char *text, FLAG_Dim least)
{
    return list_parse(option, text, parse_range, &least);
}

int choice_value(const char *option, const char *name, const Choice *choices)
{
    char names[256] = "";
    for (const Choice *choice = choices; choice->name; choice++) {
        if (strcmp(name, choice->name) == 0)
            return choice->value;
        const size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "", choice->name);
    }
    refuse("%s: '%s' is not one of %s", option, name, names);
}

const char *choice_name(int value, const Choice *choices)
{
    while (choices->name && choices->value != value)
        choices++;
    return choices->name;
}

static void parse_choice(List *list, const char *option, const char *item, const void *context)
{
    const Choice *choices = context;
    if (strcmp(item, "all") != 0)
        list_append(list, option, choice_value(option, item, choices));
    else
        for (; choices->name; choices++)
            list_append(list, option, choices->value);
}

List list_of_choices(const char *option, const char *text, const Choice *choices)
{
    return list_parse(option, text, parse_choice, choices);
}

FLAG_Dim one_number(const char *option, const char *text, FLAG_Dim least, FLAG_Dim most)
{
    const List numbers = list_of_numbers(option, text, least);
    if (numbers.count != 1)
        refuse("%s takes one number", option);
    if (numbers.value[0] > most)
        refuse("%s takes one number, from %lld to %lld", option, (long long)least, (long long)most);
    return numbers.value[0];
}

Pair one_pair(const char *option, const char *text, const char *example)
{
    char *end = NULL;
    const long x = isdigit((unsigned char)*text) ? strtol(text, &end, 10) : 0;
    const long y =
        x > 0 && *end == 'x' && isdigit((unsigned char)end[1]) ? strtol(end + 1, &end, 10) : 0;
    if (y < 1 || *end || x > INT_MAX || y > INT_MAX)
        refuse("%s: '%s' is not a shape such as %s", option, text, example);
    return (Pair){(int)x, (int)y};
}
