/* Solving a positive definite system, and what to do when that fails. */
#include <flag.h>

/* Overwrites A with its factor and B with the solution. */
static FLAG_Error solve(FLAG_Obj A, FLAG_Obj B)
{
    const FLAG_Error error = FLAG_Chol(FLAG_LOWER_TRIANGULAR, A);
    return error == FLAG_SUCCESS ? FLAG_Chol_solve(FLAG_LOWER_TRIANGULAR, A, B, B) : error;
}

static void solve_and_report(const double a[], FLAG_Dim n, const double b[], FLAG_Dim m)
{
    FLAG_Obj A, B;
    FLAG_Obj_create(FLAG_DOUBLE, n, n, &A);
    FLAG_Obj_create(FLAG_DOUBLE, m, 1, &B);
    FLAG_Obj_set_from_buffer(a, &A);
    FLAG_Obj_set_from_buffer(b, &B);

    const FLAG_Error error = solve(A, B);
    if (error == FLAG_SUCCESS)
        FLAG_Obj_show("x^T = [", FLAG_Obj_transposed(B), "%g", "]");
    else if (error == FLAG_ERROR_NOT_POSITIVE_DEFINITE)
        printf("pivot %d is not positive\n", (int)FLAG_Status_index());
    else
        printf("%s\n", FLAG_Status_message());

    FLAG_Status_clear(); /* the error has been dealt with */
    FLAG_Obj_free(&B);
    FLAG_Obj_free(&A);
}

int main(void)
{
    const double definite[] = {4, 2,   2, 5}, indefinite[] = {1, 2,   2, 1}, b[] = {8, 12, 16};

    if (FLAG_Init() != FLAG_SUCCESS) {
        fprintf(stderr, "%s\n", FLAG_Status_message());
        return 1;
    }
    solve_and_report(indefinite, 2, b, 2);
    solve_and_report(definite, 2, b, 3);
    solve_and_report(definite, 2, b, 2);
    return FLAG_Finalize() != FLAG_SUCCESS;
}

/* Output:
pivot 2 is not positive
FLAG_Chol_solve: B must have the rows of A, but A is 2 x 2, B is 3 x 1, X is 3 x 1
x^T = [
1 2
]
*/
