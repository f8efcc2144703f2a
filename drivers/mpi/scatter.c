/* Between a distributed matrix and a whole one on one rank. */
#include <inttypes.h>
#include <stdlib.h>

#include "move.h"

typedef enum direction { SCATTER, GATHER } direction;

static void check_whole(flag_collective *call, const FLAG_Obj *whole, const FLAG_Dist *A)
{
    if (whole == NULL) {
        flag_report_error(&call->report, FLAG_ERROR_ARGUMENT, "whole is NULL");
    } else if (FLAG_Obj_row_stride(*whole) == 0) {
        flag_report_error(&call->report, FLAG_ERROR_OBJECT, "whole is not a live object");
        flag_settle(call);
    } else if (FLAG_Obj_datatype(*whole) != A->type) {
        flag_report_error(&call->report, FLAG_ERROR_TYPE, "whole must have the type of A");
    } else if (FLAG_Obj_length(*whole) != A->size[ROWS] ||
               FLAG_Obj_width(*whole) != A->size[COLS]) {
        flag_report_error(&call->report, FLAG_ERROR_SHAPE,
                          "whole must have the shape of A, but whole is %" PRId64 " x %" PRId64
                          ", A is %" PRId64 " x %" PRId64,
                          FLAG_Obj_length(*whole), FLAG_Obj_width(*whole), A->size[ROWS],
                          A->size[COLS]);
    }
}

static bool check(flag_collective *call, const FLAG_Grid *grid, int root, const FLAG_Obj *whole,
                  const FLAG_Dist *A)
{
    if (flag_check_matrix(call, grid, "A", A)) {
        flag_share(call, "root", root);
        if (root < 0 || root >= grid->shape[ROWS] * grid->shape[COLS])
            flag_report_error(&call->report, FLAG_ERROR_ARGUMENT, "root is %d, which is no rank",
                              root);
        else if (root == grid->rank)
            check_whole(call, whole, A);
    }
    return flag_agree(call);
}

static void move_blocks(flag_collective *call, direction way, int root, const FLAG_Obj *whole,
                        const FLAG_Dist *A)
{
    const FLAG_Dim m = A->size[ROWS], n = A->size[COLS], nb = A->nb;
    void *buffer = flag_block_buffer(call, A);
    if (flag_agree(call)) {
        for (FLAG_Dim j = 0; j < n; j += nb)
            for (FLAG_Dim i = 0; i < m; i += nb) {
                const flag_spot part = flag_spot_of(A, i, j), home = {root, whole, i, j};
                flag_move(call, A, flag_least(nb, m - i), flag_least(nb, n - j),
                          way == SCATTER ? home : part, way == SCATTER ? part : home, buffer);
            }
        flag_settle(call);
    }
    free(buffer);
}

FLAG_Error FLAG_Dist_scatter(FLAG_Grid *grid, int root, const FLAG_Obj *whole, FLAG_Dist *A)
{
    flag_collective call = flag_begin(__func__, grid);
    if (check(&call, grid, root, whole, A)) {
        A->holds_lu = false;
        move_blocks(&call, SCATTER, root, whole, A);
    }
    return flag_end(&call);
}

FLAG_Error FLAG_Dist_gather(FLAG_Grid *grid, int root, const FLAG_Dist *A, const FLAG_Obj *whole)
{
    flag_collective call = flag_begin(__func__, grid);
    if (check(&call, grid, root, whole, A))
        move_blocks(&call, GATHER, root, whole, A);
    return flag_end(&call);
}
