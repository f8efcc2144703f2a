/* The lines of a text file as people save it: gzipped or not, in UTF-8 or UTF-16, with any line
   ends. Comments, which run from a % to the end of the line, are dropped below the first line. */
#ifndef FLAG_MARKET_LINES_H
#define FLAG_MARKET_LINES_H

#include <flag.h>
#include <zlib.h>

enum { FLAG_LINE_BYTES = 4096, FLAG_LINE_WORDS = 8 };

typedef enum flag_encoding { FLAG_BYTES, FLAG_UTF16_LITTLE, FLAG_UTF16_BIG } flag_encoding;

typedef struct flag_lines {
    const char *call; /* the public function, for messages */
    const char *name;
    gzFile file;
    flag_encoding encoding;
    bool after_return;                 /* the last character was a carriage return */
    FLAG_Dim number;                   /* of the current line, from 1 */
    int count;                         /* words on that line; 0 at the end of the file */
    const char *word[FLAG_LINE_WORDS]; /* the first few of them */
    char text[FLAG_LINE_BYTES];
} flag_lines;

/* "-" is standard input. Close the lines whatever this returns. */
FLAG_Error flag_lines_open(flag_lines *lines, const char *path, const char *call);
void flag_lines_close(flag_lines *lines);

/* Moves to the next line that holds a word, or to the end of the file. */
FLAG_Error flag_lines_next(flag_lines *lines);

/* Keeps FLAG_ERROR_FILE with "<file>:<line>: <message>", and returns it. */
FLAG_Error flag_lines_fail(const flag_lines *lines, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
