/* Principal component analysis. With the observations as the rows of X and each column centered,
   X = U S V^T has the principal axes in V, the scores in U S, and the variances in S^2 / (m - 1).
   The SVD of X keeps the small ones, which the eigenvalues of X^T X would lose. */
#include <flag.h>

int main(void)
{
    enum { M = 6, N = 3, COMPONENTS = 2 };
    const double observations[] = {158, 164, 171, 175, 183, 187,  /* height */
                                    52,  63,  61,  78,  74,  92,  /* weight */
                                    36,  38,  40,  41,  44,  44}; /* shoe size */
    FLAG_Obj X, ones, means, s, U, V, total;

    FLAG_Init();
    FLAG_Obj_create(FLAG_DOUBLE, M, N, &X);
    FLAG_Obj_create(FLAG_DOUBLE, M, 1, &ones);
    FLAG_Obj_create(FLAG_DOUBLE, N, 1, &means);
    FLAG_Obj_create(FLAG_DOUBLE, COMPONENTS, 1, &s);
    FLAG_Obj_create(FLAG_DOUBLE, M, COMPONENTS, &U);
    FLAG_Obj_create(FLAG_DOUBLE, N, COMPONENTS, &V);
    FLAG_Obj_create(FLAG_DOUBLE, 1, 1, &total);
    FLAG_Obj_set_from_buffer(observations, &X);

    FLAG_Set(FLAG_ONE, ones);
    FLAG_Gemv(FLAG_TRANSPOSE, FLAG_Scalar(1.0 / M), X, ones, FLAG_ZERO, means);
    FLAG_Ger(FLAG_MINUS_ONE, ones, means, X);
    FLAG_Norm_frob(X, total);
    FLAG_Svd_largest(X, s, &U, &V);

    /* An axis may point either way. Let each point toward greater height. */
    for (FLAG_Dim j = 0; j < COMPONENTS; j++) {
        double height = 0;
        FLAG_Obj_get_scalar(FLAG_Obj_view(V, 0, j, 1, 1), &height, NULL);
        if (height < 0) {
            FLAG_Scal(FLAG_MINUS_ONE, FLAG_Obj_view(U, 0, j, M, 1));
            FLAG_Scal(FLAG_MINUS_ONE, FLAG_Obj_view(V, 0, j, N, 1));
        }
    }
    FLAG_Apply_diag_matrix(FLAG_RIGHT, FLAG_NO_CONJUGATE, s, U);
    FLAG_Obj_show("axes = [", V, "%7.3f", "]");
    FLAG_Obj_show("scores = [", U, "%7.2f", "]");

    /* The squares of all singular values add up to that of the Frobenius norm. */
    FLAG_Inv_scal(total, s);
    FLAG_Scal_elemwise(FLAG_NO_TRANSPOSE, s, s);
    FLAG_Obj_show("share of the variance = [", s, "%7.3f", "]");

    const FLAG_Error error = FLAG_Status();
    FLAG_Obj_free(&total);
    FLAG_Obj_free(&V);
    FLAG_Obj_free(&U);
    FLAG_Obj_free(&s);
    FLAG_Obj_free(&means);
    FLAG_Obj_free(&ones);
    FLAG_Obj_free(&X);
    FLAG_Finalize();
    return error != FLAG_SUCCESS;
}

/* Output:
axes = [
  0.596   0.735
  0.786  -0.617
  0.168   0.281
]
scores = [
 -23.83   -1.18
 -11.28   -3.00
  -8.34    3.95
   7.56   -3.33
   9.69    5.86
  26.21   -2.31
]
share of the variance = [
  0.954
  0.046
]
*/
