#include "cell.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "header.h"

enum { MAX_DIGITS = 40, MAX_AMOUNT_BYTES = 64 };

static const char *const missing_words[] = {"",     "-",   ".",    "?",    "NA",
                                            "<NA>", "N/A", "#N/A", "#NV",  "NaN",
                                            "-nan", "\\N", "null", "None", NULL};

/* A spreadsheet writes them in its user's language. */
static const char *const true_words[] = {"true",      "wahr",       "vrai", "vero",
                                         "verdadero", "verdadeiro", "waar", NULL};
static const char *const false_words[] = {"false", "falsch", "faux", "falso", "onwaar", NULL};

static const char *const units[] = {"$", "£", "¥", "₹", "€", "%", NULL};

bool is_missing(const char *text)
{
    return is_among(text, missing_words);
}

bool is_spreadsheet_error(const char *text)
{
    if (*text != '#')
        return false;
    const size_t length = strspn(++text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return (length >= 3 && (text[length] == '!' || text[length] == '?')) ||
           (length == 3 && strncmp(text, "N/A", 3) == 0) ||
           (length == 2 && strncmp(text, "NV", 2) == 0);
}

bool truth_read(const char *text, double *value)
{
    const bool is_true = is_among(text, true_words);
    if (!is_true && !is_among(text, false_words))
        return false;
    *value = is_true;
    return true;
}

/* Cuts the blanks off both ends, the no-break ones too. */
static char *trim(char *text)
{
    static const char blanks[] = " \u00A0\u202F";
    for (size_t end = strlen(text); end > 0 && strchr(blanks, text[end - 1]);)
        text[--end] = '\0';
    return text + strspn(text, blanks);
}

/* A currency that comes first is of a country with a decimal point, but for the euro. */
bool amount_read(Cell *cell, Mark assumed, Mark *shown)
{
    char copy[MAX_AMOUNT_BYTES], *start = copy;
    const char *const *unit = units;
    while (*unit && !strstr(cell->text, *unit))
        unit++;
    if (!*unit || !memccpy(copy, cell->text, '\0', sizeof copy))
        return false;
    const bool is_debt = *copy == '(' && copy[strlen(copy) - 1] == ')';
    if (is_debt)
        copy[strlen(start++) - 1] = '\0';

    char *sign = strstr(start, *unit), *after = trim(sign + strlen(*unit));
    const bool leads = *after;
    *sign = '\0';
    start = trim(start);
    if (leads && strpbrk(start, "0123456789"))
        return false;
    memmove(start + strlen(start), after, strlen(after) + 1);
    if (!numeral_read(start, assumed, &cell->value, shown) || (is_debt && cell->value < 0))
        return false;
    if (leads && *shown == MARK_EITHER && assumed != MARK_COMMA && strchr(start, ',') &&
        strcmp(*unit, "€") != 0)
        *shown = MARK_POINT;
    cell->value = is_debt ? -cell->value : cell->value;
    cell->unit = *unit;
    return true;
}

bool is_value(const char *text)
{
    double value = 0;
    return is_numeral(text) || truth_read(text, &value);
}

/* The marks need no reading, since the value tells the place of the digits. */
Digits digits_of(Cell cell)
{
    Digits digits = {0};
    int all = 0;
    for (const char *at = cell.text; *at && !isalpha((unsigned char)*at); at++) {
        if (!isdigit((unsigned char)*at) || digits.count == MAX_DIGITS)
            continue;
        digits.whole = 10 * digits.whole + (*at - '0');
        digits.count += digits.count > 0 || *at != '0';
        digits.zeros = *at == '0' ? digits.zeros + 1 : 0;
        all++;
    }
    if (all == 0) /* a truth value */
        return (Digits){cell.value, .count = 1};
    if (cell.value == 0)
        return (Digits){.exponent = 1 - all};
    digits.exponent = (int)lround(log10(fabs(cell.value)) - log10((double)digits.whole));
    digits.whole = copysignl(digits.whole, cell.value);
    return digits;
}

double digits_difference(Digits a, Digits b)
{
    for (; a.exponent > b.exponent; a.exponent--)
        a.whole *= 10;
    for (; b.exponent > a.exponent; b.exponent--)
        b.whole *= 10;
    return (double)((a.whole - b.whole) * exp10l(a.exponent));
}
