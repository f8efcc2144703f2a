/* An MPS file as a sequence of section titles and data lines. The first line that reads in only one
   of the two forms settles the file's form. A failure ends the program. */
#ifndef DRIVERS_DECK_H
#define DRIVERS_DECK_H

#include "core/lines.h"
#include "mps_line.h"

typedef enum Sense { SENSE_NONE, SENSE_MIN, SENSE_MAX } Sense;

/* From a word like MAX or Minimize. */
Sense sense_named(const char *word);

typedef struct Deck {
    Lines *lines;
    Scope scope;      /* the caller adds the names */
    const char *line; /* the last data line, or what follows a title in its line */
    unsigned seen;    /* a bit for each section */
    Form form;
    long long form_line; /* which settled the form, or 0 */
    Sense comment_sense; /* from PuLP's *SENSE:Maximize */
    Card card[FORMS];
} Deck;

Deck deck_open(const char *path);
void deck_close(Deck *deck);

/* Moves to the next data line, through any titles. Returns false at ENDATA. */
bool deck_next(Deck *deck);

/* The fields of that line, which last until the next. */
const Card *deck_card(Deck *deck);

/* Messages that start with the file and the line, and go on with `name` in quotes unless it is
   NULL. */
void deck_warn(const Deck *deck, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
_Noreturn void deck_refuse(const Deck *deck, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
