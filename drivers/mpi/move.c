#include "move.h"

#include <stdlib.h>

flag_spot flag_spot_of(const FLAG_Dist *A, FLAG_Dim i, FLAG_Dim j)
{
    return (flag_spot){flag_rank_at(A->grid, flag_owner(A, ROWS, i), flag_owner(A, COLS, j)),
                       &A->storage, flag_local_index(A, ROWS, i), flag_local_index(A, COLS, j)};
}

void *flag_block_buffer(flag_collective *call, const FLAG_Dist *A)
{
    const FLAG_Dim count = flag_least(A->nb, A->size[ROWS]) * flag_least(A->nb, A->size[COLS]);
    void *buffer = calloc((size_t)flag_most(count, 1), FLAG_Obj_datatype_size(A->type));
    if (buffer == NULL)
        flag_report_error(&call->report, FLAG_ERROR_MEMORY, "no host memory for a block");
    return buffer;
}

static FLAG_Obj block_at(flag_spot spot, FLAG_Dim m, FLAG_Dim n)
{
    return FLAG_Obj_view(*spot.object, spot.i, spot.j, m, n);
}

void flag_move(flag_collective *call, const FLAG_Dist *A, FLAG_Dim m, FLAG_Dim n, flag_spot from,
               flag_spot to, void *buffer)
{
    const int rank = A->grid->rank,
              bytes = (int)((size_t)(m * n) * FLAG_Obj_datatype_size(A->type));
    if (rank == from.rank && rank == to.rank) {
        flag_note(call, FLAG_Copy(block_at(from, m, n), block_at(to, m, n)));
    } else if (rank == from.rank) {
        const FLAG_Obj block = block_at(from, m, n);
        flag_note(call, FLAG_get_from_Obj(&block, buffer));
        MPI_Send(buffer, bytes, MPI_BYTE, to.rank, 0, call->comm);
    } else if (rank == to.rank) {
        const FLAG_Obj block = block_at(to, m, n);
        MPI_Recv(buffer, bytes, MPI_BYTE, from.rank, 0, call->comm, MPI_STATUS_IGNORE);
        flag_note(call, FLAG_Obj_set_from_buffer(buffer, &block));
    }
}
