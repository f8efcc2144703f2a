/* QR step by step. A watcher sees each pivot and what is left to reduce, and stops the steps once
   that is negligible. The third column here is the sum of the first two. */
#include <flag.h>
#include <inttypes.h>

enum { ROWS = 4, COLUMNS = 3 };

static bool look(FLAG_Obj A, FLAG_Obj t, FLAG_Dim steps, void *data)
{
    const FLAG_Obj norm = *(const FLAG_Obj *)data;
    const FLAG_Dim j = steps - 1;
    double pivot = 0, tau = 0, left = 0;

    FLAG_Norm_frob(FLAG_Obj_view(A, steps, steps, ROWS - steps, COLUMNS - steps), norm);
    FLAG_Obj_get_scalar(norm, &left, NULL);
    FLAG_Obj_get_scalar(FLAG_Obj_view(A, j, j, 1, 1), &pivot, NULL);
    FLAG_Obj_get_scalar(FLAG_Obj_view(t, j, 0, 1, 1), &tau, NULL);
    printf("step %" PRId64 ": pivot %.3f, tau %.3f, %.3f left\n", steps, pivot, tau, left);
    return left > 1e-12;
}

int main(void)
{
    const double columns[] = {1, 1, 1, 1,    1, 2, 3, 5,    2, 3, 4, 6};
    FLAG_Obj A, t, norm;
    FLAG_Dim steps = 0;

    FLAG_Init();
    FLAG_Obj_create(FLAG_DOUBLE, ROWS, COLUMNS, &A);
    FLAG_Obj_create(FLAG_DOUBLE, COLUMNS, 1, &t);
    FLAG_Obj_create(FLAG_DOUBLE, 1, 1, &norm);
    FLAG_Obj_set_from_buffer(columns, &A);

    FLAG_QR_watch(A, t, look, &norm, &steps);
    printf("stopped after %" PRId64 " of %d steps\n", steps, COLUMNS);

    const FLAG_Error error = FLAG_Status();
    FLAG_Obj_free(&norm);
    FLAG_Obj_free(&t);
    FLAG_Obj_free(&A);
    FLAG_Finalize();
    return error != FLAG_SUCCESS;
}

/* Output:
step 1: pivot -2.000, tau 1.500, 4.183 left
step 2: pivot 2.958, tau 1.056, 0.000 left
stopped after 2 of 3 steps
*/
