/* The benchmark's measure of what objects and partitioning cost: a blocked triangular solve in
   which every operation is one cuBLAS call. Its peer makes the same calls with raw pointers. One
   random matrix serves both as L, with its lower triangle, and as the right-hand sides. */
#include "catalog.h"
#include "measure/matrix.h"
#include "measure/residual.h"

/* B := inv(L) B. Invariant: BT is solved, and BB has been updated with it. */
static FLAG_Error solve_lower(FLAG_Obj L, FLAG_Obj B, FLAG_Dim nb)
{
    /* clang-format off */
    FLAG_Obj LTL, LTR,    L00, L01, L02,    BT,    B0,
             LBL, LBR,    L10, L11, L12,    BB,    B1,
                          L20, L21, L22,           B2;

    FLAG_Part_2x2(L, &LTL, &LTR,
                     &LBL, &LBR, 0, 0, FLAG_TL);
    FLAG_Part_2x1(B, &BT,
                     &BB, 0, FLAG_TOP);

    while (FLAG_Obj_length(LBR) > 0) {
        const FLAG_Dim b = FLAG_Block_size(LBR, nb);

        FLAG_Repart_2x2_to_3x3(LTL, LTR,    &L00, &L01, &L02,
                                            &L10, &L11, &L12,
                               LBL, LBR,    &L20, &L21, &L22, b, b, FLAG_BR);
        FLAG_Repart_2x1_to_3x1(BT,    &B0,
                                      &B1,
                               BB,    &B2, b, FLAG_BOTTOM);

        FLAG_Trsm(FLAG_LEFT, FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG,
                  FLAG_ONE, L11, B1);
        FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_MINUS_ONE, L21, B1, FLAG_ONE, B2);

        FLAG_Cont_with_3x3_to_2x2(&LTL, &LTR,    L00, L01, L02,
                                                 L10, L11, L12,
                                  &LBL, &LBR,    L20, L21, L22, FLAG_TL);
        FLAG_Cont_with_3x1_to_2x1(&BT,    B0,
                                          B1,
                                  &BB,    B2, FLAG_TOP);
    }
    /* clang-format on */
    return FLAG_Status();
}

static double flops(const FLAG_Obj *in)
{
    const double m = rows_of(in), n = columns_of(in);
    return m * m * n;
}

static void randomize(const FLAG_Obj *in)
{
    matrix_randomize_definite(in[0]);
    require(FLAG_Copy(in[0], in[1]));
}

static FLAG_Error solve_by_cublas(FLAG_Obj L, FLAG_Obj B, FLAG_Dim nb)
{
    const FLAG_Kernels kernels = FLAG_Get_kernels();
    FLAG_Set_kernels(FLAG_KERNELS_CUBLAS);
    const FLAG_Error error = solve_lower(L, B, nb);
    FLAG_Set_kernels(kernels);
    return error;
}

static double residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    return residual_of_triangular_solution(in[0], out[1], in[1]);
}

const Operation trsm_loop_operation = {
    .name = "trsm-loop",
    .operands = {{"L", "n", "n", FLAG_IN, .structure = FLAG_LOWER},
                 {"B", "n", "n", .access = FLAG_IN_OUT}},
    .flops = flops,
    .randomize = randomize,
    .residual = residual,
    .variants = {FLAG_VARIANT(solve_by_cublas)},
    .builtin = &(const Builtin){.bare = true},
};
