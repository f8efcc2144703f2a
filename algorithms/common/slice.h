/* Views of whole rows or whole columns of a matrix. */
#ifndef FLAG_ALGORITHMS_SLICE_H
#define FLAG_ALGORITHMS_SLICE_H

#include <flag.h>

static inline FLAG_Obj flag_rows_at(FLAG_Obj A, FLAG_Dim i, FLAG_Dim m)
{
    return FLAG_Obj_view(A, i, 0, m, FLAG_Obj_width(A));
}

static inline FLAG_Obj flag_columns_at(FLAG_Obj A, FLAG_Dim j, FLAG_Dim n)
{
    return FLAG_Obj_view(A, 0, j, FLAG_Obj_length(A), n);
}

static inline FLAG_Obj flag_column_of(FLAG_Obj A, FLAG_Dim j)
{
    return flag_columns_at(A, j, 1);
}

static inline FLAG_Obj flag_first_columns(FLAG_Obj A, FLAG_Dim n)
{
    return flag_columns_at(A, 0, n);
}

/* A vector that is a row or a column. */
static inline FLAG_Obj flag_as_column(FLAG_Obj v)
{
    return FLAG_Obj_width(v) == 1 ? v : FLAG_Obj_transposed(v);
}

#endif
