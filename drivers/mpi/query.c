/* What a rank can tell about a matrix by itself. */
#include "matrix.h"

static bool is_given(const char *call, const FLAG_Dist *A)
{
    if (A == NULL)
        flag_refuse(call, "A is NULL");
    return A != NULL;
}

FLAG_Dim FLAG_Dist_length(const FLAG_Dist *A)
{
    return is_given(__func__, A) ? A->size[ROWS] : 0;
}

FLAG_Dim FLAG_Dist_width(const FLAG_Dist *A)
{
    return is_given(__func__, A) ? A->size[COLS] : 0;
}

FLAG_Dim FLAG_Dist_block_size(const FLAG_Dist *A)
{
    return is_given(__func__, A) ? A->nb : 0;
}

FLAG_Obj FLAG_Dist_local(const FLAG_Dist *A)
{
    if (!is_given(__func__, A))
        return (FLAG_Obj){0};
    return FLAG_Obj_view(A->storage, 0, 0, A->local[ROWS], A->local[COLS]);
}

static FLAG_Dim to_global(const char *call, const FLAG_Dist *A, flag_axis axis, FLAG_Dim index)
{
    if (!is_given(call, A))
        return -1;
    if (index < 0 || index >= A->local[axis]) {
        flag_refuse(call, "the index lies outside the local part");
        return -1;
    }
    return (index / A->nb * A->grid->shape[axis] + A->grid->place[axis]) * A->nb + index % A->nb;
}

static FLAG_Dim to_local(const char *call, const FLAG_Dist *A, flag_axis axis, FLAG_Dim index)
{
    if (!is_given(call, A))
        return -1;
    if (index < 0 || index >= A->size[axis]) {
        flag_refuse(call, "the index lies outside the matrix");
        return -1;
    }
    const bool is_here = flag_owner(A, axis, index) == A->grid->place[axis];
    return is_here ? flag_local_index(A, axis, index) : -1;
}

FLAG_Dim FLAG_Dist_global_row(const FLAG_Dist *A, FLAG_Dim i)
{
    return to_global(__func__, A, ROWS, i);
}

FLAG_Dim FLAG_Dist_global_col(const FLAG_Dist *A, FLAG_Dim j)
{
    return to_global(__func__, A, COLS, j);
}

FLAG_Dim FLAG_Dist_local_row(const FLAG_Dist *A, FLAG_Dim i)
{
    return to_local(__func__, A, ROWS, i);
}

FLAG_Dim FLAG_Dist_local_col(const FLAG_Dist *A, FLAG_Dim j)
{
    return to_local(__func__, A, COLS, j);
}
