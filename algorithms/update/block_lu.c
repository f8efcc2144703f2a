/* The block-LU update: its life, its options, and factoring the basis. */
#include "block_lu.h"

#include <inttypes.h>

#include "block_lu_scratch.h"
#include "common/readback.h"
#include "core/constant.h"
#include "core/heap.h"
#include "core/operand.h"
#include "object/sparse.h"
#include "object/workspace.h"
#include "schedule/submit.h"

/* ---- Memory ---- */

static FLAG_Obj create(flag_call *call, const FLAG_Block_LU *lu, FLAG_Datatype type, FLAG_Dim m,
                       FLAG_Dim n)
{
    if (lu->in_scratch)
        return flag_workspace(call, type, m, n);
    FLAG_Obj A = {{0}};
    if (flag_ok(call))
        call->error = FLAG_Obj_create(type, m, n, &A);
    return A;
}

/* With the type and the rows of the basis. */
static FLAG_Obj create_columns(flag_call *call, const FLAG_Block_LU *lu, bool is_sparse, FLAG_Dim n)
{
    return is_sparse ? flag_sparse_adopt(call, flag_compressed_create(call, lu->type, lu->m, n, 0))
                     : create(call, lu, lu->type, lu->m, n);
}

static flag_basis_factors create_factors(flag_call *call, const FLAG_Block_LU *lu)
{
    flag_basis_factors f = {.A = create_columns(call, lu, lu->form->is_sparse, lu->m)};
    if (lu->form->is_sparse)
        f.room = create(call, lu, lu->type, 2 * lu->m, lu->form->strip);
    else
        f.p = create(call, lu, FLAG_INT, lu->m, 1);
    return f;
}

static void free_factors(flag_basis_factors *f)
{
    flag_workspace_free(&f->A);
    flag_workspace_free(&f->p);
    flag_workspace_free(&f->room);
    flag_sparse_lu_free(&f->sparse);
}

/* C is never larger than the basis. */
static flag_border create_border(flag_call *call, const FLAG_Block_LU *lu, FLAG_Dim limit)
{
    const FLAG_Dim slots = flag_min(limit, lu->m) + MOST_SPENT;
    const bool is_sparse = lu->form->is_sparse && flag_sparse_changes_cheaply(call);
    flag_border border;
    border.Y = create_columns(call, lu, is_sparse, slots);
    border.Z = create_columns(call, lu, is_sparse, slots);
    border.C = create(call, lu, lu->type, slots, slots);
    border.p = create(call, lu, FLAG_INT, slots, 1);
    border.W = create(call, lu, lu->type, slots + lu->m, lu->form->strip);
    border.swaps = create(call, lu, FLAG_INT, slots, 1);
    return border;
}

static void free_border(flag_border *border)
{
    FLAG_Obj *const objects[] = {&border->Y, &border->Z, &border->C,
                                 &border->p, &border->W, &border->swaps};
    for (size_t k = 0; k < sizeof objects / sizeof objects[0]; k++)
        flag_workspace_free(objects[k]);
}

static FLAG_Block_LU *create_empty(flag_call *call, const flag_basis_form *form, bool in_scratch,
                                   FLAG_Dim limit, FLAG_Datatype type, FLAG_Dim m)
{
    FLAG_Block_LU *lu = flag_host_array(call, 1, sizeof *lu);
    if (lu == NULL)
        return NULL;
    *lu = (FLAG_Block_LU){.form = form,
                          .in_scratch = in_scratch,
                          .type = type,
                          .m = m,
                          .limit = flag_min(limit, form->limit),
                          .refinement = FLAG_REFINE};
    lu->B = create_columns(call, lu, form->is_sparse, m);
    lu->B0 = create_factors(call, lu);
    lu->spare = create_factors(call, lu);
    lu->border = create_border(call, lu, lu->limit);
    lu->moves = create(call, lu, FLAG_INT, m, 1);
    lu->entering = create(call, lu, type, m, 1);
    lu->solution = create(call, lu, type, m, 1);
    lu->probe = create(call, lu, type, m, form->probes);
    lu->figures = create(call, lu, flag_type_real(type), FIGURES, 1);
    lu->R = create(call, lu, type, m, form->strip);
    lu->basic = flag_host_array(call, m, sizeof *lu->basic);
    lu->factored = flag_host_array(call, m, sizeof *lu->factored);
    lu->absentees = flag_host_array(call, m, sizeof *lu->absentees);
    lu->work = flag_host_array(call, 2 * m, sizeof *lu->work);
    return lu;
}

static void destroy(FLAG_Block_LU *lu)
{
    if (lu == NULL)
        return;
    FLAG_Obj *const objects[] = {&lu->B,     &lu->moves,   &lu->entering, &lu->solution,
                                 &lu->probe, &lu->figures, &lu->R};
    for (size_t k = 0; k < sizeof objects / sizeof objects[0]; k++)
        flag_workspace_free(objects[k]);
    free_factors(&lu->B0);
    free_factors(&lu->spare);
    free_border(&lu->border);
    flag_heap_release(lu->basic);
    flag_heap_release(lu->factored);
    flag_heap_release(lu->absentees);
    flag_heap_release(lu->work);
    flag_heap_release(lu);
}

/* ---- Factoring ---- */

/* Its random columns take nothing from the caller's sequence. */
static void start_probe(flag_call *call, const FLAG_Block_LU *lu, const flag_basis_factors *fresh)
{
    const FLAG_Obj R = flag_first_columns(lu->R, lu->form->probes);
    flag_submit(call, (flag_op){.kind = OP_RANDOM, .c = flag_resolve(call, "probe", R)});
    lu->form->solve_l(fresh, FLAG_NO_TRANSPOSE, R);
    lu->form->solve_u(fresh, FLAG_NO_TRANSPOSE, R);
    if (flag_catch_up(call))
        FLAG_Copy(R, lu->probe);
}

/* Factors the matrix in the spare, and makes it B0 unless it is singular. */
static bool adopt_spare(flag_call *call, FLAG_Block_LU *lu)
{
    if (flag_ok(call))
        call->error = FLAG_Status();
    if (flag_ok(call))
        lu->form->factor(call, lu, &lu->spare);
    const flag_basis_factors fresh = lu->spare;
    if (fresh.rcond < flag_epsilon(lu->type))
        flag_call_fail(call, FLAG_ERROR_SINGULAR, "%s: rcond is %.2g",
                       FLAG_Error_string(FLAG_WARNING_ILL_CONDITIONED), fresh.rcond);
    if (flag_ok(call))
        start_probe(call, lu, &fresh);
    if (!flag_ok(call))
        return false;

    lu->spare = lu->B0;
    lu->B0 = fresh;
    lu->factorizations++;
    lu->size = lu->slots = lu->packed = 0;
    lu->upkeep = 0.0;
    lu->flops += fresh.sparse.cost;
    lu->has_moves = lu->is_lost = lu->has_entering = false;
    return true;
}

/* Columns of B := A, which makes B the matrix that has just been factored. A sparse one is still
   there, and takes its place without a copy that could fail. */
static void catch_up_basis(FLAG_Block_LU *lu, FLAG_Obj A, FLAG_Obj columns)
{
    if (lu->form->is_sparse) {
        const FLAG_Obj old = lu->B;
        lu->B = lu->B0.A;
        lu->B0.A = old;
    } else {
        FLAG_Copy(A, columns);
    }
}

static void set_column(FLAG_Block_LU *lu, FLAG_Dim j, FLAG_Dim label)
{
    lu->basic[j] = (flag_basic_column){.label = label, .origin = j, .slot = NONE};
    lu->factored[j] = (flag_factored_column){.label = label, .slot = NONE};
}

static void start(flag_call *call, FLAG_Block_LU *lu, FLAG_Obj B, const FLAG_Dim *labels)
{
    FLAG_Copy(B, lu->spare.A);
    if (!adopt_spare(call, lu))
        return;
    catch_up_basis(lu, B, lu->B);
    for (FLAG_Dim j = 0; j < lu->m; j++)
        set_column(lu, j, labels != NULL ? labels[j] : j);
}

void flag_block_lu_refactor(flag_call *call, FLAG_Block_LU *lu, FLAG_Dim position, FLAG_Dim label)
{
    FLAG_Copy(lu->B, lu->spare.A);
    if (position != NONE)
        FLAG_Copy(lu->entering, flag_column_of(lu->spare.A, position));
    if (!adopt_spare(call, lu))
        return;
    if (position != NONE)
        catch_up_basis(lu, lu->entering, flag_column_of(lu->B, position));
    for (FLAG_Dim j = 0; j < lu->m; j++)
        set_column(lu, j, j == position ? label : lu->basic[j].label);
}

/* ---- The calls ---- */

static FLAG_Error create_from(const char *name, bool in_scratch, FLAG_Obj B, const FLAG_Dim *labels,
                              FLAG_Dim limit, FLAG_Block_LU **lu)
{
    const flag_scope scope = flag_scope_open_idle(name);
    flag_call call = flag_call_begin(name);
    const flag_view b = flag_shape_of(&call, "B", B);
    const flag_basis_form *form = FLAG_Obj_is_sparse(B) ? &flag_sparse_basis : &flag_dense_basis;
    if (form->is_sparse)
        flag_check_doubles(&call, "a sparse B", b);
    flag_check_square(&call, b);
    flag_check_pointer(&call, "lu", lu);
    FLAG_Block_LU *made = create_empty(&call, form, in_scratch, limit, b.type, b.m);
    if (made != NULL && flag_ok(&call))
        start(&call, made, B, labels);
    if (!flag_catch_up(&call)) {
        destroy(made);
        made = NULL;
    }
    if (lu != NULL)
        *lu = made;
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Block_LU_create(FLAG_Obj B, const FLAG_Dim *labels, FLAG_Block_LU **lu)
{
    return create_from(__func__, false, B, labels, INT64_MAX, lu);
}

FLAG_Error flag_block_lu_create_in_scratch(FLAG_Obj B, const FLAG_Dim *labels, FLAG_Dim limit,
                                           FLAG_Block_LU **lu)
{
    return create_from("FLAG_Block_LU_create", true, B, labels, limit, lu);
}

double flag_block_lu_collect_flops(FLAG_Block_LU *lu)
{
    const double flops = lu->flops;
    lu->flops = 0.0;
    return flops;
}

FLAG_Error FLAG_Block_LU_free(FLAG_Block_LU *lu)
{
    if (lu == NULL)
        return FLAG_SUCCESS;
    const flag_call call = flag_call_begin(__func__);
    if (flag_ok(&call))
        destroy(lu);
    return call.error;
}

FLAG_Error FLAG_Block_LU_reset(FLAG_Block_LU *lu, FLAG_Obj B, const FLAG_Dim *labels)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    if (flag_check_pointer(&call, "lu", lu)) {
        flag_shape_of(&call, "the basis", lu->B);
        const flag_view b = flag_shape_of(&call, "B", B);
        if (flag_check_shapes(&call, b.m == lu->m && b.n == lu->m, "B must have the basis's shape"))
            start(&call, lu, B, labels);
    }
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Block_LU_refactor(FLAG_Block_LU *lu)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    if (flag_check_pointer(&call, "lu", lu))
        flag_block_lu_refactor(&call, lu, NONE, NONE);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Block_LU_set_limit(FLAG_Block_LU *lu, FLAG_Dim limit)
{
    const flag_scope scope = flag_scope_open_idle(__func__);
    flag_call call = flag_call_begin(__func__);
    if (limit < 0)
        flag_call_fail(&call, FLAG_ERROR_ARGUMENT, "limit is %" PRId64 "; the least is 0", limit);
    if (!flag_check_pointer(&call, "lu", lu))
        return flag_scope_close(&scope);

    flag_border border = create_border(&call, lu, limit);
    if (flag_ok(&call) && lu->slots > 0)
        flag_block_lu_refactor(&call, lu, NONE, NONE);
    if (flag_ok(&call)) {
        free_border(&lu->border);
        lu->border = border;
        lu->limit = limit;
        lu->has_entering = false;
    } else {
        free_border(&border);
    }
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Block_LU_set_refinement(FLAG_Block_LU *lu, FLAG_Refinement refinement)
{
    flag_call call = flag_call_begin(__func__);
    FLAG_CHECK_CONSTANT(&call, refinement, FLAG_NO_REFINE, FLAG_REFINE);
    if (flag_check_pointer(&call, "lu", lu))
        lu->refinement = refinement;
    return call.error;
}

static bool is_given(const char *name, const FLAG_Block_LU *lu)
{
    if (lu == NULL)
        flag_fail(FLAG_ERROR_ARGUMENT, name, "lu is NULL");
    return lu != NULL;
}

FLAG_Dim FLAG_Block_LU_size(const FLAG_Block_LU *lu)
{
    return is_given(__func__, lu) ? lu->size : 0;
}

FLAG_Dim FLAG_Block_LU_refactorizations(const FLAG_Block_LU *lu)
{
    return is_given(__func__, lu) ? lu->factorizations - 1 : 0;
}
