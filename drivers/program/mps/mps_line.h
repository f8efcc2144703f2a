/* A data line of an MPS file, cut into its fields by columns or by blanks. */
#ifndef DRIVERS_MPS_LINE_H
#define DRIVERS_MPS_LINE_H

#include <jansson.h>

#include "core/text.h"

#define BLANKS " \t\f\v"

typedef enum Section {
    SECTION_NONE,
    SECTION_NAME,
    SECTION_OBJSENSE,
    SECTION_OBJNAME,
    SECTION_ROWS,
    SECTION_LAZYCONS,
    SECTION_USERCUTS,
    SECTION_COLUMNS,
    SECTION_RHS,
    SECTION_RANGES,
    SECTION_BOUNDS,
    SECTION_ENDATA
} Section;

static inline bool declares_rows(Section section)
{
    return section >= SECTION_ROWS && section < SECTION_COLUMNS;
}

typedef enum Form { FORM_FIXED, FORM_FREE, FORMS } Form;

/* The fields. NAME is a row in ROWS, a column in COLUMNS, and a set below. Two pairs of a row and
   a number may follow, or in BOUNDS one of a column and a number. */
enum { TYPE, NAME, KEY, NUMBER, SECOND_KEY, SECOND_NUMBER, FIELDS };

/* What the lines above have declared. The keys of the two objects are the names. */
typedef struct Scope {
    Section section;
    json_t *rows, *columns;
} Scope;

/* Starts as {0}, and is reused from one line to the next. */
typedef struct MpsLine {
    const char *field[FIELDS]; /* empty where the line has none */
    double value[FIELDS];      /* of the numbers */
    const char *fault;         /* why the line cannot be read so, or NULL */
    const char *culprit;       /* the field that `fault` speaks of, or NULL if it is the layout */
    Text bytes;
} MpsLine;

/* Returns whether the line falls into fields in that form. */
bool mps_line_cut(MpsLine *mps_line, const char *line, Form form, const Scope *scope);

/* Returns whether it did, and has the fields of its section, with numbers and known rows in them.
 */
bool mps_line_check(MpsLine *mps_line, const Scope *scope);

bool lines_agree(const MpsLine *first, const MpsLine *second);

/* Whether the words are equal in any letter case. */
bool is_word(const char *text, const char *word);

/* Whether the word is in a list that has a space before and after each. */
bool is_one_of(const char *word, const char *list);

#endif
