/* Factors that follow their data. R is the triangle of [1 x y], so it holds the fit of a line to
   the rows so far. Rows arrive, a wrong one is taken back, and then the slope leaves the model. */
#include <flag.h>

/* R has n columns of the model, and then y. Below Q^T y lies the norm of the residual. */
static void show_fit(const char *title, FLAG_Obj R, FLAG_Dim n, FLAG_Obj work)
{
    const FLAG_Obj beta = FLAG_Obj_view(work, 0, 0, 1, n);
    double residual = 0;

    FLAG_Copy(FLAG_Obj_view(R, 0, n, n, 1), beta);
    FLAG_Trsv(FLAG_UPPER_TRIANGULAR, FLAG_NO_TRANSPOSE, FLAG_NONUNIT_DIAG,
              FLAG_Obj_view(R, 0, 0, n, n), beta);
    FLAG_Obj_get_scalar(FLAG_Obj_view(R, n, n, 1, 1), &residual, NULL);
    printf("%s:", title);
    for (FLAG_Dim j = 0; j < n; j++) {
        double coefficient = 0;
        FLAG_Obj_get_scalar(FLAG_Obj_view(beta, 0, j, 1, 1), &coefficient, NULL);
        printf(" %.2f", coefficient);
    }
    printf(", RSS %.2f\n", residual * residual);
}

int main(void)
{
    const double rows[] = {1, 0, 1,    1, 1, 4,    1, 2, 4,    1, 3, 7,    1, 4, 40};
    FLAG_Obj data, R, work;

    FLAG_Init();
    FLAG_Obj_create(FLAG_DOUBLE, 3, 5, &data); /* a column for each row */
    FLAG_Obj_create(FLAG_DOUBLE, 3, 3, &R);
    FLAG_Obj_create(FLAG_DOUBLE, 1, 2, &work);
    FLAG_Obj_set_from_buffer(rows, &data);
    const FLAG_Obj good = FLAG_Obj_view(data, 0, 0, 3, 4), wrong = FLAG_Obj_view(data, 0, 4, 3, 1);

    FLAG_Set(FLAG_ZERO, R);
    FLAG_QR_append_rows(NULL, R, FLAG_Obj_transposed(good));
    FLAG_QR_append_rows(NULL, R, FLAG_Obj_transposed(wrong));
    show_fit("five rows", R, 2, work);

    /* R is also the Cholesky factor of the rows' Gram matrix. */
    FLAG_Chol_downdate(FLAG_UPPER_TRIANGULAR, R, wrong);
    show_fit("without the last", R, 2, work);

    if (FLAG_Chol_downdate(FLAG_UPPER_TRIANGULAR, R, wrong) == FLAG_ERROR_NOT_POSITIVE_DEFINITE) {
        printf("%s\n", FLAG_Status_message());
        FLAG_Status_clear(); /* R is as it was */
    }

    FLAG_QR_delete_columns(NULL, R, 1, 1);
    show_fit("without the slope", R, 1, work);

    const FLAG_Error error = FLAG_Status();
    FLAG_Obj_free(&work);
    FLAG_Obj_free(&R);
    FLAG_Obj_free(&data);
    FLAG_Finalize();
    return error != FLAG_SUCCESS;
}

/* Output:
five rows: -5.00 8.10, RSS 398.70
without the last: 1.30 1.80, RSS 1.80
FLAG_Chol_downdate: the downdated matrix is not positive definite at column 2
without the slope: 4.00, RSS 18.00
*/
