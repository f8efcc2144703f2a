/* An atomic output file whose failures go to the status. */
#ifndef FLAG_MARKET_OUTPUT_H
#define FLAG_MARKET_OUTPUT_H

#include <flag.h>

#include "atomic_file.h"

typedef struct flag_output {
    const char *call; /* the public function, for messages */
    const char *name;
    flag_atomic_file atomic;
} flag_output;

/* Close the output whatever this returns. */
FLAG_Error flag_output_open(flag_output *output, const char *path, const char *call);

/* Puts the file in place unless `outcome` or a write was a failure. Returns the first error. */
FLAG_Error flag_output_close(flag_output *output, FLAG_Error outcome);

#endif
