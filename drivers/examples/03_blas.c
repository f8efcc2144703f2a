/* The BLAS on objects. The calls take no sizes or strides, and serve all four types. */
#include <flag.h>

int main(void)
{
    const double a[] = {1, 3,   2, 4}, ones[] = {1, 1};
    FLAG_Obj A, C, x, norm;

    FLAG_Init();
    FLAG_Obj_create(FLAG_DOUBLE, 2, 2, &A);
    FLAG_Obj_create(FLAG_DOUBLE, 2, 2, &C);
    FLAG_Obj_create(FLAG_DOUBLE, 2, 1, &x);
    FLAG_Obj_create(FLAG_DOUBLE, 1, 1, &norm);
    FLAG_Obj_set_from_buffer(a, &A);
    FLAG_Obj_set_from_buffer(ones, &x);

    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_TRANSPOSE, FLAG_ONE, A, A, FLAG_ZERO, C);
    FLAG_Obj_show("A A^T = [", C, "%3g", "]");

    /* The power method. The norm is a 1 x 1 object, so the loop never waits for the device. */
    for (int step = 0; step < 20; step++) {
        FLAG_Gemv(FLAG_NO_TRANSPOSE, FLAG_ONE, C, x, FLAG_ZERO, x);
        FLAG_Nrm2(x, norm);
        FLAG_Inv_scal(norm, x);
    }
    double largest = 0;
    FLAG_Obj_get_scalar(norm, &largest, NULL);
    printf("its largest eigenvalue is %.6f\n", largest);

    const FLAG_Error error = FLAG_Status();
    FLAG_Obj_free(&norm);
    FLAG_Obj_free(&x);
    FLAG_Obj_free(&C);
    FLAG_Obj_free(&A);
    FLAG_Finalize();
    return error != FLAG_SUCCESS;
}

/* Output:
A A^T = [
  5  11
 11  25
]
its largest eigenvalue is 29.866069
*/
