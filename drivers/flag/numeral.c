#include "numeral.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "program.h"

enum { MAX_NUMERAL = 128, GROUP = 3 };

static const char digits[] = "0123456789";

static bool skip(const char **text, const char *prefix)
{
    const bool found = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += found ? strlen(prefix) : 0;
    return found;
}

static bool skip_group_mark(const char **text, char decimal_mark)
{
    const char *const marks[] = {
        decimal_mark == '.' ? "," : ".", " ", "'", "\u2019", "\u00A0", "\u202F"};
    for (size_t k = 0; k < LENGTH(marks); k++)
        if (skip(text, marks[k]))
            return true;
    return false;
}

static size_t copy_digits(const char **from, char **to)
{
    const size_t count = strspn(*from, digits);
    *to = mempcpy(*to, *from, count);
    *from += count;
    return count;
}

bool numeral_read(const char *text, char mark, double *value)
{
    if (strlen(text) >= MAX_NUMERAL)
        return false;
    char plain[MAX_NUMERAL + 1] = "", *to = plain;
    if (!skip(&text, "+") && (skip(&text, "-") || skip(&text, "\u2212")))
        *to++ = '-';

    const bool leading_zero = *text == '0';
    const size_t leading = copy_digits(&text, &to);
    const bool may_group = !leading_zero && leading >= 1 && leading <= GROUP;
    while (may_group && skip_group_mark(&text, mark))
        if (copy_digits(&text, &to) != GROUP)
            return false;
    if (*text == mark) {
        *to++ = '.';
        text++;
        copy_digits(&text, &to);
    }
    if (*text && !strchr("eE", *text))
        return false;
    memcpy(to, text, strlen(text) + 1);

    char *end = NULL;
    *value = strtod(plain, &end);
    return end != plain && !*end && isfinite(*value);
}
