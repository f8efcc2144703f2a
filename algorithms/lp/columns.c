/* Scaled columns of [A I] as objects, which are sparse if the program is solved so. */
#include "common/readback.h"
#include "common/slice.h"
#include "core/heap.h"
#include "lp.h"
#include "object/workspace.h"

/* Without `variables`, the first `count`. */
static FLAG_Obj sparse_columns(flag_call *call, const flag_lp *lp, FLAG_Dim count,
                               const FLAG_Dim *variables)
{
    FLAG_Obj A = {{0}};
    const FLAG_Dim most = lp->starts[lp->n] + lp->m;
    FLAG_Dim *const starts = flag_host_array(call, count + 1, sizeof *starts);
    FLAG_Dim *const rows = flag_host_array(call, most, sizeof *rows);
    double *const values = flag_host_array(call, most, sizeof *values);
    for (FLAG_Dim k = 0, next = 0; k < count && flag_ok(call); starts[++k] = next) {
        const FLAG_Dim j = variables != NULL ? variables[k] : k;
        if (j < lp->n) {
            FOR_EACH_ELEMENT (e, lp, j) {
                rows[next] = e.i;
                values[next++] = flag_lp_scaled(lp, e, j);
            }
        } else {
            rows[next] = j - lp->n;
            values[next++] = 1.0;
        }
    }
    if (flag_ok(call))
        call->error = FLAG_Sparse_create(FLAG_DOUBLE, lp->m, count, starts, rows, values, &A);
    flag_heap_release(values);
    flag_heap_release(rows);
    flag_heap_release(starts);
    return A;
}

static void put_full(flag_call *call, const flag_lp *lp, FLAG_Obj A)
{
    FLAG_Obj units = flag_workspace(call, FLAG_DOUBLE, lp->n + lp->m, 1);
    flag_put_doubles(call, lp->A, A);
    flag_put_doubles(call, lp->unit, units);
    FLAG_Apply_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, flag_rows_at(units, 0, lp->n), A);
    FLAG_Apply_inv_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, flag_rows_at(units, lp->n, lp->m), A);
    flag_workspace_free(&units);
}

FLAG_Obj flag_lp_matrix(flag_call *call, const flag_lp *lp)
{
    if (lp->is_sparse)
        return sparse_columns(call, lp, lp->n, NULL);
    const FLAG_Obj A = flag_workspace(call, FLAG_DOUBLE, lp->m, lp->n);
    if (lp->rows == NULL) {
        put_full(call, lp, A);
    } else {
        FLAG_Obj S = sparse_columns(call, lp, lp->n, NULL);
        FLAG_Copy(S, A);
        flag_workspace_free(&S);
    }
    return A;
}

FLAG_Obj flag_lp_basis(flag_call *call, const flag_lp *lp, FLAG_Obj A, const FLAG_Dim *basis)
{
    if (lp->is_sparse)
        return sparse_columns(call, lp, lp->m, basis);
    const FLAG_Obj B = flag_workspace(call, FLAG_DOUBLE, lp->m, lp->m);
    FLAG_Set_to_identity(B);
    for (FLAG_Dim i = 0; i < lp->m && flag_ok(call); i++)
        if (basis[i] < lp->n)
            FLAG_Copy(flag_column_of(A, basis[i]), flag_column_of(B, i));
    return B;
}
