/* Three systems in one batch, factored by the same loop as a single matrix. The second is not
   positive definite, which does the others no harm. */
#include <flag.h>

int main(void)
{
    enum { N = 2, COUNT = 3 };
    const double members[] = {4, 2, 2, 5,    1, 1, 1, 1,    2, 0, 0, 3}, b[] = {8, 12};
    FLAG_Obj A, B, X;
    FLAG_Error codes[COUNT];
    FLAG_Dim columns[COUNT];

    FLAG_Init();
    FLAG_Obj_create_batch(FLAG_DOUBLE, N, N, COUNT, &A);
    FLAG_Obj_create_batch(FLAG_DOUBLE, N, 1, COUNT, &X);
    FLAG_Obj_create(FLAG_DOUBLE, N, 1, &B); /* one right-hand side for all */
    FLAG_Obj_set_from_buffer(members, &A);
    FLAG_Obj_set_from_buffer(b, &B);

    if (FLAG_Chol_blk_var3(A, 1) == FLAG_ERROR_NOT_POSITIVE_DEFINITE)
        FLAG_Status_clear(); /* the members keep their own */
    FLAG_Chol_solve(FLAG_LOWER_TRIANGULAR, A, B, X);

    const bool has_statuses = FLAG_Batch_status(A, codes, columns) == FLAG_SUCCESS;
    for (int k = 0; k < COUNT && has_statuses; k++) {
        if (codes[k] == FLAG_SUCCESS)
            FLAG_Obj_show("x^T = [", FLAG_Obj_transposed(FLAG_Obj_member(X, k)), "%g", "]");
        else
            printf("%s at column %d\n", FLAG_Error_string(codes[k]), (int)columns[k]);
    }

    const FLAG_Error error = FLAG_Status();
    FLAG_Obj_free(&X);
    FLAG_Obj_free(&B);
    FLAG_Obj_free(&A);
    FLAG_Finalize();
    return error != FLAG_SUCCESS;
}

/* Output:
x^T = [
1 2
]
the matrix is not positive definite at column 2
x^T = [
4 4
]
*/
