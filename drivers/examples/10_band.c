/* A tridiagonal system that needs pivoting, in band storage. */
#include <flag.h>

int main(void)
{
    enum { N = 4, KL = 1, KU = 1 };

    /* Each column from the top of the band down, as in LAPACK. The first and last go unused. */
    const double columns[] = {0, 0, 1,   1, 0, 1,   1, 0, 1,   1, 0, 0}, b[] = {2, 4, 6, 3};
    FLAG_Obj A, p, x;

    if (FLAG_Init() != FLAG_SUCCESS) {
        fprintf(stderr, "%s\n", FLAG_Status_message());
        return 1;
    }
    FLAG_Obj_create_band(FLAG_DOUBLE, N, N, KL, KU, &A);
    FLAG_Obj_create(FLAG_INT, N, 1, &p);
    FLAG_Obj_create(FLAG_DOUBLE, N, 1, &x);
    FLAG_Copy_buffer_to_band(KL, KU, columns, KL + KU + 1, A);
    FLAG_Obj_set_from_buffer(b, &x);
    FLAG_Obj_show("A = [", A, "%g", "]");

    FLAG_Band_LU(A, p);
    FLAG_Band_LU_solve(FLAG_NO_TRANSPOSE, A, p, x, x);
    FLAG_Obj_show("U, with its fill = [", FLAG_Obj_as_band(A, 0, KL + KU), "%g", "]");
    FLAG_Obj_show("x^T = [", FLAG_Obj_transposed(x), "%g", "]");

    FLAG_Obj_free(&x);
    FLAG_Obj_free(&p);
    FLAG_Obj_free(&A);
    return FLAG_Finalize() != FLAG_SUCCESS;
}

/* Output:
A = [
0 1 0 0
1 0 1 0
0 1 0 1
0 0 1 0
]
U, with its fill = [
1 0 1 0
0 1 0 0
0 0 1 0
0 0 0 1
]
x^T = [
1 2 3 4
]
*/
