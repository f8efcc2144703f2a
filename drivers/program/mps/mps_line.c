#include "mps_line.h"

#include <ctype.h>
#include <string.h>

#include "io/number.h"

/* The columns of each field in fixed form. From the 73rd on, lines may carry a sequence number. */
static const struct {
    int first, last;
} grid[FIELDS] = {{2, 3}, {5, 12}, {15, 22}, {25, 36}, {40, 47}, {50, 61}};
enum { LAST_COLUMN = 72, SEQUENCE_BYTES = 8 };

bool is_word(const char *text, const char *word)
{
    return strcasecmp(text, word) == 0;
}

bool is_one_of(const char *word, const char *list)
{
    const size_t length = strlen(word);
    for (const char *space = list; space[1]; space = strchr(space + 1, ' '))
        if (strncasecmp(space + 1, word, length) == 0 && space[length + 1] == ' ')
            return !strchr(word, ' ');
    return false;
}

static bool fail(MpsLine *mps_line, const char *fault, const char *culprit)
{
    mps_line->fault = fault;
    mps_line->culprit = culprit;
    return false;
}

static bool starts_comment(const char *word, const Scope *scope)
{
    return *word == '$' && !json_object_get(scope->rows, word) &&
           !json_object_get(scope->columns, word);
}

static bool bound_needs_number(const char *type)
{
    return !is_one_of(type, " FR MI PL BV ");
}

/* ---- Cutting ---- */

/* Moves on to the start of a column. Returns whether it passed only spaces. */
static bool advance(char **at, int *column, int goal)
{
    bool blank = true;
    char *next = *at;
    int passed = *column;
    for (; *next; next++) {
        const bool is_letter = isascii(*next) || text_starts_letter(*next);
        if (is_letter && passed >= goal)
            break;
        blank &= *next == ' ';
        passed += is_letter;
    }
    *at = next;
    *column = passed;
    return blank;
}

static bool cut_by_columns(MpsLine *mps_line, const Scope *scope)
{
    static const char fault[] = "the line does not keep to the columns of the fixed form";
    char *at = mps_line->bytes.bytes;
    if (strchr(at, '\t'))
        return fail(mps_line, fault, NULL);

    int column = 1;
    for (int k = 0; k < FIELDS; k++) {
        if (!advance(&at, &column, grid[k].first))
            return fail(mps_line, fault, NULL);
        char *const start = at + strspn(at, " ");
        advance(&at, &column, grid[k].last + 1);
        char *end = at;
        const bool overflows = !advance(&at, &column, grid[k].last + 2);
        while (end > start && end[-1] == ' ')
            end--;
        if (end > start) {
            *end = '\0';
            if ((k == KEY || k == SECOND_KEY) && starts_comment(start, scope))
                return true;
            mps_line->field[k] = start;
        }
        if (overflows)
            return fail(mps_line, fault, NULL);
    }
    return (advance(&at, &column, LAST_COLUMN + 1) && strlen(at) <= SEQUENCE_BYTES) ||
           fail(mps_line, fault, NULL);
}

/* The name of a set may be left out. */
static bool lacks_name(char *const *word, int count, const Scope *scope)
{
    if (scope->section != SECTION_BOUNDS)
        return scope->section > SECTION_COLUMNS && count % 2 == 0;
    double number = 0;
    if (count == 3 && !bound_needs_number(word[0]))
        return !json_object_get(scope->columns, word[2]) &&
               (json_object_get(scope->columns, word[1]) ||
                flag_number_read(word[2], &number) == NUMBER_FINITE);
    return count <= 3;
}

static bool cut_by_blanks(MpsLine *mps_line, const Scope *scope)
{
    char *word[FIELDS], *rest = mps_line->bytes.bytes;
    int count = 0;
    for (char *next; count < FIELDS && (next = strtok_r(rest, BLANKS, &rest));) {
        if (count >= 2 && starts_comment(next, scope))
            break;
        word[count++] = next;
    }
    if (count == FIELDS)
        return fail(mps_line, "the line has too many fields", NULL);

    const bool has_type = declares_rows(scope->section) || scope->section == SECTION_BOUNDS;
    const bool nameless = lacks_name(word, count, scope);
    for (int k = 0, field = has_type ? TYPE : NAME; k < count; k++, field++) {
        field += nameless && field == NAME;
        mps_line->field[field] = word[k];
    }
    return true;
}

/* ---- Checking ---- */

/* A layout has T for a type, N for a name, 1 for a number, and - for an empty field. */
static bool has_layout(const MpsLine *mps_line, const char *layouts)
{
    char layout[] = "TNN1N1";
    for (int k = 0; k < FIELDS; k++)
        if (!*mps_line->field[k])
            layout[k] = '-';
    return is_one_of(layout, layouts);
}

static bool check_layout(MpsLine *mps_line, Section section)
{
    if (declares_rows(section))
        return has_layout(mps_line, " TN---- ") ||
               fail(mps_line, "expected a type and a row", NULL);
    if (section != SECTION_BOUNDS)
        return has_layout(mps_line, " -NN1-- -NN1N1 --N1-- --N1N1 ") ||
               fail(mps_line, "expected a name, and one or two rows with a number each", NULL);
    return has_layout(mps_line, " TNN1-- T-N1-- ") ||
           (has_layout(mps_line, " TNN--- T-N--- ") &&
            !bound_needs_number(mps_line->field[TYPE])) ||
           fail(mps_line, "expected a type, a set, a column and a number", NULL);
}

static bool read_number(MpsLine *mps_line, int k)
{
    const char *const text = mps_line->field[k];
    const flag_number number = flag_number_read(text, &mps_line->value[k]);
    return number == NUMBER_FINITE || number == NUMBER_INFINITY ||
           fail(mps_line, flag_number_fault(text), text);
}

/* BOUNDS may name a new column, but an old one and the field after it are not such a name. */
static bool may_be_column(const char *name, const Scope *scope)
{
    return json_object_get(scope->columns, name) ||
           !json_object_getn(scope->columns, name, strcspn(name, " "));
}

static bool check_pair(MpsLine *mps_line, int key, const Scope *scope)
{
    const char *const name = mps_line->field[key];
    const bool of_column = scope->section == SECTION_BOUNDS;
    if (*name &&
        !(of_column ? may_be_column(name, scope) : json_object_get(scope->rows, name) != NULL))
        return fail(mps_line, of_column ? "is not a name in COLUMNS" : "is not a name in ROWS",
                    name);
    return !*mps_line->field[key + 1] || read_number(mps_line, key + 1);
}

bool mps_line_cut(MpsLine *mps_line, const char *line, Form form, const Scope *scope)
{
    *mps_line = (MpsLine){.field = {"", "", "", "", "", ""}, .bytes = mps_line->bytes};
    mps_line->bytes.length = 0;
    text_append(&mps_line->bytes, line, strlen(line));
    return (form == FORM_FIXED ? cut_by_columns : cut_by_blanks)(mps_line, scope);
}

bool mps_line_check(MpsLine *mps_line, const Scope *scope)
{
    return !mps_line->fault && check_layout(mps_line, scope->section) &&
           check_pair(mps_line, KEY, scope) && check_pair(mps_line, SECOND_KEY, scope);
}

bool lines_agree(const MpsLine *first, const MpsLine *second)
{
    for (int k = 0; k < FIELDS; k++)
        if (strcmp(first->field[k], second->field[k]) != 0)
            return false;
    return true;
}
