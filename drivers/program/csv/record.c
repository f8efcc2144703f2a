#include "record.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

#include "core/program.h"

enum { PARSER_GROWTH = 1 << 12 };

static const char hard_space[] = "\u00A0";

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t' || letter == '\n';
}

static const char *trimmed(const char *start, char *end)
{
    const ptrdiff_t hard = sizeof hard_space - 1;
    while (start < end &&
           (is_blank(*start) || (*start == *hard_space && start[1] == hard_space[1])))
        start += is_blank(*start) ? 1 : hard;
    while (start < end && (is_blank(end[-1]) ||
                           (end - start >= hard && memcmp(end - hard, hard_space, hard) == 0)))
        end -= is_blank(end[-1]) ? 1 : hard;
    *end = '\0';
    return start;
}

void record_add(Record *record, const char *cell)
{
    if (record->count == record->capacity) {
        record->capacity = 2 * record->capacity + 1;
        const char **larger = reallocarray(record->cell, (size_t)record->capacity, sizeof *larger);
        if (!larger)
            refuse("no memory for a row of %d cells", record->count);
        record->cell = larger;
    }
    record->cell[record->count++] = cell;
    if (*cell)
        record->extent = record->count;
}

/* Cuts a text in place at each separator. */
static void cut(Record *record, const Text *text, char separator)
{
    for (char *start = text->bytes, *end; start <= text->bytes + text->length; start = end + 1) {
        end = strchrnul(start, separator);
        record_add(record, trimmed(start, end));
    }
}

/* ---- Lines with quotes go through libcsv, which leaves their cells with NULs between. ---- */

typedef struct Unquoting {
    Text *cells;
    bool ended;
} Unquoting;

static void end_cell(void *bytes, size_t count, void *context)
{
    const Unquoting *unquoting = context;
    text_append(unquoting->cells, count > 0 ? bytes : "", count + 1);
}

static void end_record(int terminator, void *context)
{
    (void)terminator;
    ((Unquoting *)context)->ended = true;
}

static int is_space(unsigned char letter)
{
    return letter == ' ';
}

static bool feed(struct csv_parser *parser, const char *bytes, size_t count, Unquoting *unquoting)
{
    if (csv_parse(parser, bytes, count, end_cell, end_record, unquoting) == count)
        return true;
    if (csv_error(parser) != CSV_EPARSE)
        refuse("no memory for a quoted field");
    return false;
}

/* Returns whether the record ends. Within a line a stray quote is a letter, as in 5" disk. After
   that the rules are strict, or such a quote could swallow whole rows. */
static bool unquote(Text *cells, const Text *line, Lines *lines, char separator)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_APPEND_NULL);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_space_func(&parser, is_space);
    csv_set_blk_size(&parser, PARSER_GROWTH);

    Unquoting unquoting = {cells, .ended = false};
    cells->length = 0;
    for (size_t bytes = 0; line && bytes <= MAX_LINE_BYTES; line = lines_next(lines)) {
        bytes += line->length + 1;
        if (!feed(&parser, line->bytes, line->length, &unquoting) ||
            !feed(&parser, "\n", 1, &unquoting) || unquoting.ended)
            break;
        csv_set_opts(&parser, CSV_APPEND_NULL | CSV_STRICT);
    }
    csv_free(&parser);
    if (unquoting.ended)
        cells->length--;
    return unquoting.ended;
}

bool record_read(Record *record, Lines *lines, char separator)
{
    for (const Text *line; (line = lines_next(lines));) {
        record->line = lines_number(lines);
        record->count = record->extent = 0;
        record->first_quoted = *line->bytes == '"';
        record->open_quote = false;
        if (!strchr(line->bytes, '"'))
            cut(record, line, separator);
        else if (unquote(&record->unquoted, line, lines, separator))
            cut(record, &record->unquoted, '\0');
        else
            record->open_quote = true;
        if (record->extent > 0 || record->open_quote)
            return true;
    }
    return false;
}

void record_free(Record *record)
{
    free(record->cell);
    free(record->unquoted.bytes);
}

const char *record_cell(const Record *record, int k)
{
    return k < record->count ? record->cell[k] : "";
}
