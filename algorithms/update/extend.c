/* Block Gram-Schmidt, repeated. Throughout, X = QL CT + QR CB, and QR has orthonormal columns.

   What a dependent column leaves after the first round may be zero, or lie in the span of QL like
   the column itself. Noise of the size of a rounding error then gives it a new direction, and the
   later rounds make that orthogonal. So nothing is decided, and nothing read back. */
#include "extend.h"

#include <math.h>

#include "common/readback.h"
#include "object/workspace.h"
#include "ops/members.h"

/* Two for an independent column, one for the noise, and one in case that lies almost within QL. */
enum { ROUNDS = 4 };

/* Y := the Q of its QR, and S := the R of that times S. */
static void orthonormalize(FLAG_Obj Y, FLAG_Obj t, FLAG_Obj S)
{
    const FLAG_Dim k = FLAG_Obj_width(Y);
    FLAG_QR(Y, t);
    FLAG_Trmm(FLAG_LEFT, FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, FLAG_ONE,
              FLAG_Obj_view(Y, 0, 0, k, k), S);
    FLAG_QR_form_Q(Y, t, Y);
}

static void add_noise(flag_call *call, FLAG_Obj Y, FLAG_Obj noise, uint64_t seed)
{
    flag_fill_random(call, seed, noise);
    FLAG_Axpy(FLAG_Scalar(flag_epsilon(call->type) / sqrt((double)FLAG_Obj_length(Y))), noise, Y);
}

void flag_extend_basis(flag_call *call, FLAG_Obj Q, FLAG_Obj X, FLAG_Obj C)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(Q);
    const FLAG_Dim m = FLAG_Obj_length(X), k = FLAG_Obj_width(X), n = FLAG_Obj_width(Q) - k;
    FLAG_Obj QL, QR, CT, CB;
    FLAG_Obj H = flag_member_workspace(call, type, n, k);
    FLAG_Obj t = flag_member_workspace(call, type, k, 1);
    FLAG_Obj noise = flag_workspace(call, type, m, k);

    if (flag_ok(call)) {
        FLAG_Part_1x2(Q, &QL, &QR, k, FLAG_RIGHT);
        FLAG_Part_2x1(C, &CT, &CB, k, FLAG_BOTTOM);
        FLAG_Copy(X, QR);
        FLAG_Set(FLAG_ZERO, CT);
        FLAG_Set_to_identity(CB);
        orthonormalize(QR, t, CB);
    }
    for (int round = 0; round < ROUNDS && n > 0 && flag_ok(call); round++) {
        FLAG_Gemm(FLAG_CONJ_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, QL, QR, FLAG_ZERO, H);
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, QL, H, FLAG_ONE, QR);
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, H, CB, FLAG_ONE, CT);
        if (round == 0)
            add_noise(call, QR, noise, (uint64_t)n);
        orthonormalize(QR, t, CB);
    }
    flag_workspace_free(&noise);
    flag_workspace_free(&t);
    flag_workspace_free(&H);
}
