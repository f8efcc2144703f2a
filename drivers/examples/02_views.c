/* Views and partitions. They share their elements with the object and are never freed. */
#include <flag.h>

int main(void)
{
    FLAG_Obj A, AT, AB,    A0, A1, A2;

    FLAG_Init();
    FLAG_Obj_create(FLAG_FLOAT, 5, 4, &A);

    /* The FLAME loop: AT is done, AB is to do, and A1 moves from the one to the other. */
    FLAG_Part_2x1(A, &AT,
                     &AB, 0, FLAG_TOP);

    for (int step = 1; FLAG_Obj_length(AB) > 0; step++) {
        const FLAG_Dim b = FLAG_Block_size(AB, 2); /* 2, 2, and the 1 that is left */

        FLAG_Repart_2x1_to_3x1(AT,    &A0,
                                      &A1,
                               AB,    &A2, b, FLAG_BOTTOM);

        FLAG_Set(FLAG_Scalar(step), A1);

        FLAG_Cont_with_3x1_to_2x1(&AT,    A0,
                                          A1,
                                  &AB,    A2, FLAG_TOP);
    }

    /* A block by its place and size, and the transpose. Neither copies anything. */
    FLAG_Set(FLAG_ZERO, FLAG_Obj_view(A, 1, 2, 3, 2));
    FLAG_Obj_show("A^T = [", FLAG_Obj_transposed(A), "%g", "]");

    const FLAG_Error error = FLAG_Status();
    FLAG_Obj_free(&A);
    FLAG_Finalize();
    return error != FLAG_SUCCESS;
}

/* Output:
A^T = [
1 1 2 2 3
1 1 2 2 3
1 0 0 0 3
1 0 0 0 3
]
*/
