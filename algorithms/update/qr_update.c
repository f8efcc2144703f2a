/* Columns and rows for a QR factorization. The variants take Q as its transpose Qt, whose rows
   rotate with those of R. If the caller keeps no Q, Qt has no columns. */
#include <inttypes.h>

#include "append_rows.h"
#include "common/slice.h"
#include "core/operand.h"
#include "extend.h"
#include "ops/givens.h"
#include "schedule/hazard.h"
#include "update.h"
#include "work.h"

/* An overlapping copy takes scratch memory for this many columns. */
enum { SHIFT_BLOCK = 256 };

/* All of A from element (i, j) on. */
static FLAG_Obj corner(FLAG_Obj A, FLAG_Dim i, FLAG_Dim j)
{
    return FLAG_Obj_view(A, i, j, FLAG_Obj_length(A) - i, FLAG_Obj_width(A) - j);
}

/* Moves n columns of A, starting at the end that they move towards. */
static void shift_columns(FLAG_Obj A, FLAG_Dim from, FLAG_Dim to, FLAG_Dim n)
{
    for (FLAG_Dim done = 0; done < n; done += SHIFT_BLOCK) {
        const FLAG_Dim b = flag_min(SHIFT_BLOCK, n - done), j = to < from ? done : n - done - b;
        FLAG_Copy(flag_columns_at(A, from + j, b), flag_columns_at(A, to + j, b));
    }
}

/* Moves k rows of A from its top to its bottom, or back, through the k rows of `spare`. */
static void roll_rows(FLAG_Obj A, FLAG_Dim k, bool from_top, FLAG_Obj spare)
{
    const FLAG_Dim n = FLAG_Obj_length(A) - k;
    const FLAG_Obj V = flag_first_columns(spare, FLAG_Obj_width(A));
    FLAG_Copy(flag_rows_at(A, from_top ? 0 : n, k), V);
    shift_columns(FLAG_Obj_transposed(A), from_top ? k : 0, from_top ? 0 : k, n);
    FLAG_Copy(V, flag_rows_at(A, from_top ? n : 0, k));
}

static void clear_below_diagonal(FLAG_Obj R)
{
    FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, R);
}

/* ---- Arguments ---- */

typedef struct factors {
    flag_view q, r;
    FLAG_Obj Qt;
} factors;

static factors check_factors(flag_call *call, const FLAG_Obj *Q, FLAG_Obj R)
{
    factors f = {.r = flag_matrix(call, "R", R)};
    if (Q != NULL) {
        f.q = flag_matrix(call, "Q", *Q);
        flag_check_shapes(call, f.q.n == f.r.m && f.q.n <= f.q.m,
                          "Q needs a column for each row of R, and at least as many rows");
    }
    flag_check_apart(call, "Q", f.q, "R", f.r);
    flag_check_members(call, f.r);
    if (Q != NULL)
        flag_check_members(call, f.q);
    if (flag_ok(call))
        f.Qt = Q != NULL ? FLAG_Obj_transposed(*Q) : flag_columns_at(R, 0, 0);
    return f;
}

static flag_view check_addition(flag_call *call, const factors *f, FLAG_Obj X)
{
    const flag_view x = flag_matrix(call, "X", X);
    flag_check_members(call, f->r);
    if (flag_ok(call) && (flag_overlap(x, f->q) || flag_overlap(x, f->r)))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT, "X overlaps Q or R");
    return x;
}

static void check_place(flag_call *call, FLAG_Dim j, FLAG_Dim k, FLAG_Dim n)
{
    if (flag_ok(call) && (j < 0 || k < 0 || k > n || j > n - k))
        flag_call_fail(call, FLAG_ERROR_ARGUMENT,
                       "%" PRId64 " columns from j = %" PRId64 " do not lie within the %" PRId64
                       " of R",
                       k, j, n);
}

/* ---- Rotations ---- */

/* Plane rotations serve n rows, which may be none, and block rotations the rest. */
typedef struct rotations {
    FLAG_Dim n, k;
    FLAG_Obj G, spare;
    FLAG_Rotation_work blocks;
} rotations;

/* For rank k and the columns of H, where a triangle of order n suits plane rotations. */
static rotations rotations_for(const flag_call *call, FLAG_Workspace *space, FLAG_Obj Qt,
                               FLAG_Obj H, FLAG_Dim n, FLAG_Dim k)
{
    const FLAG_Dim m = FLAG_Obj_width(Qt);
    const bool rolls = flag_prefers_givens(call, n, k, m) && n <= flag_advise(call).roll_rows;
    rotations r = {.n = rolls ? n : 0, .k = k};
    r.G = FLAG_Workspace_like(space, H, r.n, 2 * k);
    r.spare = FLAG_Workspace_like(space, H, r.n > 0 ? k : 0, flag_max(FLAG_Obj_width(H), m));
    r.blocks = flag_rotations_for(call, space, corner(H, r.n, r.n), k, m);
    return r;
}

/* Rotates the first k rows of A with the n after them. */
static void rotate(flag_call *call, unsigned how, const rotations *r, FLAG_Obj A)
{
    flag_givens_apply(call, how, r->G, flag_rows_at(A, r->k, r->n), flag_rows_at(A, 0, r->k));
}

/* H has k subdiagonals, so it is k rows on top of a triangle. They go into that, and what remains
   of them goes below it. */
static void remove_subdiagonals(flag_call *call, FLAG_Obj Qt, FLAG_Obj H, const rotations *r)
{
    const FLAG_Dim n = r->n, k = r->k;
    if (n > 0) {
        const FLAG_Obj W = FLAG_Obj_view(H, 0, 0, k, n);
        flag_givens_rows(call, FLAG_Obj_view(H, k, 0, n, n), FLAG_NO_TRANSPOSE, W, r->G);
        FLAG_Set(FLAG_ZERO, W);
        rotate(call, 0, r, corner(H, 0, n));
        rotate(call, GIVENS_CONJUGATE, r, Qt);
        roll_rows(flag_rows_at(H, 0, n + k), k, true, r->spare);
        roll_rows(flag_rows_at(Qt, 0, n + k), k, true, r->spare);
    }
    FLAG_QR_delete_var1(corner(Qt, n, 0), corner(H, n, n), k, r->blocks);
}

/* The order of the triangle below the first k rows of H. */
static FLAG_Dim order_below(FLAG_Obj H, FLAG_Dim k)
{
    return flag_min(FLAG_Obj_length(H) - k, FLAG_Obj_width(H));
}

/* Makes a triangle of [C U]. For plane rotations, the k rows after the triangle U hold a triangle
   of C. That takes in the rows above it, and goes on top of them. */
static void reduce_columns(flag_call *call, FLAG_Obj Qt, FLAG_Obj C, FLAG_Obj U, const rotations *r)
{
    if (r->n == 0) {
        FLAG_QR_insert_var1(Qt, C, U, r->blocks);
        return;
    }
    const FLAG_Dim m = r->n + r->k;
    flag_givens_columns(call, flag_rows_at(C, 0, m), r->G);
    FLAG_Swap(flag_rows_at(C, 0, r->k), flag_rows_at(C, r->n, r->k));
    roll_rows(flag_rows_at(U, 0, m), r->k, false, r->spare);
    roll_rows(flag_rows_at(Qt, 0, m), r->k, false, r->spare);
    rotate(call, GIVENS_UPWARD | GIVENS_TRIANGLE, r, U);
    rotate(call, GIVENS_UPWARD | GIVENS_CONJUGATE, r, Qt);
}

/* ---- Deleting columns ---- */

static void delete_columns(flag_call *call, const flag_update *u)
{
    const FLAG_Obj Qt = u->Qt, R = u->R;
    const FLAG_Dim j = u->j, k = u->k;
    const FLAG_Dim r = FLAG_Obj_length(R), n = FLAG_Obj_width(R) - k, first = flag_min(j, r);
    const FLAG_Obj H = corner(flag_columns_at(R, 0, n), first, j);
    const FLAG_Dim depth = FLAG_Obj_min_dim(H) > 0 ? flag_min(k, r - first) : 0;
    FLAG_Workspace space = FLAG_Workspace_begin();
    const rotations work = rotations_for(call, &space, Qt, H, order_below(H, depth), depth);
    if (flag_has_workspace(call))
        clear_below_diagonal(R);
    if (flag_ok(call) && k > 0) {
        shift_columns(R, j + k, j, n - j);
        FLAG_Set(FLAG_ZERO, flag_columns_at(R, n, k));
        remove_subdiagonals(call, corner(Qt, first, 0), H, &work);
    }
    FLAG_Workspace_end(&space);
}

FLAG_Error FLAG_QR_delete_columns(const FLAG_Obj *Q, FLAG_Obj R, FLAG_Dim j, FLAG_Dim k)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const factors f = check_factors(&call, Q, R);
    check_place(&call, j, k, f.r.n);
    if (flag_ok(&call))
        flag_run_update(&call, (flag_update){f.Qt, R, flag_columns_at(R, 0, 0), .j = j, .k = k},
                        delete_columns);
    return flag_scope_close(&scope);
}

/* ---- Inserting columns ---- */

/* C := Q^H X, once a thin Q has grown beyond its n columns to span X. */
static void find_coordinates(flag_call *call, FLAG_Obj Q, FLAG_Dim n, FLAG_Obj X, FLAG_Obj C)
{
    const FLAG_Dim growth = flag_max(FLAG_Obj_width(Q) - n, 0);
    const FLAG_Dim missing = growth <= FLAG_Obj_width(X) ? growth : 0;
    if (missing > 0)
        flag_extend_basis(call, Q, flag_columns_at(X, 0, missing), flag_columns_at(C, 0, missing));
    FLAG_Gemm(FLAG_CONJ_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, Q, corner(X, 0, missing), FLAG_ZERO,
              corner(C, 0, missing));
}

/* Makes a triangle of the rows of C in which the old R has only zeros. */
static void fold_tail(FLAG_Obj Qt, FLAG_Obj C, FLAG_Obj t)
{
    FLAG_QR(C, t);
    FLAG_QR_apply_Q(FLAG_LEFT, FLAG_TRANSPOSE, C, t, Qt);
    clear_below_diagonal(C);
}

static void insert_columns(flag_call *call, const flag_update *u)
{
    const FLAG_Obj Qt = u->Qt, R = u->R, X = u->X;
    const FLAG_Dim j = u->j, k = u->k, r = FLAG_Obj_length(R), n = FLAG_Obj_width(R) - k;
    const FLAG_Dim first = flag_min(j, r), last = flag_min(n, r);
    const FLAG_Obj U = corner(R, first, j + k);
    FLAG_Workspace space = FLAG_Workspace_begin();
    const FLAG_Obj C = FLAG_Workspace_like(&space, R, r, k);
    const FLAG_Obj t = FLAG_Workspace_like(&space, R, flag_min(r - last, k), 1);
    const rotations work =
        rotations_for(call, &space, Qt, U, r - last >= k ? last - first : 0, first < last ? k : 0);

    if (flag_has_workspace(call) && FLAG_Obj_width(Qt) > 0)
        find_coordinates(call, FLAG_Obj_transposed(Qt), n, X, C);
    else if (flag_ok(call))
        FLAG_Copy(X, C);
    if (flag_ok(call) && FLAG_Status() == FLAG_SUCCESS) {
        fold_tail(corner(Qt, last, 0), corner(C, last, 0), t);
        clear_below_diagonal(flag_columns_at(R, 0, n));
        shift_columns(R, j, j + k, n - j);
        reduce_columns(call, corner(Qt, first, 0), corner(C, first, 0), U, &work);
        FLAG_Copy(C, flag_columns_at(R, j, k));
    }
    FLAG_Workspace_end(&space);
}

FLAG_Error FLAG_QR_insert_columns(const FLAG_Obj *Q, FLAG_Obj R, FLAG_Dim j, FLAG_Obj X)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const factors f = check_factors(&call, Q, R);
    const flag_view x = check_addition(&call, &f, X);
    if (Q != NULL) {
        flag_check_shapes(&call, x.m == f.q.m, "X needs a row for each row of Q");
        flag_check_shapes(&call, f.r.m == f.q.m || f.r.m == f.r.n,
                          "Q or R must be square, and have room for the new columns");
    } else {
        flag_check_shapes(&call, x.m == f.r.m, "without Q, X stands for Q^H X and has R's rows");
    }
    check_place(&call, j, x.n, f.r.n);
    flag_run_update(&call, (flag_update){f.Qt, R, X, .j = j, .k = x.n},
                    x.n > 0 ? insert_columns : delete_columns);
    return flag_scope_close(&scope);
}

/* ---- Appending rows ---- */

/* For a square Q that grows with the k rows of X. They go on top of R, which leaves it k diagonals
   too many:

       [A]   [0 Q] [X]
       [X] = [I 0] [R] */
static void grow(flag_call *call, FLAG_Obj Qt, FLAG_Obj R, FLAG_Obj X)
{
    const FLAG_Dim k = FLAG_Obj_length(X), m = FLAG_Obj_length(R) - k;
    FLAG_Workspace space = FLAG_Workspace_begin();
    const rotations work = rotations_for(call, &space, Qt, R, order_below(R, k), k);
    if (flag_has_workspace(call)) {
        shift_columns(FLAG_Obj_transposed(Qt), 0, k, m);
        shift_columns(FLAG_Obj_transposed(R), 0, k, m);
        FLAG_Set(FLAG_ZERO, flag_rows_at(Qt, 0, k));
        FLAG_Set_to_identity(FLAG_Obj_view(Qt, 0, m, k, k));
        FLAG_Copy(X, flag_rows_at(R, 0, k));
        remove_subdiagonals(call, Qt, R, &work);
    }
    FLAG_Workspace_end(&space);
}

static void append_rows(flag_call *call, const flag_update *u)
{
    const FLAG_Obj Qt = u->Qt, R = u->R, X = u->X;
    FLAG_Dim growth = 0;
    clear_below_diagonal(R);
    if (FLAG_Obj_width(Qt) > 0) {
        const FLAG_Dim m = FLAG_Obj_width(Qt) - FLAG_Obj_length(X);
        growth = flag_max(FLAG_Obj_length(R) - m, 0);
        FLAG_Set(FLAG_ZERO, corner(Qt, 0, m));
    }
    if (growth > 0)
        grow(call, flag_columns_at(Qt, 0, FLAG_Obj_length(R)), R, flag_rows_at(X, 0, growth));
    if (flag_ok(call))
        flag_append_rows(call, Qt, R, FLAG_NO_TRANSPOSE, corner(X, growth, 0));
}

FLAG_Error FLAG_QR_append_rows(const FLAG_Obj *Q, FLAG_Obj R, FLAG_Obj X)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    const factors f = check_factors(&call, Q, R);
    const flag_view x = check_addition(&call, &f, X);
    flag_check_shapes(&call, x.n == f.r.n, "X needs a column for each column of R");
    flag_check_shapes(&call, Q == NULL || f.q.m >= x.m, "Q needs room for the rows of X");
    flag_check_shapes(&call, Q == NULL || f.r.m >= flag_min(f.q.m, f.r.n),
                      "a wide R needs a square Q, with room for the new rows");
    flag_run_update(&call, (flag_update){f.Qt, R, X, .k = x.m}, append_rows);
    return flag_scope_close(&scope);
}
