#include "shapes.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* For a refusal. */
static const char *names_of_sizes(const Operation *operation)
{
    static Text names;
    const Sizes sizes = operation_sizes(operation);
    for (int k = 0; k < sizes.count; k++)
        text_print(&names, "%s%s", k > 0 ? ", " : "", sizes.name[k]);
    return names.bytes;
}

Shapes shapes_parse(const Operation *operation, const char *m, const char *n, const char *kl,
                    const char *ku)
{
    if (m && n && operation_is_square(operation) && strcmp(m, n) != 0) {
        if (operation_sizes(operation).count == 1)
            refuse("%s takes square matrices, so give -n alone", operation->name);
        refuse("%s does not have both m and n; its sizes are %s", operation->name,
               names_of_sizes(operation));
    }
    if ((kl || ku) && !operation_is_banded(operation))
        refuse("%s takes dense matrices, so leave out --kl and --ku", operation->name);
    if (kl && ku && operation_is_triangular(operation) && strcmp(kl, ku) != 0)
        refuse("%s takes bands with kl = ku, so give --kl alone", operation->name);

    Shapes shapes = {.narrow = operation_builtin(operation)->proportions == NARROW_BAND};
    if (m || n)
        shapes.columns = n ? list_of_numbers("-n", n, 0) : list_of_numbers("-m", m, 0);
    if (m && n && !operation_is_square(operation))
        shapes.rows = list_of_numbers("-m", m, 0);
    if (kl || ku)
        shapes.lower = kl ? list_of_numbers("--kl", kl, 0) : list_of_numbers("--ku", ku, 0);
    if (kl && ku && !operation_is_triangular(operation))
        shapes.upper = list_of_numbers("--ku", ku, 0);
    return shapes;
}

/* The list of one of the operation's sizes. */
static List *list_of_size(Shapes *shapes, const Operation *operation, const char *option,
                          const char *name)
{
    const Sizes sizes = operation_sizes(operation);
    const int place = sizes_find(&sizes, name);
    if (place < 0)
        refuse("%s: %s has no size %s, only %s", option, operation->name, name,
               names_of_sizes(operation));
    if (strcmp(name, "m") == 0 || strcmp(name, "n") == 0)
        refuse("%s: give %s with -%s", option, name, name);
    if (shapes->more[place].count > 0)
        refuse("%s: the size %s is given twice", option, name);
    return &shapes->more[place];
}

void shapes_parse_more(Shapes *shapes, const Operation *operation, const char *k, const char *named)
{
    if (k)
        *list_of_size(shapes, operation, "-k", "k") = list_of_numbers("-k", k, 0);
    if (!named)
        return;
    Text copy = {0};
    text_print(&copy, "%s", named);
    for (char *name = copy.bytes, *next; name; name = next) {
        char *const equals = strchr(name, '=');
        if (!equals || !isalpha((unsigned char)*name))
            refuse("--size takes names with their values, as in p=8,16,q=3, not '%s'", named);
        for (next = strchr(equals, ','); next && !isalpha((unsigned char)next[1]);)
            next = strchr(next + 1, ',');
        *equals = '\0';
        if (next)
            *next++ = '\0';
        *list_of_size(shapes, operation, "--size", name) = list_of_numbers("--size", equals + 1, 0);
    }
    free(copy.bytes);
}

void shapes_complete(Shapes *shapes, const Operation *operation, const char *n, const char *kl)
{
    if (shapes->columns.count == 0)
        shapes->columns = list_of_numbers("-n", n, 0);
    if (shapes->lower.count == 0 && operation_is_banded(operation))
        shapes->lower = list_of_numbers("--kl", kl, 0);
}

static FLAG_Dim choices(const List *list)
{
    return list->count > 0 ? list->count : 1;
}

FLAG_Dim shapes_count(const Shapes *shapes)
{
    double count =
        (double)(choices(&shapes->columns) * choices(&shapes->rows) * choices(&shapes->lower) *
                 choices(&shapes->upper) * choices(&shapes->members));
    for (int k = 0; k < MAX_SIZES; k++)
        count *= (double)choices(&shapes->more[k]);
    if (count > INT32_MAX)
        refuse("the sizes have %.3g combinations, which is too many", count);
    return (FLAG_Dim)count;
}

/* Takes the last digit off *k, a number whose digits are places in the lists. -1 if it is empty. */
static FLAG_Dim take(const List *list, FLAG_Dim *k)
{
    const FLAG_Dim place = *k % choices(list);
    *k /= choices(list);
    return list->count > 0 ? list->value[place] : -1;
}

Shape shapes_at(const Shapes *shapes, FLAG_Dim k)
{
    const FLAG_Dim members = take(&shapes->members, &k);
    const FLAG_Dim ku = take(&shapes->upper, &k), kl = take(&shapes->lower, &k);
    FLAG_Dim more[MAX_SIZES];
    for (int j = MAX_SIZES - 1; j >= 0; j--)
        more[j] = take(&shapes->more[j], &k);
    const FLAG_Dim m = take(&shapes->rows, &k), n = take(&shapes->columns, &k);
    Shape shape = {m < 0 ? n : m, n, kl, ku < 0 ? kl : ku, .members = members < 0 ? 0 : members};
    for (int j = 0; j < MAX_SIZES; j++)
        shape.more[j] = more[j] >= 0 ? more[j] : shapes->narrow ? narrow_width(n) : n;
    return shape;
}

void shape_print(Text *text, const Operation *operation, Shape shape)
{
    const Sizes sizes = operation_sizes(operation);
    for (int k = 0; k < sizes.count; k++)
        text_print(text, "%s%s = %lld", k > 0 ? ", " : "", sizes.name[k],
                   (long long)*shape_size(operation, &shape, sizes.name[k]));
}

void shape_print_briefly(Text *text, const Operation *operation, Shape shape)
{
    if (operation_sizes(operation).count == 2 && !operation_is_square(operation) &&
        shape.m == shape.n)
        text_print(text, "n = %lld", (long long)shape.n);
    else
        shape_print(text, operation, shape);
}

void shape_require(const Operation *operation, FLAG_Datatype type, Shape shape)
{
    if (!operation_takes_type(operation, type))
        refuse("%s is for real matrices, so its type must be s or d", operation->name);
    if (operation_takes(operation, shape))
        return;
    Text sizes = {0};
    shape_print(&sizes, operation, shape);
    refuse("%s needs %s, but here %s", operation->name, operation->condition, sizes.bytes);
}
