/* Results on standard output. A result is a JSON object, whichever way it is printed. */
#ifndef DRIVERS_REPORT_H
#define DRIVERS_REPORT_H

#include <jansson.h>
#include <stdbool.h>

typedef enum Format { FORMAT_TEXT, FORMAT_CSV, FORMAT_JSON } Format;

/* A column of the text table. An array of them ends with a NULL key. */
typedef struct Column {
    const char *key;
    const char *title;
    int width;          /* negative to align left */
    const char *format; /* for a real number; for a truth, the word for false in place of NO */
} Column;

/* Text and CSV appear row by row, and JSON at report_flush. CSV and JSON hold every key. */
typedef struct Report {
    Format format;
    const Column *columns;
    json_t *rows;
    bool waits; /* all rows appear at the end, because other text comes between them */
} Report;

Report report_open(Format format, const Column *columns);
void report_add(Report *report, json_t *row); /* takes the row over */
void report_close(Report *report);
json_t *report_finish(Report *report); /* closes it, and returns the rows for json_decref */

/* Prints one result, as JSON or as a line per key, and frees it. */
void report_record(Format format, json_t *record);

/* Keeps a warning for the JSON. */
void report_warning(const char *message);

/* Prints the JSON of the closed report or the record, if there is any. The record, or each row,
   gets all warnings so far under "warnings". */
void report_flush(void);

/* A number, or null for Inf and NaN, which JSON lacks. */
json_t *report_number(double value);

#endif
