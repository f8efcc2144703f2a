/* The factors of the dense reductions. Each is an identity beside the Q of a QR, or beside the
   adjoint of that of an LQ. The upper form of hetrd has a QL, which is a QR read backwards. */

#include "ops/reduced_q.h"
#include "common/chunk.h"
#include "common/slice.h"
#include "core/constant.h"
#include "core/operand.h"
#include "object/workspace.h"
#include "reverse.h"

typedef enum storage { AS_QR, AS_LQ, AS_QL } storage;

typedef struct factor {
    storage form;
    FLAG_Dim order, shift; /* of the whole factor, and of its identity */
    FLAG_Obj V, t;         /* V holds the reflectors as its columns, also for an LQ */
} factor;

/* ---- From the operands of a reduction to its factor ---- */

/* The reflectors start `shift` places off the diagonal of A, and t has `taus` elements. */
static factor factor_of(flag_call *call, storage form, FLAG_Obj A, FLAG_Dim shift, FLAG_Obj t,
                        FLAG_Dim taus)
{
    const flag_view a = flag_resolve(call, "A", A);
    const flag_view tau = flag_given_taus(call, t, a);
    if (!flag_check_shapes(call, tau.m == taus, "t must be as long as the reduction had it"))
        return (factor){0};
    factor f = {.form = form, .order = form == AS_LQ ? a.n : a.m};
    f.shift = flag_min(shift, f.order);
    const FLAG_Dim rows = f.order - f.shift, count = flag_min(rows, taus);
    f.V = form == AS_QL
              ? FLAG_Obj_view(A, 0, f.shift, rows, count)
              : FLAG_Obj_view(form == AS_LQ ? FLAG_Obj_transposed(A) : A, f.shift, 0, rows, count);
    f.t = flag_rows_at(t, 0, count);
    return f;
}

static factor of_hermitian(flag_call *call, FLAG_Uplo uplo, storage upper, FLAG_Obj A, FLAG_Dim k,
                           FLAG_Obj t)
{
    const storage form = flag_triangle(call, uplo) == REGION_LOWER ? AS_QR : upper;
    const flag_view a = flag_matrix(call, "A", A);
    flag_check_square(call, a);
    const FLAG_Dim taus = flag_check_bandwidth(call, k, 1) ? flag_max(a.n - k, 0) : 0;
    return factor_of(call, form, A, k, t, taus);
}

static factor of_hessenberg(flag_call *call, FLAG_Obj A, FLAG_Obj t)
{
    return of_hermitian(call, FLAG_LOWER_TRIANGULAR, AS_QL, A, 1, t);
}

/* U is stored as a QR, and V as an LQ. */
static factor of_bidiagonal(flag_call *call, storage form, FLAG_Obj A, FLAG_Obj t)
{
    const flag_view a = flag_matrix(call, "A", A);
    return factor_of(call, form, A, (a.m >= a.n) == (form == AS_LQ), t, flag_min(a.m, a.n));
}

static factor of_triangular_band(flag_call *call, FLAG_Obj A, FLAG_Dim k, FLAG_Obj tv)
{
    const flag_view a = flag_matrix(call, "A", A);
    flag_check_shapes(call, a.m >= a.n, "A needs at least as many rows as columns");
    const FLAG_Dim taus = flag_check_bandwidth(call, k, 1) ? flag_max(a.n - k, 0) : 0;
    return factor_of(call, AS_LQ, A, k, tv, taus);
}

/* ---- Applying ---- */

/* The rows of B that the reflectors act on, or on the right its columns. */
static FLAG_Obj part_met(const factor *f, FLAG_Side side, FLAG_Obj B)
{
    return (side == FLAG_LEFT ? flag_rows_at : flag_columns_at)(B, f->form == AS_QL ? 0 : f->shift,
                                                                f->order - f->shift);
}

static FLAG_Obj reversed_copy(flag_call *call, FLAG_Obj A)
{
    const FLAG_Obj W =
        flag_workspace_for(call, A, call->type, FLAG_Obj_length(A), FLAG_Obj_width(A));
    if (flag_ok(call))
        call->error = FLAG_Copy(A, W);
    flag_reverse(call, FLAG_LEFT, W);
    flag_reverse(call, FLAG_RIGHT, W);
    return W;
}

/* C := op(Q) C or C op(Q) for a QL, or C := Q if it `forms`. */
static void through_qr(flag_call *call, const factor *f, bool forms, FLAG_Side side,
                       FLAG_Trans trans, FLAG_Obj C)
{
    const FLAG_Dim n = FLAG_Obj_length(f->V);
    for (flag_chunk c = flag_first_chunk(call, f->V, n * (n + 1)); flag_has_chunk(&c);
         flag_next_chunk(&c)) {
        const FLAG_Obj part = flag_chunk_of(&c, C);
        FLAG_Obj V = reversed_copy(&c.call, flag_chunk_of(&c, f->V));
        FLAG_Obj t = reversed_copy(&c.call, flag_chunk_of(&c, f->t));
        if (forms && flag_ok(&c.call))
            c.call.error = FLAG_Set_to_identity(part);
        flag_reverse(&c.call, side, part);
        if (flag_ok(&c.call))
            c.call.error = FLAG_QR_apply_Q(side, trans, V, t, part);
        flag_reverse(&c.call, side, part);
        flag_workspace_free(&t);
        flag_workspace_free(&V);
    }
}

static FLAG_Trans of_adjoint(FLAG_Trans trans)
{
    if (trans == FLAG_NO_TRANSPOSE || trans == FLAG_CONJ_TRANSPOSE)
        return trans == FLAG_NO_TRANSPOSE ? FLAG_CONJ_TRANSPOSE : FLAG_NO_TRANSPOSE;
    return trans == FLAG_TRANSPOSE ? FLAG_CONJ_NO_TRANSPOSE : FLAG_TRANSPOSE;
}

static void apply(flag_call *call, factor f, FLAG_Side side, FLAG_Trans trans, FLAG_Obj B)
{
    const bool right = flag_is_right(call, side);
    FLAG_CHECK_CONSTANT(call, trans, FLAG_NO_TRANSPOSE, FLAG_CONJ_NO_TRANSPOSE);
    const flag_view b = flag_matrix(call, "B", B);
    flag_check_shapes(call, (right ? b.n : b.m) == f.order,
                      right ? "B needs a column for each row of the factor"
                            : "B needs a row for each column of the factor");
    if (!flag_check_members(call, b))
        return;
    const FLAG_Obj C = part_met(&f, side, B);
    if (f.form == AS_QR)
        FLAG_QR_apply_Q(side, trans, f.V, f.t, C);
    else if (f.form == AS_LQ)
        FLAG_LQ_apply_Q(side, of_adjoint(trans), FLAG_Obj_transposed(f.V), f.t, C);
    else
        through_qr(call, &f, false, side, trans, C);
}

/* ---- Forming ---- */

/* The identity comes last, since Q may be where the reflectors are. */
static void form(flag_call *call, factor f, const char *name, FLAG_Obj Q)
{
    const flag_view q = flag_matrix(call, name, Q);
    flag_check_shapes(call, q.m == f.order && q.n <= q.m,
                      "the result must have the rows of the factor, and no more columns");
    if (!flag_check_members(call, q))
        return;
    FLAG_Obj QTL, QTR, QBL, QBR;
    const FLAG_Dim split = f.form == AS_QL ? f.order - f.shift : f.shift;
    FLAG_Part_2x2(Q, &QTL, &QTR, &QBL, &QBR, split, split, FLAG_TL);
    if (f.form == AS_QR) {
        call->error = FLAG_QR_form_Q(f.V, f.t, QBR);
    } else if (f.form == AS_LQ) {
        call->error = FLAG_LQ_form_Q(FLAG_Obj_transposed(f.V), f.t, FLAG_Obj_transposed(QBR));
        if (flag_ok(call))
            FLAG_Conjugate(QBR);
    } else {
        through_qr(call, &f, true, FLAG_LEFT, FLAG_NO_TRANSPOSE, QTL);
    }
    if (flag_ok(call)) {
        FLAG_Set(FLAG_ZERO, QTR);
        FLAG_Set(FLAG_ZERO, QBL);
        FLAG_Set_to_identity(f.form == AS_QL ? QBR : QTL);
    }
}

/* ---- The calls ---- */

FLAG_Error FLAG_Tridiag_apply_Q(FLAG_Side side, FLAG_Uplo uplo, FLAG_Trans trans, FLAG_Obj A,
                                FLAG_Obj t, FLAG_Obj B)
{
    const flag_scope scope = flag_scope_open_queued(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    apply(&call, of_hermitian(&call, uplo, AS_QL, A, 1, t), side, trans, B);
    return flag_scope_close_queued(&scope);
}

FLAG_Error FLAG_Tridiag_form_Q(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Obj t, FLAG_Obj Q)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    form(&call, of_hermitian(&call, uplo, AS_QL, A, 1, t), "Q", Q);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Hess_apply_Q(FLAG_Side side, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj t, FLAG_Obj B)
{
    const flag_scope scope = flag_scope_open_queued(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    apply(&call, of_hessenberg(&call, A, t), side, trans, B);
    return flag_scope_close_queued(&scope);
}

FLAG_Error FLAG_Hess_form_Q(FLAG_Obj A, FLAG_Obj t, FLAG_Obj Q)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    form(&call, of_hessenberg(&call, A, t), "Q", Q);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Bidiag_apply_U(FLAG_Side side, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj tu,
                               FLAG_Obj B)
{
    const flag_scope scope = flag_scope_open_queued(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    apply(&call, of_bidiagonal(&call, AS_QR, A, tu), side, trans, B);
    return flag_scope_close_queued(&scope);
}

FLAG_Error FLAG_Bidiag_apply_V(FLAG_Side side, FLAG_Trans trans, FLAG_Obj A, FLAG_Obj tv,
                               FLAG_Obj B)
{
    const flag_scope scope = flag_scope_open_queued(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    apply(&call, of_bidiagonal(&call, AS_LQ, A, tv), side, trans, B);
    return flag_scope_close_queued(&scope);
}

FLAG_Error FLAG_Bidiag_form_U(FLAG_Obj A, FLAG_Obj tu, FLAG_Obj U)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    form(&call, of_bidiagonal(&call, AS_QR, A, tu), "U", U);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Bidiag_form_V(FLAG_Obj A, FLAG_Obj tv, FLAG_Obj V)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    form(&call, of_bidiagonal(&call, AS_LQ, A, tv), "V", V);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_Hermitian_to_band_apply_Q(FLAG_Side side, FLAG_Uplo uplo, FLAG_Trans trans,
                                          FLAG_Obj A, FLAG_Dim k, FLAG_Obj t, FLAG_Obj B)
{
    const flag_scope scope = flag_scope_open_queued(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    apply(&call, of_hermitian(&call, uplo, AS_LQ, A, k, t), side, trans, B);
    return flag_scope_close_queued(&scope);
}

FLAG_Error FLAG_Hermitian_to_band_form_Q(FLAG_Uplo uplo, FLAG_Obj A, FLAG_Dim k, FLAG_Obj t,
                                         FLAG_Obj Q)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    form(&call, of_hermitian(&call, uplo, AS_LQ, A, k, t), "Q", Q);
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_General_to_band_apply_V(FLAG_Side side, FLAG_Trans trans, FLAG_Obj A, FLAG_Dim k,
                                        FLAG_Obj tv, FLAG_Obj B)
{
    const flag_scope scope = flag_scope_open_queued(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    apply(&call, of_triangular_band(&call, A, k, tv), side, trans, B);
    return flag_scope_close_queued(&scope);
}

FLAG_Error FLAG_General_to_band_form_V(FLAG_Obj A, FLAG_Dim k, FLAG_Obj tv, FLAG_Obj V)
{
    const flag_scope scope = flag_scope_open(__func__);
    flag_call call = flag_call_begin_batched(__func__);
    form(&call, of_triangular_band(&call, A, k, tv), "V", V);
    return flag_scope_close(&scope);
}
