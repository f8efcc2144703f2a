/* The records of a CSV file: a line, or several if a quoted field holds line ends, cut into
   cells. */
#ifndef DRIVERS_RECORD_H
#define DRIVERS_RECORD_H

#include "core/lines.h"

/* Starts as {0}, and is reused from one record to the next. */
typedef struct Record {
    long long line;    /* where it begins */
    const char **cell; /* without quotes or the blanks around them, until the next line is read */
    int count;
    int extent; /* the number of cells up to the last that holds anything */
    bool first_quoted;
    bool open_quote; /* a quote never closes, so the cells mean nothing */
    int capacity;
    Text unquoted;
} Record;

/* Reads the next record that is not blank. Returns whether there was one. */
bool record_read(Record *record, Lines *lines, char separator);
void record_free(Record *record);

/* Adds a cell at the end, without copying it. */
void record_add(Record *record, const char *cell);

/* Cell k, which is empty beyond the record's end. */
const char *record_cell(const Record *record, int k);

#endif
