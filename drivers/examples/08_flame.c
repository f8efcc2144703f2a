/* A FLAME/C program. It builds with libflame as it stands, and runs on the GPU after

       cc 08_flame.c $(pkg-config --cflags --libs flag-flame)
*/
#include "FLAME.h"

/* Bordered Cholesky. Returns FLA_SUCCESS, or the column of the bad pivot, counted from 0. */
static FLA_Error Chol_bordered(FLA_Obj A, dim_t nb_alg)
{
    FLA_Obj ATL, ATR,    A00, A01, A02,
            ABL, ABR,    A10, A11, A12,
                         A20, A21, A22;

    FLA_Part_2x2(A, &ATL, &ATR,
                    &ABL, &ABR, 0, 0, FLA_TL);

    while (FLA_Obj_length(ATL) < FLA_Obj_length(A)) {
        const dim_t b = min(FLA_Obj_length(ABR), nb_alg);

        FLA_Repart_2x2_to_3x3(ATL, /**/ ATR,    &A00, /**/ &A01, &A02,
                                                &A10, /**/ &A11, &A12,
                              ABL, /**/ ABR,    &A20, /**/ &A21, &A22, b, b, FLA_BR);

        FLA_Trsm(FLA_RIGHT, FLA_LOWER_TRIANGULAR, FLA_TRANSPOSE, FLA_NONUNIT_DIAG,
                 FLA_ONE, A00, A10);
        FLA_Syrk(FLA_LOWER_TRIANGULAR, FLA_NO_TRANSPOSE, FLA_MINUS_ONE, A10, FLA_ONE, A11);
        const FLA_Error r_val = FLA_Chol(FLA_LOWER_TRIANGULAR, A11);
        if (r_val != FLA_SUCCESS)
            return (FLA_Error)FLA_Obj_length(A00) + r_val;

        FLA_Cont_with_3x3_to_2x2(&ATL, /**/ &ATR,    A00, A01, /**/ A02,
                                                     A10, A11, /**/ A12,
                                 &ABL, /**/ &ABR,    A20, A21, /**/ A22, FLA_TL);
    }
    return FLA_SUCCESS;
}

static void factor(double a[4])
{
    FLA_Obj A;
    FLA_Obj_create(FLA_DOUBLE, 2, 2, 0, 0, &A);
    FLA_Copy_buffer_to_object(FLA_NO_TRANSPOSE, 2, 2, a, 1, 2, 0, 0, A);

    const FLA_Error r_val = Chol_bordered(A, 1);
    FLA_Copy_object_to_buffer(FLA_NO_TRANSPOSE, 0, 0, A, 2, 2, a, 1, 2);
    if (r_val == FLA_SUCCESS)
        printf("L = [%g 0; %g %g]\n", a[0], a[1], a[3]);
    else
        printf("the factorization fails at column %d\n", r_val);
    FLA_Obj_free(&A);
}

int main(void)
{
    double indefinite[] = {1, 2,   2, 1}, definite[] = {4, 2,   2, 10};

    FLA_Init();
    factor(indefinite);
    factor(definite);
    FLA_Finalize();
    return 0;
}

/* Output:
the factorization fails at column 1
L = [2 0; 1 3]
*/
