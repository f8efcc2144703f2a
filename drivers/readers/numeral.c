#include "numeral.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "program.h"

enum { MAX_DIGITS = 400, GROUP = 3, MAX_EXPONENT = 99999, EXACT_DIGITS = 19 };

/* The digits of a number without its marks, times a power of ten. */
typedef struct Decimal {
    char digits[MAX_DIGITS + sizeof "e-1234567890"];
    int count, exponent;
    uint64_t whole; /* the digits as a number, if they are at most EXACT_DIGITS after any zeros */
} Decimal;

/* ---- Reading ---- */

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

static int read_digits(const char **text, Decimal *decimal)
{
    const char *const start = *text, *at = start;
    int count = decimal->count;
    uint64_t whole = decimal->whole;
    for (; is_digit(*at) && count < MAX_DIGITS; at++) {
        decimal->digits[count++] = *at;
        whole = 10 * whole + (uint64_t)(*at - '0');
    }
    decimal->count = count;
    decimal->whole = whole;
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
    const int sign = read_sign(text);
    const bool found = is_digit(**text);
    int size = 0;
    for (; is_digit(**text); ++*text)
        size = size < MAX_EXPONENT ? 10 * size + (**text - '0') : size;
    decimal->exponent += sign * size;
    return found;
}

static Mark mark_of(char letter)
{
    if (letter == '.')
        return MARK_POINT;
    return letter == ',' ? MARK_COMMA : MARK_NONE;
}

/* Returns whether the text is a number without a sign. */
static bool read_decimal(const char *text, Mark assumed, Decimal *decimal, Mark *shown)
{
    const int leading = read_digits(&text, decimal);
    const bool may_group = leading >= 1 && leading <= GROUP && decimal->digits[0] != '0';
    const Mark group = may_group ? mark_of(read_groups(&text, decimal)) : MARK_NONE;
    const Mark mark = mark_of(*text);
    const bool lone_group = group && !mark && decimal->count == leading + GROUP;

    *shown = group ? MARK_EITHER ^ group : mark;
    if (mark) {
        text++;
        decimal->exponent = -read_digits(&text, decimal);
    } else if (lone_group) { /* 1.024, or 1.024e3, in which the mark is surely the decimal one */
        *shown = *text ? group : MARK_EITHER;
        if (*text || (group == MARK_COMMA) == (assumed == MARK_COMMA))
            decimal->exponent = -GROUP;
    }
    return decimal->count > 0 && !(group & mark) && read_exponent(&text, decimal) && !*text;
}

/* ---- Rounding ---- */

/* With 64 bits of precision the digits and the power are exact, so only their product or quotient
   rounds. Rounding that again goes wrong only if it lies midway between two doubles. */
static bool round_quickly(const Decimal *decimal, double *value)
{
    static const long double powers[] = {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,
                                         1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,
                                         1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L,
                                         1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
    const size_t size = (size_t)abs(decimal->exponent);
    if (LDBL_MANT_DIG < 64 || size >= LENGTH(powers))
        return false;
    for (int k = 0; k < decimal->count - EXACT_DIGITS; k++)
        if (decimal->digits[k] != '0')
            return false;

    const long double wide =
        decimal->exponent < 0 ? decimal->whole / powers[size] : decimal->whole * powers[size];
    *value = (double)wide;
    const long double mirrored = wide + (wide - *value);
    return mirrored != (double)mirrored || wide == *value;
}

bool numeral_read(const char *text, Mark assumed, double *value, Mark *shown)
{
    Decimal decimal; /* clearing its digits would take longer than reading them */
    decimal.count = decimal.exponent = 0;
    decimal.whole = 0;
    const int sign = read_sign(&text);
    if (!read_decimal(text, assumed, &decimal, shown))
        return false;
    if (!round_quickly(&decimal, value)) {
        snprintf(decimal.digits + decimal.count, sizeof decimal.digits - MAX_DIGITS, "e%d",
                 decimal.exponent);
        *value = strtod(decimal.digits, NULL);
    }
    *value *= sign;
    return isfinite(*value);
}

bool is_numeral(const char *text)
{
    double value = 0;
    Mark shown = MARK_NONE;
    return numeral_read(text, MARK_POINT, &value, &shown);
}
