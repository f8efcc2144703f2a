#ifndef FLAG_MPI_GRID_H
#define FLAG_MPI_GRID_H

#include <flag_mpi.h>

#include "engine.h"

typedef enum flag_axis { ROWS, COLS } flag_axis;

struct FLAG_Grid {
    MPI_Comm comm; /* a duplicate, so that no message meets one of the user's */
    int rank, shape[2], place[2];
    FLAG_Context *context;
    const flag_engine *engine;
    void *state;         /* the engine's */
    FLAG_Dist *matrices; /* the live ones */
    int64_t made;        /* how many there have been */
};

static inline int flag_rank_at(const FLAG_Grid *grid, int row, int col)
{
    return row + col * grid->shape[ROWS];
}

#endif
