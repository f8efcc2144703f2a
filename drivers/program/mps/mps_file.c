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

static Text message(const Deck *deck, const char *name, const char *format, va_list arguments)
{
    char cause[MAX_CAUSE_BYTES];
    vsnprintf(cause, sizeof cause, format, arguments);
    Text text = {0};
    text_print(&text, "%s:%lld: %s", lines_path(deck->lines), lines_number(deck->lines),
               name ? "'" : "");
    text_show(&text, name ? name : "");
    text_print(&text, "%s%s", name ? "' " : "", cause);
    return text;
}

void deck_warn(const Deck *deck, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const Text text = message(deck, name, format, arguments);
    va_end(arguments);
    warning("%s", text.bytes);
    free(text.bytes);
}

void deck_refuse(const Deck *deck, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const Text text = message(deck, name, format, arguments);
    va_end(arguments);
    refuse("%s", text.bytes);
}

/* ---- Lines and titles ---- */

/* Drops the blanks at the end, and makes spaces of the no-break spaces that web pages leave. */
static void tidy(char *line)
{
    static const char no_break[] = "\u00A0";
    char *to = line;
    for (const char *from = line; *from; to++) {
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

static void read_comment(Deck *deck, const char *text)
{
    static const char key[] = "SENSE:";
    text += strspn(text, "*" BLANKS);
    if (deck->comment_sense == SENSE_NONE && strncasecmp(text, key, strlen(key)) == 0) {
        text += strlen(key);
        deck->comment_sense = sense_named(text + strspn(text, BLANKS));
    }
}

/* The next line that is no comment and not blank. */
static const char *next_line(Deck *deck)
{
    for (const Text *line; (line = lines_next(deck->lines));) {
        tidy(line->bytes);
        if (*line->bytes == '*')
            read_comment(deck, line->bytes);
        else if (*line->bytes)
            return line->bytes;
    }
    return NULL;
}

static void enter(Deck *deck, Section section)
{
    const char *const title = titles[section];
    const Section needed = section > SECTION_COLUMNS ? SECTION_COLUMNS : SECTION_ROWS;
    if (deck->seen & 1U << section)
        deck_refuse(deck, NULL, "a second %s section", title);
    if (section > SECTION_ROWS && !(deck->seen & 1U << needed))
        deck_refuse(deck, NULL, "%s must come before %s", titles[needed], title);
    if (declares_rows(section) && deck->seen & 1U << SECTION_COLUMNS)
        deck_refuse(deck, NULL, "%s must come before COLUMNS", title);
    if (section == SECTION_OBJNAME && deck->seen & 1U << SECTION_ROWS)
        deck_refuse(deck, NULL, "OBJNAME must come before ROWS");
    deck->seen |= 1U << section;
    deck->scope.section = section;
}

static void check_linear(const Deck *deck, const char *start)
{
    char word[MAX_TITLE_BYTES];
    snprintf(word, sizeof word, "%.*s", (int)strcspn(start, BLANKS), start);
    if (is_one_of(word, other_titles))
        deck_refuse(deck, word, "is a section that plain linear programs do not have");
}

/* A title stands alone, or starts in the first column and has its data beside it. Returns what is
   left of the line. */
static const char *pass_title(Deck *deck, const char *line)
{
    const char *const start = line + strspn(line, BLANKS), *const end =
                                                               start + strcspn(start, BLANKS);
    const char *const rest = end + strspn(end, BLANKS);
    const bool alone = !*rest || (start == line && rest - line >= SEQUENCE_OFFSET);
    if (!alone && start != line && deck->scope.section >= SECTION_ROWS)
        return line;

    char word[MAX_TITLE_BYTES];
    snprintf(word, sizeof word, "%.*s", (int)(end - start), start);
    for (Section section = SECTION_NAME; section <= SECTION_ENDATA; section++) {
        if (is_word(word, titles[section]) && (alone || section < SECTION_ROWS)) {
            enter(deck, section);
            return alone ? "" : rest;
        }
    }
    check_linear(deck, start);
    if (deck->scope.section == SECTION_NONE)
        deck_refuse(deck, start, "is not how an MPS file starts; expected NAME or ROWS");
    if (deck->scope.section == SECTION_NAME)
        deck_refuse(deck, start, "is in no section; expected ROWS");
    if (alone && start == line && deck->scope.section >= SECTION_ROWS)
        deck_refuse(deck, start, "is not a section of an MPS file");
    return line;
}

/* Some writers put the quadratic part of a program after ENDATA, and gzip has its checksum there.
 */
static void pass_end(Deck *deck)
{
    const char *line = next_line(deck);
    if (line)
        deck_warn(deck, NULL, "the text after ENDATA is left out");
    for (; line; line = next_line(deck))
        check_linear(deck, line);
}

bool deck_next(Deck *deck)
{
    while (deck->scope.section != SECTION_ENDATA) {
        const char *const line = next_line(deck);
        if (!line && !deck->seen)
            refuse("%s is empty", lines_path(deck->lines));
        if (!line)
            deck_refuse(deck, NULL, "the file ends without ENDATA, so it may be cut short");
        deck->line = pass_title(deck, line);
        if (*deck->line && deck->scope.section != SECTION_NAME)
            return true;
    }
    pass_end(deck);
    return false;
}

/* ---- The two forms ---- */

static _Noreturn void refuse_card(const Deck *deck, const Card *card)
{
    if (deck->form_line == 0)
        deck_refuse(deck, card->culprit, "%s", card->fault);
    deck_refuse(deck, card->culprit, "%s (line %lld shows that the file is in %s form)",
                card->fault, deck->form_line, deck->form == FORM_FIXED ? "fixed" : "free");
}

const Card *deck_card(Deck *deck)
{
    Card *const card = deck->card;
    if (deck->form_line > 0) {
        if (!card_read(&card[deck->form], deck->line, deck->form, &deck->scope))
            refuse_card(deck, &card[deck->form]);
        return &card[deck->form];
    }

    const bool as_fixed = card_read(&card[FORM_FIXED], deck->line, FORM_FIXED, &deck->scope);
    const bool as_free = card_read(&card[FORM_FREE], deck->line, FORM_FREE, &deck->scope);
    if (!as_fixed && !as_free)
        refuse_card(deck, &card[card[FORM_FIXED].culprit ? FORM_FIXED : FORM_FREE]);
    if (as_fixed && as_free && !cards_agree(&card[FORM_FIXED], &card[FORM_FREE]))
        deck_refuse(deck, NULL,
                    "the line means one thing in fixed form and another in free form; take the "
                    "spaces out of its names, or put one space between its fields");
    deck->form = as_fixed ? FORM_FIXED : FORM_FREE;
    if (as_fixed != as_free)
        deck->form_line = lines_number(deck->lines);
    return &card[deck->form];
}

Deck deck_open(const char *path)
{
    const Deck deck = {lines_open(path), .scope = {SECTION_NONE, json_object(), json_object()}};
    if (!deck.scope.rows || !deck.scope.columns)
        refuse("no memory for the names in %s", path);
    return deck;
}

void deck_close(Deck *deck)
{
    json_decref(deck->scope.rows);
    json_decref(deck->scope.columns);
    for (Form form = 0; form < FORMS; form++)
        free(deck->card[form].bytes.bytes);
    lines_close(deck->lines);
}
