/* Distributed matrices, and the arithmetic of the block-cyclic layout. */
#ifndef FLAG_MPI_MATRIX_H
#define FLAG_MPI_MATRIX_H

#include "call.h"
#include "grid.h"

struct FLAG_Dist {
    FLAG_Grid *grid;
    FLAG_Dist *next; /* in the grid's list */
    int64_t number;  /* the same on all ranks */
    FLAG_Datatype type;
    FLAG_Dim size[2], local[2], nb;
    FLAG_Obj storage; /* by columns, and never empty */
    FLAG_Obj pivots;  /* in the engine's own form */
    bool has_pivots;  /* that object exists */
    bool holds_lu;
};

static inline FLAG_Dim flag_least(FLAG_Dim a, FLAG_Dim b)
{
    return a < b ? a : b;
}

static inline FLAG_Dim flag_most(FLAG_Dim a, FLAG_Dim b)
{
    return a > b ? a : b;
}

/* The row or column of the grid that holds a global index, and the index that it has there. */
static inline int flag_owner(const FLAG_Dist *A, flag_axis axis, FLAG_Dim index)
{
    return (int)(index / A->nb % A->grid->shape[axis]);
}

static inline FLAG_Dim flag_local_index(const FLAG_Dist *A, flag_axis axis, FLAG_Dim index)
{
    return index / A->nb / A->grid->shape[axis] * A->nb + index % A->nb;
}

/* Makes a matrix on all ranks, or gives NULL on all. */
FLAG_Dist *flag_make_matrix(flag_collective *call, FLAG_Grid *grid, FLAG_Datatype type, FLAG_Dim m,
                            FLAG_Dim n, FLAG_Dim nb);

/* Whether the call is fine, and the argument of that name, "A" or "B", is a live matrix of the
   grid. The next flag_agree checks that all ranks mean the same one. */
bool flag_check_matrix(flag_collective *call, const FLAG_Grid *grid, const char *name,
                       const FLAG_Dist *A);

#endif
