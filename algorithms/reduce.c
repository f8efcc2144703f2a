#include "reduce.h"

#include "readback.h"

void flag_reduce_system(flag_call *call, FLAG_Obj A, FLAG_Obj B, FLAG_Obj R, FLAG_Obj C)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A), k = FLAG_Obj_width(B);
    FLAG_Obj F = flag_workspace(call, type, m, n), Y = flag_workspace(call, type, m, k);
    FLAG_Obj t = flag_workspace(call, type, n, 1);
    if (flag_ok(call)) {
        FLAG_Copy(A, F);
        FLAG_Copy(B, Y);
        FLAG_QR(F, t);
        FLAG_QR_apply_Q(FLAG_LEFT, FLAG_CONJ_TRANSPOSE, F, t, Y);
        FLAG_Copy(FLAG_Obj_view(F, 0, 0, n, n), R);
        FLAG_Triangularize(FLAG_UPPER_TRIANGULAR, FLAG_NONUNIT_DIAG, R);
        FLAG_Copy(FLAG_Obj_view(Y, 0, 0, n, k), C);
        call->error = FLAG_Status();
    }
    flag_workspace_free(&t);
    flag_workspace_free(&Y);
    flag_workspace_free(&F);
}
