/* An MPS file as a sequence of section titles and data lines. The first line that reads in only one
   of the two forms settles the file's form. A failure ends the program. */
#ifndef DRIVERS_MPS_FILE_H
#define DRIVERS_MPS_FILE_H

#include "core/lines.h"
#include "mps_line.h"

typedef enum Sense { SENSE_NONE, SENSE_MIN, SENSE_MAX } Sense;

/* From a word like MAX or Minimize. */
Sense sense_named(const char *word);

typedef struct MpsFile {
    Lines *lines;
    Scope scope;      /* the caller adds the names */
    const char *line; /* the last data line, or what follows a title in its line */
    unsigned seen;    /* a bit for each section */
    Form form;
    long long form_line; /* which settled the form, or 0 */
    Sense comment_sense; /* from PuLP's *SENSE:Maximize */
    MpsLine mps_line[FORMS];
} MpsFile;

MpsFile mps_file_open(const char *path);
void mps_file_close(MpsFile *file);

/* Moves to the next data line, through any titles. Returns false at ENDATA. */
bool mps_file_next(MpsFile *file);

/* The fields of that line, which last until the next. */
const MpsLine *mps_file_line(MpsFile *file);

/* Messages that start with the file and the line, and go on with `name` in quotes unless it is
   NULL. */
void mps_file_warn(const MpsFile *file, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
_Noreturn void mps_file_refuse(const MpsFile *file, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
