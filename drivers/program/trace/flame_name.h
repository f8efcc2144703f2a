/* FLAME's name for a part of a matrix: A21, a21, a10t or alpha11. */
#ifndef DRIVERS_FLAME_NAME_H
#define DRIVERS_FLAME_NAME_H

#include <flag/operation.h>

/* The last is for any part whose usual name is taken. */
typedef enum Form { FORM_MATRIX, FORM_COLUMN, FORM_ROW, FORM_ELEMENT, FORM_PLAIN } Form;

/* `marks` is such as "21" or "TL". A plain name, and that for a stem which is not one letter, is as
   in X_21. */
void flame_name(char *name, size_t bytes, const char *stem, const char *marks, Form form);

/* The name of a band's window: W, or the nearest letter before it that names no operand. */
const char *flame_window(const FLAG_Operand *operands);

#endif
