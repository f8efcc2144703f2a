#include "entry.h"

#include <complex.h>
#include <string.h>

#include "csv/cell.h"
#include "io/number.h"

enum { MAX_COMPLEX_BYTES = 1024 };

static bool read_part(const char *text, Mark assumed, double *value, Entry *entry)
{
    Mark shown = MARK_NONE;
    if (!numeral_read(text, assumed, value, &shown)) {
        if (flag_number_read(text, value) != NUMBER_FINITE)
            return false;
        shown = strchr(text, '.') ? MARK_POINT : MARK_NONE;
    }
    entry->marks |= 1U << shown;
    return true;
}

/* Copies the text without its blanks, parentheses and imaginary unit, if it has such a unit. */
static bool strip(const char *text, char bare[static MAX_COMPLEX_BYTES])
{
    const bool enclosed = *text == '(';
    size_t length = 0;
    for (text += enclosed; *text && length < MAX_COMPLEX_BYTES - 1; text++)
        if (*text != ' ' ||
            (length > 0 && strchr(".0123456789", text[1]) && !strchr("+-", bare[length - 1])))
            bare[length++] = *text;
    if (*text || length < 2 || (enclosed && bare[--length] != ')'))
        return false;
    length -= length > 1 && bare[length - 1] == 'm' && bare[length - 2] == 'i';
    const bool has_unit = strchr("ijIJ", bare[--length]);
    bare[length] = '\0';
    return has_unit;
}

/* Old versions of NumPy wrote 1+-2j. */
static bool read_complex(const char *text, Mark assumed, Entry *entry)
{
    char bare[MAX_COMPLEX_BYTES];
    double re = 0, im = 0;
    if (!strip(text, bare) || !*bare)
        return false;
    char *sign = bare + 1;
    while (*sign && !(strchr("+-", *sign) && !strchr("eEdD", sign[-1])))
        sign++;
    const char *const imaginary = *sign ? sign + (sign[0] == '+' && sign[1] == '-') : bare;
    if (!read_part(imaginary, assumed, &im, entry))
        return false;
    *sign = '\0';
    if (imaginary != bare && !read_part(bare, assumed, &re, entry))
        return false;
    entry->value = re + im * I;
    return entry->is_complex = true;
}

bool entry_read(const char *text, Mark assumed, Entry *entry)
{
    double value = 0;
    *entry = (Entry){0};
    if (!read_part(text, assumed, &value, entry) && !truth_read(text, &value))
        return read_complex(text, assumed, entry);
    entry->value = value;
    return true;
}

bool is_label(const char *text)
{
    Entry entry;
    double value = 0;
    return !entry_read(text, MARK_POINT, &entry) && !is_missing(text) &&
           !is_spreadsheet_error(text) && flag_number_read(text, &value) == NUMBER_INVALID;
}

const char *entry_fault(const char *text)
{
    if (is_missing(text))
        return "is a missing value, which a matrix cannot have";
    return strchr(text, ',') ? "is not a number" : flag_number_fault(text);
}
