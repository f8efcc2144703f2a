#include "shapes.h"

#include <string.h>

Shapes shapes_parse(const Operation *operation, const char *m, const char *n, const char *kl,
                    const char *ku)
{
    if (m && n && operation->square && strcmp(m, n) != 0)
        refuse("%s takes square matrices, so give -n alone", operation->name);
    if ((kl || ku) && !operation->banded)
        refuse("%s takes dense matrices, so leave out --kl and --ku", operation->name);
    if (kl && ku && operation->triangular && strcmp(kl, ku) != 0)
        refuse("%s takes bands with kl = ku, so give --kl alone", operation->name);

    Shapes shapes = {0};
    if (m || n)
        shapes.columns = n ? list_of_numbers("-n", n, 0) : list_of_numbers("-m", m, 0);
    if (m && n && !operation->square)
        shapes.rows = list_of_numbers("-m", m, 0);
    if (kl || ku)
        shapes.lower = kl ? list_of_numbers("--kl", kl, 0) : list_of_numbers("--ku", ku, 0);
    if (kl && ku && !operation->triangular)
        shapes.upper = list_of_numbers("--ku", ku, 0);
    return shapes;
}

void shapes_complete(Shapes *shapes, const Operation *operation, const char *n, const char *kl)
{
    if (shapes->columns.count == 0)
        shapes->columns = list_of_numbers("-n", n, 0);
    if (shapes->lower.count == 0 && operation->banded)
        shapes->lower = list_of_numbers("--kl", kl, 0);
}

static FLAG_Dim choices(const List *list)
{
    return list->count > 0 ? list->count : 1;
}

FLAG_Dim shapes_count(const Shapes *shapes)
{
    return choices(&shapes->columns) * choices(&shapes->rows) * choices(&shapes->lower) *
           choices(&shapes->upper) * choices(&shapes->members);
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
    const FLAG_Dim m = take(&shapes->rows, &k), n = take(&shapes->columns, &k);
    return (Shape){m < 0 ? n : m, n, kl, ku < 0 ? kl : ku, members < 0 ? 0 : members};
}
