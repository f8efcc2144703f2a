/* The views that a trace records as arguments. A view equals its transpose, and a diagonal
   the square that it crosses. */
#ifndef DRIVERS_VIEW_H
#define DRIVERS_VIEW_H

#include <flag.h>

/* The view as it lies in its matrix, if it was cut from the transpose. For a diagonal, that square.
 */
FLAG_Argument view_upright(const FLAG_Argument *view);

/* From the top left corner of one view to the bottom right corner of another. */
FLAG_Argument view_between(const FLAG_Argument *first, const FLAG_Argument *last);

bool view_equals(const FLAG_Argument *a, const FLAG_Argument *b);
bool view_contains(const FLAG_Argument *outer, const FLAG_Argument *inner);
bool view_is_empty(const FLAG_Argument *view);

/* Whether `part` overlaps that triangle of a view, or the whole view if uplo is 0. */
bool view_overlaps_triangle(const FLAG_Argument *part, const FLAG_Argument *view, FLAG_Uplo uplo);

#endif
