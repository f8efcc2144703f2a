/* Building a shared object from a user's C files with $CC, against the headers and the library of
   the running program. */
#ifndef DRIVERS_USER_COMPILER_H
#define DRIVERS_USER_COMPILER_H

#include <signal.h>

#include "core/report.h"
#include "core/text.h"

enum { MAX_CC_WORDS = 64, MAX_LINKED_WORDS = 48, MAX_WORDS = MAX_CC_WORDS + MAX_LINKED_WORDS + 32 };

typedef struct Build {
    Text folder;  /* a temporary one, for the files of the steps */
    Text failure; /* why a step failed */

    Format format;
    char *word[MAX_WORDS]; /* the start of every command line */
    int words;
    char *runtime; /* the path of libflag */
    Text cc, headers, flame_headers, library;
    sigset_t signals; /* those that were blocked before the build */
} Build;

/* Refuses a file that cannot be given to the compiler. */
void build_require_readable(const char *path);

/* For JSON, the compiler's messages are kept as warnings. */
void build_open(Build *build, Format format);

/* Runs the compiler with more words, which end with NULL, and returns whether it succeeded. Unless
   it is `quiet`, all that it prints goes to standard error. */
bool build_compile(Build *build, bool quiet, char *const *more);

/* The same for the last step, which makes the shared object of these files and options. */
bool build_link(Build *build, char *const *words, int count);

/* Returns the shared object as an open file that has no name. Unless it was `built`, refuses with
   the failure. */
int build_close(Build *build, bool built);

/* Loads such a file, which was built from `path`. Its constructors run. */
void *build_load(int library, const char *path);

#endif
