#include "mps_file.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "core/program.h"

enum { MAX_CAUSE_BYTES = 256, MAX_TITLE_BYTES = 16, SEQUENCE_OFFSET = 72 };

static const char *const titles[] = {"",     "NAME",     "OBJSENSE", "OBJNAME",
                                     "ROWS", "LAZYCONS", "USERCUTS", "COLUMNS",
                                     "RHS",  "RANGES",   "BOUNDS",   "ENDATA"};
static const char other_titles[] =
    " QUADOBJ QMATRIX QSECTION QCMATRIX CSECTION SOS INDICATORS GENCONS PWLOBJ ";

/* ---- Messages ---- */

static Text message(const MpsFile *file, const char *name, const char *format, va_list arguments)
{
    char cause[MAX_CAUSE_BYTES];
    vsnprintf(cause, sizeof cause, format, arguments);
    Text text = {0};
    text_print(&text, "%s:%lld: %s", lines_path(file->lines), lines_number(file->lines),
               name ? "'" : "");
    text_show(&text, name ? name : "");
    text_print(&text, "%s%s", name ? "' " : "", cause);
    return text;
}

void mps_file_warn(const MpsFile *file, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const Text text = message(file, name, format, arguments);
    va_end(arguments);
    warning("%s", text.bytes);
    free(text.bytes);
}

void mps_file_refuse(const MpsFile *file, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const Text text = message(file, name, format, arguments);
    va_end(arguments);
    refuse("%s", text.bytes);
}

/* ---- Lines and titles ---- */

/* Drops the blanks at the end, and makes spaces of the no-break spaces that web pages leave. */
static void tidy(char *line)
{
    static const char no_break[] = "\u00A0";
    char *to = strchrnul(line, *no_break);
    for (const char *from = to; *from; to++) {
        const bool is_space = *from == *no_break && from[1] == no_break[1];
        *to = *(is_space ? " " : from);
        from += is_space ? strlen(no_break) : 1;
    }
    while (to > line && strchr(BLANKS, to[-1]))
        to--;
    *to = '\0';
}

Sense sense_named(const char *word)
{
    if (is_one_of(word, " MAX MAXIMIZE MAXIMISE "))
        return SENSE_MAX;
    return is_one_of(word, " MIN MINIMIZE MINIMISE ") ? SENSE_MIN : SENSE_NONE;
}

static void read_comment(MpsFile *file, const char *text)
{
    static const char key[] = "SENSE:";
    text += strspn(text, "*" BLANKS);
    if (file->comment_sense == SENSE_NONE && strncasecmp(text, key, strlen(key)) == 0) {
        text += strlen(key);
        file->comment_sense = sense_named(text + strspn(text, BLANKS));
    }
}

/* The next line that is no comment and not blank. */
static const char *next_line(MpsFile *file)
{
    for (const Text *line; (line = lines_next(file->lines));) {
        tidy(line->bytes);
        if (*line->bytes == '*')
            read_comment(file, line->bytes);
        else if (*line->bytes)
            return line->bytes;
    }
    return NULL;
}

static void enter(MpsFile *file, Section section)
{
    const char *const title = titles[section];
    const Section needed = section > SECTION_COLUMNS ? SECTION_COLUMNS : SECTION_ROWS;
    if (file->seen & 1U << section)
        mps_file_refuse(file, NULL, "a second %s section", title);
    if (section > SECTION_ROWS && !(file->seen & 1U << needed))
        mps_file_refuse(file, NULL, "%s must come before %s", titles[needed], title);
    if (declares_rows(section) && file->seen & 1U << SECTION_COLUMNS)
        mps_file_refuse(file, NULL, "%s must come before COLUMNS", title);
    if (section == SECTION_OBJNAME && file->seen & 1U << SECTION_ROWS)
        mps_file_refuse(file, NULL, "OBJNAME must come before ROWS");
    file->seen |= 1U << section;
    file->scope.section = section;
}

static void check_linear(const MpsFile *file, const char *start)
{
    char word[MAX_TITLE_BYTES];
    snprintf(word, sizeof word, "%.*s", (int)strcspn(start, BLANKS), start);
    if (is_one_of(word, other_titles))
        mps_file_refuse(file, word, "is a section that plain linear programs do not have");
}

/* A title stands alone, or starts in the first column and has its data beside it. Returns what is
   left of the line. */
static const char *pass_title(MpsFile *file, const char *line)
{
    const char *const start = line + strspn(line, BLANKS), *const end =
                                                               start + strcspn(start, BLANKS);
    const char *const rest = end + strspn(end, BLANKS);
    const bool alone = !*rest || (start == line && rest - line >= SEQUENCE_OFFSET);
    if (!alone && start != line && file->scope.section >= SECTION_ROWS)
        return line;

    char word[MAX_TITLE_BYTES];
    snprintf(word, sizeof word, "%.*s", (int)(end - start), start);
    for (Section section = SECTION_NAME; section <= SECTION_ENDATA; section++) {
        if (is_word(word, titles[section]) && (alone || section < SECTION_ROWS)) {
            enter(file, section);
            return alone ? "" : rest;
        }
    }
    check_linear(file, start);
    if (file->scope.section == SECTION_NONE)
        mps_file_refuse(file, start, "is not how an MPS file starts; expected NAME or ROWS");
    if (file->scope.section == SECTION_NAME)
        mps_file_refuse(file, start, "is in no section; expected ROWS");
    if (alone && start == line && file->scope.section >= SECTION_ROWS)
        mps_file_refuse(file, start, "is not a section of an MPS file");
    return line;
}

/* Some writers put the quadratic part of a program after ENDATA, and gzip has its checksum there.
 */
static void pass_end(MpsFile *file)
{
    const char *line = next_line(file);
    if (line)
        mps_file_warn(file, NULL, "the text after ENDATA is left out");
    for (; line; line = next_line(file))
        check_linear(file, line);
}

bool mps_file_next(MpsFile *file)
{
    while (file->scope.section != SECTION_ENDATA) {
        const char *const line = next_line(file);
        if (!line && !file->seen)
            refuse("%s is empty", lines_path(file->lines));
        if (!line)
            mps_file_refuse(file, NULL, "the file ends without ENDATA, so it may be cut short");
        file->line = pass_title(file, line);
        if (*file->line && file->scope.section != SECTION_NAME)
            return true;
    }
    pass_end(file);
    return false;
}

/* ---- The two forms ---- */

static _Noreturn void refuse_line(const MpsFile *file, const MpsLine *mps_line)
{
    if (file->form_line == 0)
        mps_file_refuse(file, mps_line->culprit, "%s", mps_line->fault);
    mps_file_refuse(file, mps_line->culprit, "%s (line %lld shows that the file is in %s form)",
                    mps_line->fault, file->form_line, file->form == FORM_FIXED ? "fixed" : "free");
}

const MpsLine *mps_file_line(MpsFile *file)
{
    MpsLine *const mps_line = file->mps_line;
    if (file->form_line > 0) {
        mps_line_cut(&mps_line[file->form], file->line, file->form, &file->scope);
        if (!mps_line_check(&mps_line[file->form], &file->scope))
            refuse_line(file, &mps_line[file->form]);
        return &mps_line[file->form];
    }

    bool agree = true;
    for (Form form = FORM_FIXED; form <= FORM_FREE; form++)
        agree &= mps_line_cut(&mps_line[form], file->line, form, &file->scope);
    agree = agree && lines_agree(&mps_line[FORM_FIXED], &mps_line[FORM_FREE]);
    const bool as_fixed = mps_line_check(&mps_line[FORM_FIXED], &file->scope);
    const bool as_free = agree ? as_fixed : mps_line_check(&mps_line[FORM_FREE], &file->scope);
    if (!as_fixed && !as_free)
        refuse_line(file,
                    &mps_line[agree || mps_line[FORM_FIXED].culprit ? FORM_FIXED : FORM_FREE]);
    if (as_fixed && as_free && !agree)
        mps_file_refuse(file, NULL,
                        "the line means one thing in fixed form and another in free form; take the "
                        "spaces out of its names, or put one space between its fields");
    file->form = as_fixed ? FORM_FIXED : FORM_FREE;
    if (as_fixed != as_free)
        file->form_line = lines_number(file->lines);
    return &mps_line[file->form];
}

MpsFile mps_file_open(const char *path)
{
    const MpsFile file = {lines_open(path), .scope = {SECTION_NONE, json_object(), json_object()}};
    if (!file.scope.rows || !file.scope.columns)
        refuse("no memory for the names in %s", path);
    return file;
}

void mps_file_close(MpsFile *file)
{
    json_decref(file->scope.rows);
    json_decref(file->scope.columns);
    for (Form form = 0; form < FORMS; form++)
        free(file->mps_line[form].bytes.bytes);
    lines_close(file->lines);
}
