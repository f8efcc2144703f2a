/* FLAME's name for a part of a matrix: A21, a21, a10t or alpha11. */
#ifndef DRIVERS_FLAME_NAME_H
#define DRIVERS_FLAME_NAME_H

#include <stddef.h>

/* The last is for any part whose usual name is taken. */
typedef enum Form { FORM_MATRIX, FORM_COLUMN, FORM_ROW, FORM_ELEMENT, FORM_PLAIN } Form;

/* `marks` is such as "21" or "TL". A plain name, and that for a stem which is not one letter, is as
   in X_21. */
void flame_name(char *name, size_t bytes, const char *stem, const char *marks, Form form);

#endif
