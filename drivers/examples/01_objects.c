/* Objects and transfers. An object lives where the backend computes: on the GPU if there is one. */
#include <flag.h>

int main(void)
{
    double by_columns[] = {1, 4,   2, 5,   3, 6};
    FLAG_Obj A, H;

    FLAG_Init();

    /* Upload, compute, download. */
    FLAG_Obj_create(FLAG_DOUBLE, 2, 3, &A);
    FLAG_Obj_set_from_buffer(by_columns, &A);
    FLAG_Obj_show("A = [", A, "%3g", "]");
    FLAG_Scal(FLAG_Scalar(10), A);
    FLAG_get_from_Obj(&A, by_columns);
    printf("the second column is now %g, %g\n", by_columns[2], by_columns[3]);

    /* An object can also stand for memory of your own. Strides of 3 and 1 mean by rows. */
    double by_rows[2][3];
    FLAG_Obj_create_without_buffer(FLAG_DOUBLE, 2, 3, &H);
    FLAG_Obj_attach_buffer(by_rows, 3, 1, &H);
    FLAG_Copy(A, H);

    /* No call above was checked. The context has kept the first error, if there was one. */
    const FLAG_Error error = FLAG_Status();
    if (error == FLAG_SUCCESS)
        printf("the second row is %g, %g, %g\n", by_rows[1][0], by_rows[1][1], by_rows[1][2]);
    else
        fprintf(stderr, "%s\n", FLAG_Status_message());

    FLAG_Obj_free(&H);
    FLAG_Obj_free(&A);
    FLAG_Finalize();
    return error != FLAG_SUCCESS;
}

/* Output:
A = [
  1   2   3
  4   5   6
]
the second column is now 20, 50
the second row is 40, 50, 60
*/
