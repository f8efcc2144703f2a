/* The log-likelihood of a measurement for each of many Kalman filters, which is
   -(log det S + r^T inv(S) r) / 2 but for a constant. Nothing waits or leaves the device before the
   results are shown. */
#include <flag.h>

int main(void)
{
    enum { N = 2, COUNT = 3 };
    const double covariances[] = {4, 2, 2, 5,    1, 0, 0, 1,    9, 0, 0, 1};
    const double innovations[] = {2, 2,          1, 1,          3, 0};
    FLAG_Obj S, r, logdet, likelihood;

    FLAG_Init();
    FLAG_Obj_create_batch(FLAG_DOUBLE, N, N, COUNT, &S);
    FLAG_Obj_create_batch(FLAG_DOUBLE, N, 1, COUNT, &r);
    FLAG_Obj_create_batch(FLAG_DOUBLE, 1, 1, COUNT, &logdet);
    FLAG_Obj_create_batch(FLAG_DOUBLE, 1, 1, COUNT, &likelihood);
    FLAG_Obj_set_from_buffer(covariances, &S);
    FLAG_Obj_set_from_buffer(innovations, &r);

    FLAG_Set_async(true);
    FLAG_Chol(FLAG_LOWER_TRIANGULAR, S);
    FLAG_Batch_Chol_logdet(S, logdet);
    FLAG_Trsv(FLAG_LOWER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG, S, r);
    FLAG_Dot(r, r, likelihood);
    FLAG_Axpy(FLAG_ONE, logdet, likelihood);
    FLAG_Scal(FLAG_Scalar(-0.5), likelihood);

    FLAG_Obj_show("likelihood = [", likelihood, "%.4f", "]");

    const FLAG_Error error = FLAG_Sync();
    FLAG_Obj_free(&likelihood);
    FLAG_Obj_free(&logdet);
    FLAG_Obj_free(&r);
    FLAG_Obj_free(&S);
    FLAG_Finalize();
    return error != FLAG_SUCCESS;
}

/* Output:
likelihood = [
member 0:
-2.0113
member 1:
-1.0000
member 2:
-1.5986
]
*/
