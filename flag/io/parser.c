#include "parser.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/status.h"
#include "number.h"

static const char *const objects[] = {"matrix", "vector", NULL};
static const char *const formats[] = {"array", "coordinate", NULL};
static const char *const fields[] = {"real",   "complex", "integer", "pattern", "unsigned-integer",
                                     "double", "float",   NULL};
static const char *const symmetries[] = {"general", "symmetric", "skew-symmetric", "hermitian",
                                         NULL};

/* ---- Words ---- */

static FLAG_Error parse_count(const flag_market *market, const char *word, const char *what,
                              FLAG_Dim *count)
{
    char *end = NULL;
    errno = 0;
    *count = strtoll_l(word, &end, 10, market->locale);
    if (*end != '\0' || *count < 0)
        return flag_words_fail(&market->words, "the %s is '%.40s', not a whole number from 0 up",
                               what, word);
    if (errno == ERANGE)
        return flag_words_fail(&market->words, "the %s %.40s is too large", what, word);
    return FLAG_SUCCESS;
}

static FLAG_Error parse_index(const flag_market *market, const char *word, const char *what,
                              FLAG_Dim limit, FLAG_Dim *index)
{
    FLAG_Dim number = 0;
    const FLAG_Error error = parse_count(market, word, what, &number);
    if (error)
        return error;
    if (number < 1 || number > limit)
        return flag_words_fail(&market->words, "%s %lld is outside 1 to %lld", what,
                               (long long)number, (long long)limit);
    *index = number - 1;
    return FLAG_SUCCESS;
}

static FLAG_Error parse_value(const flag_market *market, const char *word, double *value)
{
    if (flag_number_read(word, value) != NUMBER_FINITE)
        return flag_words_fail(&market->words, "'%.40s' %s", word, flag_number_fault(word));
    const bool is_unsigned = market->field == FLAG_FIELD_UNSIGNED_INTEGER;
    if (((is_unsigned || market->field == FLAG_FIELD_INTEGER) && *value != trunc(*value)) ||
        (is_unsigned && *value < 0))
        return flag_words_fail(&market->words, "'%.40s' is not an %sinteger, as the banner says",
                               word, is_unsigned ? "unsigned " : "");
    return FLAG_SUCCESS;
}

/* ---- The header ---- */

/* The position of `word` among `names`, in any letter case, or -1. */
static int find_name(const flag_market *market, const char *word, const char *const *names)
{
    for (int k = 0; names[k]; k++)
        if (strcasecmp_l(word, names[k], market->locale) == 0)
            return k;
    return -1;
}

static FLAG_Error parse_banner(flag_market *market)
{
    static const char *const marks[] = {"%%MatrixMarket", "%MatrixMarket", NULL};
    const flag_words *words = &market->words;
    if (words->count == 0)
        return flag_words_fail(words, "the file is empty");
    if (find_name(market, words->word[0], marks) < 0)
        return flag_words_fail(words, "not a Matrix Market file, which starts with a banner like "
                                      "'%%%%MatrixMarket matrix array real general'");
    if (words->count != 5 || find_name(market, words->word[1], objects) < 0)
        return flag_words_fail(words, "the banner must read "
                                      "'%%%%MatrixMarket matrix FORMAT FIELD SYMMETRY'");

    const int format = find_name(market, words->word[2], formats);
    const int field = find_name(market, words->word[3], fields);
    const int symmetry = find_name(market, words->word[4], symmetries);
    if (format < 0)
        return flag_words_fail(words, "the format '%.40s' is not array or coordinate",
                               words->word[2]);
    if (field < 0)
        return flag_words_fail(words,
                               "the field '%.40s' is not real, double, float, complex, integer, "
                               "unsigned-integer or pattern",
                               words->word[3]);
    if (symmetry < 0)
        return flag_words_fail(
            words, "the symmetry '%.40s' is not general, symmetric, skew-symmetric or hermitian",
            words->word[4]);
    if (field == FLAG_FIELD_PATTERN && (format == FLAG_ARRAY || symmetry == FLAG_SKEW_SYMMETRIC))
        return flag_words_fail(words, "a pattern cannot be an array or skew-symmetric");

    market->is_vector = find_name(market, words->word[1], objects) > 0;
    market->omits_diagonal = symmetry == FLAG_SKEW_SYMMETRIC;
    market->format = (flag_format)format;
    market->field = (flag_field)field;
    market->symmetry = (flag_symmetry)symmetry;
    return FLAG_SUCCESS;
}

/* The first row of column j that an array stores. */
static FLAG_Dim first_row(const flag_market *market, FLAG_Dim j)
{
    if (market->symmetry == FLAG_GENERAL)
        return 0;
    return market->omits_diagonal ? j + 1 : j;
}

/* The entries that an array stores, or more than any file holds. */
static FLAG_Dim array_entries(const flag_market *market)
{
    FLAG_Dim all = 0;
    if (__builtin_mul_overflow(market->m, market->n, &all))
        return INT64_MAX;
    if (market->symmetry == FLAG_GENERAL)
        return all;
    const FLAG_Dim below = (all - market->n) / 2;
    return market->omits_diagonal ? below : below + market->n;
}

static FLAG_Error parse_sizes(flag_market *market)
{
    const flag_words *words = &market->words;
    const bool array = market->format == FLAG_ARRAY;
    if (words->count == 0)
        return flag_words_fail(words, "the file is truncated: it ends before the sizes");
    const int sizes = market->is_vector ? 1 : 2;
    if (words->count != sizes + !array)
        return flag_words_fail(words, "expected the sizes, as 'ROWS%s%s'",
                               market->is_vector ? "" : " COLUMNS", array ? "" : " ENTRIES");

    market->n = 1;
    FLAG_Error error = parse_count(market, words->word[0], "number of rows", &market->m);
    if (!error && !market->is_vector)
        error = parse_count(market, words->word[1], "number of columns", &market->n);
    if (error)
        return error;
    if (market->symmetry != FLAG_GENERAL && market->m != market->n)
        return flag_words_fail(words, "a %s matrix must be square, not %lld x %lld",
                               symmetries[market->symmetry], (long long)market->m,
                               (long long)market->n);
    if (!array)
        return parse_count(market, words->word[sizes], "number of entries", &market->stored);
    market->stored = array_entries(market);
    return FLAG_SUCCESS;
}

FLAG_Error flag_market_open(flag_market *market, const char *path, const char *call)
{
    *market = (flag_market){.locale = newlocale(LC_ALL_MASK, "C", (locale_t)0)};
    if (!market->locale)
        return flag_fail(FLAG_ERROR_MEMORY, call, "no memory for the C locale");

    FLAG_Error error = flag_words_open(&market->words, path, call);
    if (!error)
        error = flag_words_next(&market->words);
    if (!error)
        error = parse_banner(market);
    if (!error)
        error = flag_words_next(&market->words);
    return error ? error : parse_sizes(market);
}

void flag_market_close(flag_market *market)
{
    flag_words_close(&market->words);
    if (market->locale)
        freelocale(market->locale);
}

/* ---- Entries ---- */

/* Fills in what the current line gives: the value, and the place unless the file is an array. */
static FLAG_Error parse_entry(const flag_market *market, flag_entry *entry)
{
    static const char *const places[] = {"", "ROW", "ROW COLUMN"};
    static const char *const forms[] = {"", "VALUE", "REAL IMAGINARY"};
    const flag_words *words = &market->words;
    const int indices = market->format == FLAG_ARRAY ? 0 : market->is_vector ? 1 : 2;
    const int values = market->field == FLAG_FIELD_COMPLEX   ? 2
                       : market->field == FLAG_FIELD_PATTERN ? 0
                                                             : 1;
    if (words->count != indices + values)
        return flag_words_fail(words, "expected one %s entry, as '%s%s%s', but the line has %d %s",
                               fields[market->field], places[indices], indices && values ? " " : "",
                               forms[values], words->count, words->count == 1 ? "word" : "words");

    FLAG_Error error = FLAG_SUCCESS;
    if (indices)
        error = parse_index(market, words->word[0], "row", market->m, &entry->i);
    if (!error && indices == 2)
        error = parse_index(market, words->word[1], "column", market->n, &entry->j);
    if (!error && values >= 1)
        error = parse_value(market, words->word[indices], &entry->re);
    if (!error && values == 2)
        error = parse_value(market, words->word[indices + 1], &entry->im);
    return error;
}

/* A file with a symmetry may store either triangle. With entries in both, nobody can tell whether
   those that face each other are one entry or two to be summed. */
static FLAG_Error check_symmetry(flag_market *market, flag_entry entry)
{
    const flag_words *words = &market->words;
    if (entry.i == entry.j) {
        if (market->symmetry == FLAG_SKEW_SYMMETRIC && (entry.re != 0 || entry.im != 0))
            return flag_words_fail(words, "the diagonal of a skew-symmetric matrix must be zero");
        if (market->symmetry == FLAG_HERMITIAN && entry.im != 0)
            return flag_words_fail(words, "the diagonal of a hermitian matrix must be real");
        return FLAG_SUCCESS;
    }

    const bool below = entry.i > entry.j;
    FLAG_Dim *const this_side = below ? &market->below_line : &market->above_line;
    const FLAG_Dim other_side = below ? market->above_line : market->below_line;
    if (other_side != 0)
        return flag_words_fail(words,
                               "this entry lies %s the diagonal and that of line %lld %s it, but a "
                               "%s file stores one triangle; if it stores both, call it general",
                               below ? "below" : "above", (long long)other_side,
                               below ? "above" : "below", symmetries[market->symmetry]);
    if (*this_side == 0)
        *this_side = words->line;
    return FLAG_SUCCESS;
}

static flag_entry mirror_image(flag_symmetry symmetry, flag_entry entry)
{
    return (flag_entry){.i = entry.j,
                        .j = entry.i,
                        .re = symmetry == FLAG_SKEW_SYMMETRIC ? -entry.re : entry.re,
                        .im = symmetry == FLAG_SYMMETRIC ? entry.im : -entry.im,
                        .line = entry.line};
}

static FLAG_Error deliver(flag_market *market, flag_entry entry, flag_entry_sink *sink,
                          void *storage)
{
    if (market->symmetry == FLAG_GENERAL)
        return sink(market, entry, storage);

    FLAG_Error error = check_symmetry(market, entry);
    if (!error)
        error = sink(market, entry, storage);
    if (!error && entry.i != entry.j)
        error = sink(market, mirror_image(market->symmetry, entry), storage);
    return error;
}

/* MATLAB's mmwrite stores the zero diagonal of a skew-symmetric array, which only the number of
   entries shows. A fault that is met here is met again when they are read. */
static void look_for_diagonal(flag_market *market)
{
    flag_words *words = &market->words;
    flag_lines_mark(&words->lines);
    double first = 1;
    FLAG_Dim count = 0;
    while (count <= market->stored && !flag_words_next(words) && words->count > 0) {
        if (count++ == 0 &&
            (flag_number_read(words->word[0], &first) != NUMBER_FINITE || first != 0))
            break;
    }
    flag_lines_rewind(&words->lines);
    market->omits_diagonal = first != 0 || count <= market->stored;
    market->stored = array_entries(market);
}

FLAG_Error flag_market_read(flag_market *market, flag_entry_sink *sink, void *storage)
{
    if (market->format == FLAG_ARRAY && market->omits_diagonal)
        look_for_diagonal(market);
    flag_words *words = &market->words;
    FLAG_Dim i = first_row(market, 0), j = 0; /* the place of an array's next entry */

    for (FLAG_Dim done = 0; done < market->stored; done++) {
        FLAG_Error error = flag_words_next(words);
        if (error)
            return error;
        if (words->count == 0)
            return flag_words_fail(words,
                                   "the file is truncated: it ends after %lld of %lld entries",
                                   (long long)done, (long long)market->stored);

        flag_entry entry = {.i = i, .j = j, .re = 1, .line = words->line};
        error = parse_entry(market, &entry);
        if (!error)
            error = deliver(market, entry, sink, storage);
        if (error)
            return error;
        if (market->format == FLAG_ARRAY && ++i == market->m)
            i = first_row(market, ++j);
    }

    const FLAG_Error error = flag_words_next(words);
    if (!error && words->count > 0)
        return flag_words_fail(words,
                               "there is more than the %lld entries that the header promises",
                               (long long)market->stored);
    return error;
}
