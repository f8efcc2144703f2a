#include "header.h"

#include <stdlib.h>
#include <string.h>

#include "core/program.h"
#include "numeral.h"

enum { MAX_TITLES = 1000, MAX_TITLE_BYTES = 1 << 22, MAX_NAMES_SHOWN = 60 };

static const char separators[] = ",;\t|";

bool is_among(const char *word, const char *const *words)
{
    const char small = 'a' ^ 'A'; /* the first letters settle most comparisons */
    while (*words && ((*word | small) != (**words | small) || strcasecmp(word, *words) != 0))
        words++;
    return *words;
}

const char *uncommented(const char *cell)
{
    return strncmp(cell, "# ", 2) == 0 && !strchr(cell + 2, ' ') ? cell + 2 : cell;
}

void show_names(Text *text, const char *const *names, int count)
{
    int shown = 0;
    text_append(text, "", 0);
    for (int k = 0; k < count; k++) {
        if (!*names[k] || ++shown > MAX_NAMES_SHOWN)
            continue;
        text_print(text, "%s", shown > 1 ? ", " : "");
        text_show(text, names[k]);
    }
    if (shown > MAX_NAMES_SHOWN)
        text_print(text, " and %d more", shown - MAX_NAMES_SHOWN);
}

typedef struct Row {
    long long line;
    int width; /* 0 for no row */
    char separator;
} Row;

/* The header, and what to show if there is none: the widest row of words, or else the first row. */
typedef struct Search {
    Row header, words, first;
} Search;

static void keep_wider(Row *kept, Row row)
{
    if (row.width > kept->width)
        *kept = row;
}

static int count_numbers(const Record *record)
{
    int numbers = 0;
    for (int k = 0; k < record->extent; k++)
        numbers += is_numeral(record->cell[k]);
    return numbers;
}

static bool has_any(const Record *record, const char *const *names)
{
    for (int k = 0; k < record->extent; k++)
        if (is_among(record->cell[k], names))
            return true;
    return record->extent > 1 && is_among(uncommented(record->cell[0]), names);
}

/* A title may hold the name too, so the search goes on to the first row with a number. Data may
   hold it as well, so no header stands below data of its width, nor a row of numbers below any row
   of its width. */
static void search_with(char separator, Lines *lines, const char *const *expected, Search *search)
{
    Record record = {0};
    Row header = {0}, widest = {0}, widest_data = {0};
    for (int k = 0; k < MAX_TITLES && lines_bytes_ahead(lines) < MAX_TITLE_BYTES &&
                    record_read(&record, lines, separator) && !record.open_quote;
         k++) {
        const Row row = {record.line, record.extent, separator};
        const int numbers = count_numbers(&record);
        const bool is_data = 2 * numbers > row.width;
        if (header.width > 0 && numbers > 0)
            break;
        if (has_any(&record, expected) && row.width >= header.width &&
            row.width > (numbers == row.width ? widest : widest_data).width)
            header = row;
        if (k == 0)
            keep_wider(&search->first, row);
        if (numbers == 0)
            keep_wider(&search->words, row);
        if (is_data)
            keep_wider(&widest_data, row);
        keep_wider(&widest, row);
    }
    keep_wider(&search->header, header);
    record_free(&record);
}

static void read_up_to(Row row, Record *record, Lines *lines)
{
    while (record_read(record, lines, row.separator) && record->line < row.line)
        continue;
}

static _Noreturn void refuse_headless(const Search *search, Record *record, Lines *lines,
                                      const char *name)
{
    const bool has_words = search->words.width > 1 || search->words.width >= search->first.width;
    const Row row = has_words ? search->words : search->first;
    Text reason = {0};
    read_up_to(row.width > 0 ? row : (Row){.separator = ','}, record, lines);
    if (row.width > 0) {
        text_print(&reason, "line %lld has ", row.line);
        show_names(&reason, record->cell, record->extent);
    } else if (record->open_quote) {
        text_print(&reason, "a quote opens in line %lld and never closes", record->line);
    } else {
        text_print(&reason, "it is empty");
    }
    refuse("%s has no header with a column named %s; %s", lines_path(lines), name, reason.bytes);
}

/* The separator is the one that gives the widest header. */
char header_read(Record *header, Lines *lines, const char *const *expected)
{
    Search search = {0};
    for (const char *separator = separators; *separator; separator++) {
        lines_mark(lines);
        search_with(*separator, lines, expected, &search);
        lines_rewind(lines);
    }
    if (search.header.width == 0)
        refuse_headless(&search, header, lines, expected[0]);
    read_up_to(search.header, header, lines);
    if (!is_among(header->cell[0], expected))
        header->cell[0] = uncommented(header->cell[0]);
    if (count_numbers(header) == header->extent)
        warning("%s:%lld: these numbers are taken for the names of the columns, not for data",
                lines_path(lines), header->line);
    return search.header.separator;
}
