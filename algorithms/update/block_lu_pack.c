/* The block-LU update: removing the spent slots. Afterwards Y has the columns that are not of B0
   alone, and Z those of B0 that are absent. */
#include "block_lu.h"

#include <string.h>

/* Gives out the first `size` columns of Y or Z. One that is among them stays where it is, so no
   more are copied than slots are spent. */
typedef struct packing {
    FLAG_Obj A;
    FLAG_Dim size, next;
    int32_t *taken;
} packing;

static packing begin_packing(const FLAG_Block_LU *lu, FLAG_Obj A)
{
    memset(lu->work, 0, (size_t)lu->size * sizeof *lu->work);
    return (packing){.A = A, .size = lu->size, .taken = lu->work};
}

static void reserve(const packing *s, FLAG_Dim slot)
{
    if (slot != NONE && slot < s->size)
        s->taken[slot] = true;
}

static FLAG_Dim packed_slot(packing *s, FLAG_Dim slot)
{
    if (slot < s->size)
        return slot;
    while (s->taken[s->next])
        s->next++;
    FLAG_Copy(flag_column_of(s->A, slot), flag_column_of(s->A, s->next));
    return s->next++;
}

static void pack_y(FLAG_Block_LU *lu)
{
    packing s = begin_packing(lu, lu->border.Y);
    for (flag_basic_column *column = lu->basic; column < lu->basic + lu->m; column++) {
        if (column->origin != NONE)
            column->slot = NONE;
        reserve(&s, column->slot);
    }
    for (flag_basic_column *column = lu->basic; column < lu->basic + lu->m; column++)
        column->slot = packed_slot(&s, column->slot);
}

static void pack_z(FLAG_Block_LU *lu)
{
    packing s = begin_packing(lu, lu->border.Z);
    for (flag_factored_column *column = lu->factored; column < lu->factored + lu->m; column++) {
        if (!column->absent)
            column->slot = NONE;
        reserve(&s, column->slot);
    }
    for (flag_factored_column *column = lu->factored; column < lu->factored + lu->m; column++)
        column->slot = packed_slot(&s, column->slot);
}

static void set_swaps(const FLAG_Block_LU *lu)
{
    const FLAG_Dim top = FLAG_Obj_length(lu->border.swaps);
    for (FLAG_Dim i = 0; i < lu->m; i++)
        if (lu->basic[i].slot != NONE)
            lu->work[lu->basic[i].slot] = (int32_t)(top + i - lu->basic[i].slot);
    const FLAG_Obj swaps = FLAG_Obj_view(lu->border.swaps, 0, 0, lu->size, 1);
    FLAG_Obj_set_from_buffer(lu->work, &swaps);
}

/* A column of B0 may have come back at another position. The absent ones go where the slots' will
   replace them. */
static void set_moves(FLAG_Block_LU *lu)
{
    int32_t *moves = lu->work, *order = lu->work + lu->m;
    for (FLAG_Dim i = 0; i < lu->m; i++)
        order[i] = (int32_t)i;
    lu->has_moves = false;
    for (FLAG_Dim i = 0; i < lu->m; i++) {
        const FLAG_Dim origin = lu->basic[i].origin;
        FLAG_Dim from = i;
        while (origin == NONE ? !lu->factored[order[from]].absent : order[from] != origin)
            from++;
        order[from] = order[i];
        moves[i] = (int32_t)(from - i);
        lu->has_moves = lu->has_moves || from != i;
    }
    if (lu->has_moves)
        FLAG_Obj_set_from_buffer(moves, &lu->moves);
}

bool flag_block_lu_pack(FLAG_Block_LU *lu)
{
    const flag_scope scope = flag_scope_open(__func__);
    pack_y(lu);
    pack_z(lu);
    set_swaps(lu);
    set_moves(lu);

    lu->slots = lu->packed = lu->size;
    const flag_schur s = flag_schur_of(lu, lu->size);
    FLAG_Gemm(FLAG_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, s.Z, s.Y, FLAG_ZERO, s.C);
    FLAG_LU_piv(s.C, s.p);
    FLAG_Sync();
    const bool succeeded = FLAG_Status_clear() == FLAG_SUCCESS;
    flag_scope_close(&scope);
    return succeeded;
}
