#include "append_rows.h"

#include "common/slice.h"
#include "ops/givens.h"
#include "work.h"

/* For a square R. V holds the columns of Q that go with the new rows. */
static void append_by_givens(flag_call *call, FLAG_Obj Qt, FLAG_Obj R, FLAG_Trans trans, FLAG_Obj X,
                             FLAG_Dim k)
{
    const FLAG_Dim m = FLAG_Obj_width(Qt);
    FLAG_Workspace space = FLAG_Workspace_begin();
    const FLAG_Obj G = FLAG_Workspace_like(&space, R, FLAG_Obj_length(R), 2 * k);
    const FLAG_Obj V = FLAG_Workspace_like(&space, R, m, k);
    if (flag_has_workspace(call))
        flag_givens_rows(call, R, trans, X, G);
    if (flag_ok(call) && m > 0) {
        FLAG_Set(FLAG_ZERO, V);
        FLAG_Set_to_identity(flag_rows_at(V, m - k, k));
        flag_givens_apply(call, GIVENS_CONJUGATE, G, Qt, FLAG_Obj_transposed(V));
    }
    FLAG_Workspace_end(&space);
}

/* The new rows are first factored on their own, as F T. So no more of them remain than R has
   columns, and each further group of them starts further down the diagonal. */
static void append_by_blocks(flag_call *call, FLAG_Obj Qt, FLAG_Obj R, FLAG_Trans trans, FLAG_Obj X,
                             FLAG_Dim k)
{
    const FLAG_Dim n = FLAG_Obj_width(R), m = FLAG_Obj_width(Qt);
    const FLAG_Dim rank = flag_min(k, n), group = flag_min(rank, 2 * flag_advise(call).update_size);
    if (rank == 0)
        return;

    FLAG_Workspace space = FLAG_Workspace_begin();
    const FLAG_Obj F = FLAG_Workspace_like(&space, R, k, n);
    const FLAG_Obj t = FLAG_Workspace_like(&space, R, rank, 1);
    const FLAG_Obj T = FLAG_Workspace_like(&space, R, rank, n);
    const FLAG_Obj V = FLAG_Workspace_like(&space, R, m, group);
    const FLAG_Rotation_work work = flag_rotations_for(call, &space, R, group, m);
    if (flag_has_workspace(call)) {
        FLAG_Copyt(trans, X, F);
        FLAG_QR(F, t);
        FLAG_Copy(flag_rows_at(F, 0, rank), T);
        FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, T);
        if (m > 0)
            FLAG_QR_form_Q(F, t, flag_first_columns(F, rank));
        if (FLAG_Status() == FLAG_SUCCESS)
            FLAG_QR_append_var1(Qt, R, flag_rows_at(F, 0, m > 0 ? k : 0),
                                flag_rows_at(T, 0, flag_min(rank, FLAG_Obj_length(R))), V, work);
    }
    FLAG_Workspace_end(&space);
}

void flag_append_rows(flag_call *call, FLAG_Obj Qt, FLAG_Obj R, FLAG_Trans trans, FLAG_Obj X)
{
    const FLAG_Dim n = FLAG_Obj_width(R);
    const FLAG_Dim k = flag_transposes(trans) ? FLAG_Obj_width(X) : FLAG_Obj_length(X);
    if (FLAG_Obj_length(R) >= n && flag_prefers_givens(call, n, k, FLAG_Obj_width(Qt)))
        append_by_givens(call, flag_rows_at(Qt, 0, n), flag_rows_at(R, 0, n), trans, X, k);
    else
        append_by_blocks(call, Qt, R, trans, X, k);
}
