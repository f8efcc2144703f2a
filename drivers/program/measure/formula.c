#include "formula.h"

#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef struct Reader {
    const char *at;
    SizeLookup *lookup;
    void *context;
    bool failed;
} Reader;

static bool accept(Reader *reader, const char *token)
{
    reader->at += strspn(reader->at, " ");
    const bool found = strncmp(reader->at, token, strlen(token)) == 0;
    reader->at += found ? strlen(token) : 0;
    return found;
}

static void expect(Reader *reader, const char *token)
{
    reader->failed |= !accept(reader, token);
}

/* A number or a size. */
static double word(Reader *reader)
{
    char name[64] = "";
    int length = 0;
    sscanf(reader->at, " %63[A-Za-z0-9_]%n", name, &length);
    reader->at += length;
    if (isalpha((unsigned char)*name))
        return reader->lookup(reader->context, name);

    double number = *name ? 0 : NAN;
    for (const char *digit = name; *digit; digit++)
        number = isdigit((unsigned char)*digit) ? 10 * number + (*digit - '0') : NAN;
    return number;
}

static double sum(Reader *reader);

static double factor(Reader *reader)
{
    const bool least = accept(reader, "min("), most = !least && accept(reader, "max(");
    if (!least && !most && !accept(reader, "(")) {
        const double value = word(reader);
        reader->failed |= isnan(value);
        return value;
    }
    double value = sum(reader);
    if (least || most) {
        expect(reader, ",");
        value = (least ? fmin : fmax)(value, sum(reader));
    }
    expect(reader, ")");
    return value;
}

static double product(Reader *reader)
{
    double value = factor(reader);
    while (accept(reader, "*"))
        value *= factor(reader);
    return value;
}

static double sum(Reader *reader)
{
    double value = product(reader);
    for (bool adds; (adds = accept(reader, "+")) || accept(reader, "-");)
        value += adds ? product(reader) : -product(reader);
    return value;
}

static bool comparison(Reader *reader)
{
    const double left = sum(reader);
    const bool less = accept(reader, "<");
    if (!less)
        expect(reader, ">");
    const bool or_equal = accept(reader, "=");
    const double right = sum(reader);
    return left == right ? or_equal : (left < right) == less;
}

static double finish(const Reader *reader, double value)
{
    return reader->failed || *reader->at ? NAN : value;
}

double formula_value(const char *text, SizeLookup *lookup, void *context)
{
    Reader reader = {text, lookup, context, false};
    return finish(&reader, sum(&reader));
}

double formula_truth(const char *text, SizeLookup *lookup, void *context)
{
    Reader reader = {text, lookup, context, false};
    bool holds = comparison(&reader);
    while (accept(&reader, ","))
        holds &= comparison(&reader);
    return finish(&reader, holds);
}
