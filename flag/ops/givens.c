#include "givens.h"

#include "core/operand.h"
#include "schedule/submit.h"

void flag_givens_rows(flag_call *call, FLAG_Obj R, FLAG_Trans trans, FLAG_Obj X, FLAG_Obj G)
{
    flag_submit(call, (flag_op){.kind = OP_GIVENS_ROWS,
                                .a = flag_resolve(call, "G", G),
                                .b = flag_op_of(trans, flag_resolve(call, "X", X)),
                                .c = flag_resolve(call, "R", R),
                                .region = REGION_UPPER});
}

void flag_givens_columns(flag_call *call, FLAG_Obj C, FLAG_Obj G)
{
    flag_submit(call, (flag_op){.kind = OP_GIVENS_COLUMNS,
                                .a = flag_resolve(call, "G", G),
                                .c = flag_resolve(call, "C", C)});
}

void flag_givens_apply(flag_call *call, unsigned how, FLAG_Obj G, FLAG_Obj A, FLAG_Obj V)
{
    flag_submit(call,
                (flag_op){.kind = OP_GIVENS_APPLY,
                          .a = flag_resolve(call, "V", V),
                          .b = flag_conj_if(how & GIVENS_CONJUGATE, flag_resolve(call, "G", G)),
                          .c = flag_resolve(call, "A", A),
                          .region = how & GIVENS_TRIANGLE ? REGION_UPPER : REGION_ALL,
                          .reversed = how & GIVENS_UPWARD});
}
