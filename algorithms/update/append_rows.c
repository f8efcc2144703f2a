/* The new rows are first factored on their own, as F T. So no more of them remain than R has
   columns, and each further group of them starts further down the diagonal. */
#include "append_rows.h"

#include "common/finite.h"
#include "common/readback.h"
#include "object/workspace.h"
#include "window.h"

bool flag_admits(flag_call *call, FLAG_Obj X)
{
    flag_check_elements(call, X, REGION_ALL);
    return flag_ok(call) && (FLAG_Get_async() || flag_catch_up(call));
}

/* Takes the rows W into R. Vt holds their vectors, as Qt does those of R's rows. Invariant: RTL and
   RTR are final, WL is spent, and WR is what remains for RBR. */
static void sweep(flag_window *w, FLAG_Obj Qt, FLAG_Obj R, FLAG_Obj Vt, FLAG_Obj W)
{
    FLAG_Obj RTL, RTR, RBL, RBR, R00, R01, R02, R10, R11, R12, R20, R21, R22;
    FLAG_Obj QT, QB, Q0, Q1, Q2, WL, WR, W0, W1, W2, PT, PB;

    FLAG_Part_2x2(R, &RTL, &RTR, &RBL, &RBR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(Qt, &QT, &QB, 0, FLAG_TOP);
    FLAG_Part_1x2(W, &WL, &WR, 0, FLAG_LEFT);

    while (FLAG_Obj_min_dim(RBR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(RBR, w->step);

        FLAG_Repart_2x2_to_3x3(RTL, RTR, &R00, &R01, &R02, &R10, &R11, &R12, RBL, RBR, &R20, &R21,
                               &R22, b, b, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(QT, &Q0, &Q1, QB, &Q2, b, FLAG_BOTTOM);
        FLAG_Repart_1x2_to_1x3(WL, WR, &W0, &W1, &W2, b, FLAG_RIGHT);

        flag_window_start(w, b + FLAG_Obj_length(W), b);
        FLAG_Part_2x1(w->P, &PT, &PB, b, FLAG_TOP);
        FLAG_Copyr(FLAG_UPPER_TRIANGULAR, R11, PT);
        FLAG_Copy(W1, PB);
        flag_window_reduce(w, b);
        FLAG_Copyr(FLAG_UPPER_TRIANGULAR, PT, R11);
        flag_window_turn(w, FLAG_NO_TRANSPOSE, (flag_rows){R12, W2}, (flag_rows){R12, W2});
        flag_window_turn(w, FLAG_CONJ_NO_TRANSPOSE, (flag_rows){Q1, Vt}, (flag_rows){Q1, Vt});

        FLAG_Cont_with_3x3_to_2x2(&RTL, &RTR, R00, R01, R02, R10, R11, R12, &RBL, &RBR, R20, R21,
                                  R22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&QT, Q0, Q1, &QB, Q2, FLAG_TOP);
        FLAG_Cont_with_1x3_to_1x2(&WL, &WR, W0, W1, W2, FLAG_LEFT);
    }
}

/* Takes in the rows of T in groups, as many at a time as V has columns. */
static void sweep_groups(flag_window *w, FLAG_Obj Qt, FLAG_Obj R, FLAG_Obj F, FLAG_Obj T,
                         FLAG_Obj V)
{
    const FLAG_Dim r = FLAG_Obj_length(R), n = FLAG_Obj_width(R), m = FLAG_Obj_width(Qt);
    const FLAG_Dim k = FLAG_Obj_length(F), rank = flag_min(FLAG_Obj_length(T), r);

    for (FLAG_Dim i = 0; i < rank; i += FLAG_Obj_width(V)) {
        const FLAG_Dim b = flag_min(FLAG_Obj_width(V), rank - i);
        const FLAG_Obj V1 = FLAG_Obj_view(V, 0, 0, m, b);
        if (m > 0) {
            FLAG_Set(FLAG_ZERO, V1);
            FLAG_Copy(FLAG_Obj_view(F, 0, i, k, b), FLAG_Obj_view(V1, m - k, 0, k, b));
        }
        sweep(w, FLAG_Obj_view(Qt, i, 0, r - i, m), FLAG_Obj_view(R, i, i, r - i, n - i),
              FLAG_Obj_transposed(V1), FLAG_Obj_view(T, i, i, b, n - i));
    }
}

void flag_append_rows(flag_call *call, FLAG_Obj Qt, FLAG_Obj R, FLAG_Trans trans, FLAG_Obj X)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(R);
    const FLAG_Dim n = FLAG_Obj_width(R), m = FLAG_Obj_width(Qt);
    const FLAG_Dim k = flag_transposes(trans) ? FLAG_Obj_width(X) : FLAG_Obj_length(X);
    const FLAG_Dim rank = flag_min(k, n), group = flag_min(rank, flag_window_best_rank(call));
    if (rank == 0)
        return;

    FLAG_Obj F = flag_workspace(call, type, k, n), t = flag_workspace(call, type, rank, 1);
    FLAG_Obj T = flag_workspace(call, type, rank, n), V = flag_workspace(call, type, m, group);
    flag_window w = flag_window_open(call, R, group, m);
    if (flag_ok(call)) {
        FLAG_Copyt(trans, X, F);
        FLAG_QR(F, t);
        FLAG_Copy(FLAG_Obj_view(F, 0, 0, rank, n), T);
        FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, T);
        if (m > 0)
            FLAG_QR_form_Q(F, t, FLAG_Obj_view(F, 0, 0, k, rank));
        if (FLAG_Status() == FLAG_SUCCESS)
            sweep_groups(&w, Qt, R, F, T, V);
    }
    flag_window_close(&w);
    flag_workspace_free(&V);
    flag_workspace_free(&T);
    flag_workspace_free(&t);
    flag_workspace_free(&F);
}
