/* Making and freeing matrices. */
#include "matrix.h"

#include <inttypes.h>
#include <stdlib.h>

/* A block of any type is then one MPI message. */
enum { LARGEST_BLOCK = 8192 };

static FLAG_Dim local_size(const FLAG_Dist *A, flag_axis axis)
{
    const FLAG_Dim size = A->size[axis];
    const int place = A->grid->place[axis], last = flag_owner(A, axis, size);
    const FLAG_Dim rest = size % A->nb, in_full_rounds = flag_local_index(A, axis, size) - rest;
    if (place == last)
        return in_full_rounds + rest;
    return in_full_rounds + (place < last ? A->nb : 0);
}

static bool allocate(flag_collective *call, FLAG_Dist *A)
{
    const flag_engine *engine = A->grid->engine;
    A->local[ROWS] = local_size(A, ROWS);
    A->local[COLS] = local_size(A, COLS);
    const FLAG_Dim m = flag_most(A->local[ROWS], 1), n = flag_most(A->local[COLS], 1);
    if (flag_most(A->size[ROWS], A->size[COLS]) > engine->most_elements ||
        m > engine->most_elements / n)
        return flag_report_error(&call->report, FLAG_ERROR_MEMORY,
                                 "a matrix of %" PRId64 " x %" PRId64
                                 " with a local part of %" PRId64 " x %" PRId64
                                 " overflows the indices of %s",
                                 A->size[ROWS], A->size[COLS], m, n, engine->name);
    return flag_note(call, FLAG_Obj_create_strided(A->type, m, n, 1, m, &A->storage));
}

FLAG_Dist *flag_make_matrix(flag_collective *call, FLAG_Grid *grid, FLAG_Datatype type, FLAG_Dim m,
                            FLAG_Dim n, FLAG_Dim nb)
{
    FLAG_Dist *A = malloc(sizeof *A);
    if (A == NULL) {
        flag_report_error(&call->report, FLAG_ERROR_MEMORY, "no host memory for a matrix");
        flag_agree(call);
        return NULL;
    }
    *A = (FLAG_Dist){.grid = grid, .type = type, .size = {m, n}, .nb = nb};
    const bool allocated = allocate(call, A);
    if (!flag_agree(call)) {
        if (allocated)
            FLAG_Obj_free(&A->storage);
        free(A);
        return NULL;
    }
    A->number = ++grid->made;
    A->next = grid->matrices;
    grid->matrices = A;
    return A;
}

static void check_layout(flag_collective *call, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                         FLAG_Dim nb)
{
    if (type < FLAG_FLOAT || type > FLAG_DOUBLE_COMPLEX)
        flag_report_error(&call->report, FLAG_ERROR_ARGUMENT,
                          "type is %d, not one of FLAG_FLOAT .. FLAG_DOUBLE_COMPLEX", type);
    if (m < 0 || n < 0)
        flag_report_error(&call->report, FLAG_ERROR_ARGUMENT,
                          "the size %" PRId64 " x %" PRId64 " is negative", m, n);
    if (nb < 0 || nb > LARGEST_BLOCK)
        flag_report_error(&call->report, FLAG_ERROR_ARGUMENT, "nb is %" PRId64 ", not in 0 .. %d",
                          nb, LARGEST_BLOCK);
    flag_share(call, "type", type);
    flag_share(call, "m", m);
    flag_share(call, "n", n);
    flag_share(call, "nb", nb);
}

FLAG_Error FLAG_Dist_create(FLAG_Grid *grid, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                            FLAG_Dim nb, FLAG_Dist **A)
{
    flag_collective call = flag_begin(__func__, grid);
    if (A == NULL) {
        flag_report_error(&call.report, FLAG_ERROR_ARGUMENT, "A is NULL");
        return flag_end(&call);
    }
    *A = NULL;
    check_layout(&call, type, m, n, nb);
    if (flag_agree(&call))
        *A = flag_make_matrix(&call, grid, type, m, n, nb > 0 ? nb : grid->engine->block_size);
    return flag_end(&call);
}

FLAG_Error FLAG_Dist_free(FLAG_Dist *A)
{
    if (A == NULL)
        return FLAG_SUCCESS;
    FLAG_Dist **link = &A->grid->matrices;
    while (*link != A)
        link = &(*link)->next;
    *link = A->next;

    if (A->has_pivots)
        FLAG_Obj_free(&A->pivots);
    const FLAG_Error error = FLAG_Obj_free(&A->storage);
    free(A);
    return error;
}

bool flag_check_matrix(flag_collective *call, const FLAG_Grid *grid, const char *name,
                       const FLAG_Dist *A)
{
    if (!flag_fine(call))
        return false;
    const FLAG_Dist *live = grid->matrices;
    while (live != NULL && live != A)
        live = live->next;
    if (live == NULL)
        return flag_report_error(&call->report, FLAG_ERROR_OBJECT,
                                 "%s is not a live matrix of this grid", name);
    flag_share(call, *name == 'A' ? "which matrix A is" : "which matrix B is", A->number);
    return true;
}
