#include "numeral.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/program.h"

enum { MAX_BYTES = 400, GROUP = 3 };

/* A number without its sign, as strtod reads it. */
typedef struct Decimal {
    char text[MAX_BYTES + sizeof ".e-"];
    int length;
} Decimal;

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static bool skip(const char **text, const char *prefix)
{
    const bool found = **text == *prefix && strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += found ? strlen(prefix) : 0;
    return found;
}

static int read_sign(const char **text)
{
    return !skip(text, "+") && (skip(text, "-") || skip(text, "\u2212")) ? -1 : 1;
}

static void put(Decimal *decimal, char letter)
{
    decimal->text[decimal->length++] = letter;
}

static int read_digits(const char **text, Decimal *decimal)
{
    const char *const start = *text, *at = start;
    int length = decimal->length;
    while (is_digit(*at) && length < MAX_BYTES)
        decimal->text[length++] = *at++;
    decimal->length = length;
    *text = at;
    return (int)(at - start);
}

static bool starts_group(const char *text)
{
    return is_digit(text[0]) && is_digit(text[1]) && is_digit(text[2]) && !is_digit(text[GROUP]);
}

/* Reads groups of three digits that each follow the same mark. Returns its first byte, or 0. */
static char read_groups(const char **text, Decimal *decimal)
{
    static const char *const marks[] = {".", ",", " ", "'", "\u2019", "\u00A0", "\u202F"};
    if (!**text || ((**text == '.' || **text == ',') && !starts_group(*text + 1)))
        return 0;
    for (size_t k = 0; k < LENGTH(marks); k++) {
        const char *const start = *text;
        for (const char *at = start; skip(&at, marks[k]) && starts_group(at); *text = at)
            read_digits(&at, decimal);
        if (*text != start)
            return *marks[k];
    }
    return 0;
}

static bool read_exponent(const char **text, Decimal *decimal)
{
    if (!skip(text, "e") && !skip(text, "E"))
        return true;
    put(decimal, 'e');
    put(decimal, read_sign(text) < 0 ? '-' : '+');
    return read_digits(text, decimal) > 0;
}

static Mark mark_of(char letter)
{
    if (letter == '.')
        return MARK_POINT;
    return letter == ',' ? MARK_COMMA : MARK_NONE;
}

/* Returns whether the text is a number without a sign. */
static bool read_decimal(const char *const start, Mark assumed, Decimal *decimal, Mark *shown)
{
    const char *text = start;
    const int leading = read_digits(&text, decimal);
    const bool may_group = leading >= 1 && leading <= GROUP && *start != '0';
    const Mark group = may_group ? mark_of(read_groups(&text, decimal)) : MARK_NONE;
    const Mark mark = mark_of(*text);
    const bool lone_group = group && !mark && decimal->length == leading + GROUP;

    bool has_fraction = mark;
    *shown = group ? MARK_EITHER ^ group : mark;
    if (lone_group) { /* 1.024, or 1.024e3, in which the mark is surely the decimal one */
        *shown = *text ? group : MARK_EITHER;
        has_fraction = *text || (group == MARK_COMMA) == (assumed == MARK_COMMA);
    }
    if (lone_group && has_fraction) {
        text = start + leading;
        decimal->length = leading;
    }
    int digits = leading;
    if (has_fraction) {
        text++;
        put(decimal, '.');
        digits += read_digits(&text, decimal);
    }
    return digits > 0 && !(group & mark) && read_exponent(&text, decimal) && !*text;
}

bool numeral_read(const char *text, Mark assumed, double *value, Mark *shown)
{
    Decimal decimal; /* clearing its text would take longer than reading it */
    decimal.length = 0;
    const int sign = read_sign(&text);
    if (!read_decimal(text, assumed, &decimal, shown))
        return false;
    put(&decimal, '\0');
    *value = sign * strtod(decimal.text, NULL);
    return isfinite(*value);
}

bool is_numeral(const char *text)
{
    double value = 0;
    Mark shown = MARK_NONE;
    return numeral_read(text, MARK_POINT, &value, &shown);
}
