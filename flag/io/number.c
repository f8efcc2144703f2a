#include "number.h"

#include <locale.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NUMBER_BYTES = 4096, BARE_EXPONENT_DIGITS = 3 };

/* The word in C's notation: itself, or a copy with an e before its exponent. */
static const char *in_c_notation(const char *word, char copy[static MAX_NUMBER_BYTES])
{
    const size_t sign = *word == '+' || *word == '-';
    const size_t mantissa = sign + strspn(word + sign, ".0123456789");
    const char *const rest = word + mantissa;
    const bool lettered = *rest == 'd' || *rest == 'D';
    const bool bare = (*rest == '+' || *rest == '-') && strlen(rest + 1) == BARE_EXPONENT_DIGITS &&
                      memchr(word, '.', mantissa);
    if (!(lettered || bare) || strlen(word) + sizeof "e" > MAX_NUMBER_BYTES)
        return word;
    memcpy(copy, word, mantissa);
    copy[mantissa] = 'e';
    memcpy(copy + mantissa + 1, rest + lettered, strlen(rest + lettered) + 1);
    return copy;
}

flag_number flag_number_read(const char *word, double *value)
{
    char copy[MAX_NUMBER_BYTES], *end = NULL;
    const char *const number = in_c_notation(word, copy);
    const locale_t c = newlocale(LC_ALL_MASK, "C", (locale_t)0); /* a constant, in glibc */
    *value = strtod_l(number, &end, c);
    freelocale(c);
    if (end == number || *end != '\0' || isnan(*value) || strpbrk(word, "xX"))
        return NUMBER_INVALID;
    if (isfinite(*value))
        return NUMBER_FINITE;
    return strpbrk(word, "iI") ? NUMBER_INFINITY : NUMBER_OVERFLOW;
}

const char *flag_number_fault(const char *word)
{
    double value = 0;
    const flag_number number = flag_number_read(word, &value);
    if (number == NUMBER_OVERFLOW)
        return "overflows double precision";
    if (number == NUMBER_INFINITY)
        return "is not finite";
    return strchr(word, ',') ? "is not a number; write a decimal point and no comma"
                             : "is not a number";
}
