/* A matrix in CSV or plain text, with a row on each line. A failure ends the program. */
#ifndef DRIVERS_DELIMITED_H
#define DRIVERS_DELIMITED_H

#include "array.h"
#include "core/lines.h"

/* `rows_due` is the number of rows that the matrix should have, or 0. It serves only to tell a
   header from data. */
Array delimited_read(Lines *lines, FLAG_Dim rows_due);

#endif
