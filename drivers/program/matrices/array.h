/* A dense matrix in host memory, on its way from a file. A failure ends the program. */
#ifndef DRIVERS_ARRAY_H
#define DRIVERS_ARRAY_H

#include <flag.h>

typedef struct Array {
    FLAG_Dim m, n;
    double *values; /* for free(); two for each element if complex */
    bool is_complex, by_columns;
    bool is_npy_matrix; /* the file says that it has two dimensions */

    size_t count, capacity; /* in elements */
    size_t free_bytes;      /* of host memory, before the first element */
} Array;

typedef enum Keeping { AS_DENSE, AS_BAND, AS_COMPACT } Keeping;

Array array_create(void);

/* Refuses unless so many elements fit in host memory, with their object if that lies there too. */
void array_require_room(const Array *array, double elements, const char *name);

/* Makes the whole array complex if this element is the first such. */
void array_append(Array *array, double _Complex value, bool is_complex, const char *name);

/* Of an array by rows. */
void array_drop_first_row(Array *array);

/* Stores it as FLAG_Obj_read and its kin would a file of coordinates, and frees its values. */
FLAG_Obj array_to_object(Array *array, Keeping keeping);

#endif
