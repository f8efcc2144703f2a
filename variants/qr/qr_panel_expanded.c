#include <flag.h>

/* The triangular factor is inv(I + D S) D, where D = diag(t), and S is the part of V^H V above the
   diagonal. So a tau of zero needs no care. */
FLAG_Error FLAG_QR_panel_expanded(FLAG_Obj A, FLAG_Obj t, FLAG_Obj VU)
{
    FLAG_Obj AL, AR, V, U;
    const FLAG_Dim b = FLAG_Obj_length(t);
    bool is_done;

    FLAG_Error error = FLAG_QR_expanded_fused(A, t, VU, &is_done);
    if (error != FLAG_SUCCESS || is_done)
        return error;

    FLAG_Workspace work = FLAG_Workspace_begin();
    const FLAG_Obj S = FLAG_Workspace_like(&work, A, b, b);

    FLAG_Part_1x2(A, &AL, &AR, b, FLAG_LEFT);
    FLAG_Part_1x2(VU, &V, &U, b, FLAG_LEFT);

    FLAG_QR_panel(A, t);
    FLAG_Copy(AL, V);
    FLAG_Triangularize(FLAG_LOWER_TRIANGULAR, FLAG_UNIT_DIAG, V);
    FLAG_Gemm(FLAG_CONJ_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, V, V, FLAG_ZERO, S);
    FLAG_Apply_diag_matrix(FLAG_LEFT, FLAG_NO_CONJUGATE, t, S);
    FLAG_Copy(V, U);
    error = FLAG_Trsm(FLAG_RIGHT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_UNIT_DIAG,
                      FLAG_ONE, S, U);
    FLAG_Apply_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, t, U);
    FLAG_Workspace_end(&work);
    return error;
}
