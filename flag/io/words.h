/* The lines of a file as words between blanks, as Matrix Market and the tuning table have them.
   Comments, which run from a % to the end of the line, are dropped below the first line. */
#ifndef FLAG_MARKET_WORDS_H
#define FLAG_MARKET_WORDS_H

#include <flag.h>

#include "lines.h"

enum { FLAG_LINE_WORDS = 24 };

typedef struct flag_words {
    const char *call; /* the public function, for messages */
    const char *name;
    flag_lines lines;
    FLAG_Dim line;                     /* the number of the current line, from 1 */
    int count;                         /* words on that line; 0 at the end of the file */
    const char *word[FLAG_LINE_WORDS]; /* the first few, with ? for what is not printable ASCII */
} flag_words;

/* "-" is standard input. Close the words whatever this returns. */
FLAG_Error flag_words_open(flag_words *words, const char *path, const char *call);
void flag_words_close(flag_words *words);

/* Moves to the next line that holds a word, or to the end of the file. */
FLAG_Error flag_words_next(flag_words *words);

/* Keeps FLAG_ERROR_FILE with "<file>:<line>: <message>", and returns it. */
FLAG_Error flag_words_fail(const flag_words *words, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
