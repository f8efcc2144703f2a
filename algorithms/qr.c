/* The QR and LQ factorizations that users call. */
#include "panel.h"
#include "tall.h"

enum { CPU_PANEL = 64, WIDEST_PANEL = 512 };

void flag_blocked_qr(const flag_call *call, FLAG_Obj A, FLAG_Obj t)
{
    FLAG_QR_blk_var2(A, t, panel_width(call->context, A, CPU_PANEL, WIDEST_PANEL));
}

/* CholeskyQR2 has twice the flops of Householder QR, but all of them in four large products. */
bool flag_prefers_cholqr(const FLAG_Context *context, flag_view a)
{
    enum { LEAST_ROWS_PER_COLUMN = 8, LEAST_ROWS = 8192, MOST_COLUMNS = 1024 };
    return context->strategy == FLAG_STRATEGY_DEVICE && flag_is_tall(a) &&
           a.m >= LEAST_ROWS_PER_COLUMN * a.n && a.m >= LEAST_ROWS && a.n <= MOST_COLUMNS;
}

static FLAG_Error factor(const char *name, bool by_rows, FLAG_Obj A, FLAG_Obj t)
{
    const flag_scope scope = flag_scope_open(name);
    flag_call call = flag_call_begin(name);
    const flag_view a = flag_matrix(&call, "A", A);
    flag_taus(&call, t, a);
    if (flag_ok(&call)) {
        const FLAG_Obj F = by_rows ? FLAG_Obj_transposed(A) : A;
        if (flag_prefers_cholqr(call.context, by_rows ? flag_transposed(a) : a))
            flag_cholqr(&call, F, t);
        else
            flag_blocked_qr(&call, F, t);
        if (by_rows)
            FLAG_Conjugate(t);
    }
    return flag_scope_close(&scope);
}

FLAG_Error FLAG_QR(FLAG_Obj A, FLAG_Obj t)
{
    return factor(__func__, false, A, t);
}

FLAG_Error FLAG_LQ(FLAG_Obj A, FLAG_Obj t)
{
    return factor(__func__, true, A, t);
}
