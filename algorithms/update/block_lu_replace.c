/* The block-LU update: replacing a column. */
#include "block_lu.h"

#include <inttypes.h>
#include <math.h>

#include "common/readback.h"
#include "core/element.h"
#include "core/operand.h"
#include "object/sparse.h"
#include "schedule/move.h"

/* How many times its estimated error a pivot must be, and how many times too small the probe may
   make the condition. */
static const double PIVOT_MARGIN = 4.0, PROBE_MARGIN = 25.0;

/* What an iteration of the simplex method spends on each nonzero of sparse factors. */
static const double SOLVE_FLOPS = 5.0;

/* Fills in the row of the next slot, whose column the entering one has left behind. */
static void border(const FLAG_Block_LU *lu, flag_basic_column leaving)
{
    const FLAG_Dim k = lu->slots;
    const FLAG_Dim unknown = leaving.slot == NONE ? leaving.origin : lu->m + leaving.slot;
    const flag_schur next = flag_schur_of(lu, k + 1);
    const bool is_sparse = FLAG_Obj_is_sparse(next.Z);
    const FLAG_Obj z = is_sparse ? flag_column_of(lu->R, 0) : flag_column_of(next.Z, k);
    if (leaving.slot == NONE)
        lu->form->solve_unit(&lu->B0, unknown, z);
    FLAG_Schur_border_row(unknown, next.Y, z, next.C);
    if (is_sparse)
        FLAG_Copy(z, flag_column_of(next.Z, k));
    FLAG_Max_abs_value(FLAG_Obj_view(next.C, k, k, 1, 1), flag_figure(lu, FIGURE_PIVOT));
}

/* The new pivot of C is, but for its sign, the element of x at the position, and the ratio of the
   determinants of the two bases. A small one leads to a basis that is closer to singular, and a
   large one away from such a basis, whose factors would spoil the solves with a better one. */
static bool is_stable(flag_call *call, const FLAG_Block_LU *lu)
{
    double buffer[FIGURES] = {0};
    const flag_view figures = flag_dense(buffer, flag_type_real(lu->type), FIGURES, 1);
    flag_move(call, DOWNLOAD, figures, flag_resolve(call, "figures", lu->figures));
    if (flag_ok(call))
        call->error = FLAG_Status();

    const double solution = creal(flag_load(figures, FIGURE_SOLUTION, 0));
    const double residual = creal(flag_load(figures, FIGURE_RESIDUAL, 0));
    const double probe = creal(flag_load(figures, FIGURE_PROBE, 0));
    const double pivot = creal(flag_load(figures, FIGURE_PIVOT, 0));
    const double epsilon = flag_epsilon(lu->type), third = cbrt(epsilon);
    const double backward_error = residual / lu->B0.norm / solution;
    const double condition = fmax(1.0 / lu->B0.rcond, PROBE_MARGIN * lu->B0.norm * probe);
    const double error = fmax(backward_error, epsilon) * condition * solution;
    return flag_ok(call) && backward_error <= third * third && pivot >= third * solution &&
           pivot <= 1.0 / third && pivot >= PIVOT_MARGIN * error;
}

/* Where the column of B0 with that label stands among the absent ones, or NONE. */
static FLAG_Dim absentee(const FLAG_Block_LU *lu, FLAG_Dim label)
{
    for (FLAG_Dim k = 0; label >= 0 && k < lu->size; k++)
        if (lu->factored[lu->absentees[k]].label == label)
            return k;
    return NONE;
}

/* Whether a sparse basis is due to be factored again: the next slot would call for packing, or it
   would raise the mean cost of a replacement, with that of factoring shared among them. */
static bool is_due(FLAG_Block_LU *lu, FLAG_Dim size)
{
    if (!lu->form->is_sparse)
        return false;
    const FLAG_Obj Y = flag_first_columns(lu->border.Y, lu->slots + 1);
    const double k = (double)(lu->slots + 1);
    /* An iteration of the simplex method spends about this many flops on Y and C. */
    const double cost =
        FLAG_Obj_is_sparse(Y) ? 2.0 * (double)FLAG_Sparse_nonzeros(Y) + 2.0 * k * k : 0.0;
    lu->upkeep += cost;
    lu->flops += cost + SOLVE_FLOPS * lu->B0.sparse.nonzeros;
    return lu->slots + 1 - size >= MOST_SPENT || k * cost > lu->B0.sparse.cost + lu->upkeep;
}

/* Takes the next slot into use. */
static void commit(FLAG_Block_LU *lu, FLAG_Dim position, flag_basic_column entering)
{
    const FLAG_Dim slot = lu->slots++, row = FLAG_Obj_length(lu->border.swaps) + position;
    FLAG_Set(FLAG_Scalar((double)(row - slot)), FLAG_Obj_view(lu->border.swaps, slot, 0, 1, 1));
    FLAG_Apply_eta(position, lu->solution, lu->probe);
    lu->has_entering = false;

    const flag_basic_column leaving = lu->basic[position];
    if (leaving.slot == NONE)
        lu->factored[leaving.origin].slot = slot;
    if (entering.origin != NONE) {
        lu->factored[entering.origin].absent = false;
        lu->absentees[absentee(lu, entering.label)] = lu->absentees[lu->size - 1];
        lu->size--;
    }
    if (leaving.origin != NONE) {
        lu->factored[leaving.origin].absent = true;
        lu->absentees[lu->size++] = leaving.origin;
    }
    lu->basic[position] = entering;
}

static void replace(flag_call *call, FLAG_Block_LU *lu, FLAG_Dim position, FLAG_Dim label)
{
    const flag_basic_column leaving = lu->basic[position];
    const FLAG_Dim back = absentee(lu, label);
    const flag_basic_column entering = {label, back != NONE ? lu->absentees[back] : NONE,
                                        lu->slots};
    const FLAG_Dim size = lu->size + (leaving.origin != NONE) - (entering.origin != NONE);
    if (size <= lu->limit && !is_due(lu, size)) {
        border(lu, leaving);
        if (is_stable(call, lu)) {
            call->error = FLAG_Copy(lu->entering, flag_column_of(lu->B, position));
            if (flag_ok(call))
                commit(lu, position, entering);
            if (lu->slots - lu->size >= MOST_SPENT)
                lu->is_lost = !flag_block_lu_pack(lu);
            return;
        }
    }
    if (flag_ok(call))
        flag_block_lu_refactor(call, lu, position, label);
}

FLAG_Error FLAG_Block_LU_replace(FLAG_Block_LU *lu, FLAG_Dim position, FLAG_Dim label)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    if (!flag_check_pointer(&call, "lu", lu))
        return flag_scope_close(&scope);

    if (position < 0 || position >= lu->m)
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT,
                       "position is %" PRId64 ", but the basis has %" PRId64 " columns", position,
                       lu->m);
    else if (!lu->has_entering)
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT,
                       "no column is entering; call FLAG_Block_LU_enter first");
    else
        replace(&call, lu, position, label);
    return flag_scope_close_queued(&scope);
}
