/* An output file that appears whole or not at all. It is written under a temporary name beside its
   destination and then renamed. Standard output, devices and pipes are written directly. */
#ifndef FLAG_MARKET_OUTPUT_H
#define FLAG_MARKET_OUTPUT_H

#include <flag.h>
#include <limits.h>
#include <zlib.h>

typedef struct flag_output {
    const char *call; /* the public function, for messages */
    const char *name;
    int descriptor;
    gzFile file; /* write here; it compresses if the name ends in .gz */
    char destination[PATH_MAX];
    char temporary[PATH_MAX]; /* empty when writing directly */
} flag_output;

/* "-" is standard output. Close the output whatever this returns. */
FLAG_Error flag_output_open(flag_output *output, const char *path, const char *call);

/* Puts the file in place unless `outcome` or a write was a failure. Returns the first error. */
FLAG_Error flag_output_close(flag_output *output, FLAG_Error outcome);

#endif
