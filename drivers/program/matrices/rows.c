#include "rows.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#include "core/program.h"
#include "csv/cell.h"
#include "entry.h"

enum { SURVEY_ROWS = 200, SURVEY_BYTES = 1 << 18, FEWEST_SURVEY_ROWS = 4 };

static const char blanks[] = " \t";

/* ---- Cutting ---- */

/* Blanks within parentheses belong to a complex number. */
static void cut_at_blanks(Rows *rows, char *text)
{
    while (*(text += strspn(text, blanks))) {
        record_add(&rows->row, text);
        text += *text == '(' ? strcspn(text, ")") : 0;
        text += strcspn(text, blanks);
        if (*text)
            *text++ = '\0';
    }
}

/* Returns false if a quote never closes. */
static bool cut(Rows *rows, const Text *line)
{
    const Dialect *dialect = &rows->dialect;
    const bool at_blanks = dialect->separator == ' ';
    rows->row.extent = rows->row.count = 0;
    rows->row.first_quoted = line->bytes[0] == '"';
    rows->last_quoted = line->bytes[line->length - 1] == '"';
    if (at_blanks && !strchr(line->bytes, '"')) {
        cut_at_blanks(rows, line->bytes);
        return true;
    }
    Record *record = &rows->raw;
    if (!line->bytes[strspn(line->bytes, (char[]){dialect->separator, '"', ' ', '\t', '\0'})])
        return true;
    lines_give_back(rows->lines);
    if (!record_read(record, rows->lines, dialect->separator))
        return true;
    rows->row.line = record->line;
    const int margin = record->extent > 0 && !*record->cell[0] ? dialect->margin : 0;
    for (int k = 0; k < record->count; k++) {
        const bool is_gap = (at_blanks && (k > 0 || !rows->row.first_quoted)) ||
                            (dialect->is_doubled && k % 2 == 1) ||
                            (k < margin && rows->row.count == 0);
        if (*record->cell[k] || !is_gap)
            record_add(&rows->row, record->cell[k]);
    }
    return !record->open_quote;
}

/* A comment is a line that starts with # or %, or the rest of one from a # between blanks. The
   fence of Markdown counts too. */
static Text uncommented_line(Text line)
{
    const char *const start = line.bytes + strspn(line.bytes, blanks);
    const char *const rest = strchr(start, '"') ? NULL : strstr(start, " # ");
    if (!*start || *start == '%' || (*start == '#' && !is_spreadsheet_error(start)) ||
        strncmp(start, "```", 3) == 0)
        line.length = 0;
    else if (rest)
        line.length = (size_t)(rest - line.bytes);
    line.bytes[line.length] = '\0';
    return line;
}

static bool advance(Rows *rows)
{
    for (const Text *whole; (whole = lines_next(rows->lines));) {
        const Text line = uncommented_line(*whole);
        rows->row.line = lines_number(rows->lines);
        if (line.length == 0)
            continue;
        if (!cut(rows, &line))
            return false;
        if (rows->row.extent > 0)
            return true;
        rows->bare_line = rows->row.line;
    }
    return false;
}

bool rows_next(Rows *rows)
{
    const bool found = advance(rows);
    if (rows->raw.open_quote)
        refuse("%s:%lld: a quote opens and never closes", lines_path(rows->lines), rows->row.line);
    return found;
}

void rows_close(Rows *rows)
{
    record_free(&rows->raw);
    record_free(&rows->row);
}

/* ---- The dialect ---- */

static bool survey_goes_on(const Lines *lines, int rows)
{
    return rows < FEWEST_SURVEY_ROWS ||
           (rows < SURVEY_ROWS && lines_bytes_ahead(lines) < SURVEY_BYTES);
}

/* Completes a dialect. Returns the numbers that it finds in the first rows, less the words, of
   which those with another separator count double. */
static long survey(Lines *lines, Dialect *dialect)
{
    Rows rows = {lines, .dialect = *dialect};
    long score = 0;
    int margin = INT_MAX;
    lines_mark(lines);
    for (int k = 0; survey_goes_on(lines, k) && advance(&rows); k++) {
        int first = -1, words = 0;
        for (int j = 0; j < rows.row.extent; j++) {
            Entry entry;
            const bool is_entry = entry_read(rows.row.cell[j], MARK_POINT, &entry);
            first = first < 0 && *rows.row.cell[j] ? j : first;
            dialect->marks |= is_entry ? entry.marks : 0;
            words += !is_entry && is_label(rows.row.cell[j]);
            score += *rows.row.cell[j] != '\0' && !strpbrk(rows.row.cell[j], ";\t");
            score -= strcmp(rows.row.cell[j], "+") == 0 || strcmp(rows.row.cell[j], "-") == 0
                         ? 3
                         : 0; /* 1 - 2i */
        }
        score -= 2L * words;
        const bool is_title = rows.row.extent == 1 && words == 1;
        margin = !is_title && first < margin ? first : margin;
    }
    lines_rewind(lines);
    rows_close(&rows);
    dialect->margin = margin == INT_MAX ? 0 : margin;
    return score;
}

/* The punctuation after the first number that starts a line, whatever that is. */
static Dialect dialect_shown(Lines *lines)
{
    Dialect dialect = {.separator = ','};
    lines_mark(lines);
    const Text *line;
    for (int k = 0; survey_goes_on(lines, k) && (line = lines_next(lines)); k++) {
        const char *const start = line->bytes + strspn(line->bytes, " (+-");
        const char *const end = start + strspn(start, "0123456789.eE+-ij) ");
        if (isdigit((unsigned char)*start) && ispunct((unsigned char)*end) &&
            !strchr("\"'(%", *end)) {
            dialect = (Dialect){*end, .is_doubled = end[1] == *end};
            break;
        }
    }
    lines_rewind(lines);
    return dialect;
}

Rows rows_open(Lines *lines)
{
    Dialect dialects[] = {{.separator = ','}, {.separator = ';'}, {.separator = '\t'},
                          {.separator = '|'}, {.separator = ' '}, dialect_shown(lines)};
    Rows rows = {.lines = lines};
    long best = LONG_MIN;
    for (size_t k = 0; k < LENGTH(dialects); k++) {
        const long score = survey(lines, &dialects[k]);
        if (score > best) {
            best = score;
            rows.dialect = dialects[k];
        }
    }
    return rows;
}
