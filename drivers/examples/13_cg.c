/* Conjugate gradients, first on a stored band and then on an operator that stores nothing. */
#include <flag.h>

enum { N = 99 };

/* y := the second differences of x, with the sign that makes them positive definite. */
static FLAG_Error differences(FLAG_Obj x, FLAG_Obj y, void *data)
{
    (void)data;
    FLAG_Copy(x, y);
    FLAG_Scal(FLAG_TWO, y);
    FLAG_Axpy(FLAG_MINUS_ONE, FLAG_Obj_view(x, 1, 0, N - 1, 1), FLAG_Obj_view(y, 0, 0, N - 1, 1));
    return FLAG_Axpy(FLAG_MINUS_ONE, FLAG_Obj_view(x, 0, 0, N - 1, 1),
                     FLAG_Obj_view(y, 1, 0, N - 1, 1));
}

static void show(const char *way, FLAG_Obj x, FLAG_Dim steps)
{
    double middle = 0;
    FLAG_Obj_get_scalar(FLAG_Obj_view(x, N / 2, 0, 1, 1), &middle, NULL);
    printf("%s: a sag of %.4f after %d steps\n", way, middle, (int)steps);
}

int main(void)
{
    FLAG_Obj A, b, x;
    FLAG_Dim steps = 0;
    double lower_half[N][2];
    for (int j = 0; j < N; j++) {
        lower_half[j][0] = 2;
        lower_half[j][1] = -1;
    }

    /* A string of length 1 under an even load. */
    FLAG_Init();
    FLAG_Obj_create_band(FLAG_DOUBLE, N, N, 1, 0, &A);
    FLAG_Obj_create(FLAG_DOUBLE, N, 1, &b);
    FLAG_Obj_create(FLAG_DOUBLE, N, 1, &x);
    FLAG_Copy_buffer_to_band(1, 0, lower_half, 2, A);
    FLAG_Set(FLAG_Scalar(1.0 / (N + 1) / (N + 1)), b);

    FLAG_Set(FLAG_ZERO, x);
    FLAG_CG(FLAG_LOWER_TRIANGULAR, FLAG_JACOBI, A, b, x, 1e-8, FLAG_CG_DEFAULT_LIMIT, &steps, NULL);
    show("band", x, steps);

    FLAG_Set(FLAG_ZERO, x);
    FLAG_CG_operator(differences, NULL, NULL, b, x, 1e-8, FLAG_CG_DEFAULT_LIMIT, &steps, NULL);
    show("operator", x, steps);

    const FLAG_Error error = FLAG_Status();
    FLAG_Obj_free(&A);
    FLAG_Obj_free(&b);
    FLAG_Obj_free(&x);
    FLAG_Finalize();
    return error != FLAG_SUCCESS;
}

/* Output:
band: a sag of 0.1250 after 50 steps
operator: a sag of 0.1250 after 50 steps
*/
