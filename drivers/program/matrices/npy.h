/* NumPy's .npy files, of versions 1 to 3. A failure ends the program. */
#ifndef DRIVERS_NPY_H
#define DRIVERS_NPY_H

#include "array.h"
#include "core/lines.h"

#define NPY_MAGIC "\x93NUMPY"

/* A vector becomes a column. */
Array npy_read(Lines *file);

/* Appends what comes before the elements of A, by columns. */
void npy_print_header(Text *text, FLAG_Obj A, bool as_vector);

#endif
