/* The solvers against those of one process, and their numerical failures. */
#include <math.h>

#include "worker.h"

typedef struct shape {
    FLAG_Datatype type;
    FLAG_Dim n, sides, nb;
} shape;

static void describe(const char *solver, shape s)
{
    describe_case("%s of type %d, n = %d, %d sides, nb = %d", solver, s.type, (int)s.n,
                  (int)s.sides, (int)s.nb);
}

static bool is_close(FLAG_Obj A, FLAG_Obj B)
{
    return distance(A, B) < (FLAG_Obj_datatype_proj_to_real(A) == FLAG_FLOAT ? 1e-3 : 1e-11);
}

/* The upper triangle holds other numbers. */
static FLAG_Obj definite_matrix(FLAG_Datatype type, FLAG_Dim n)
{
    const FLAG_Obj A = random_matrix(type, n, n);
    FLAG_Random_spd_matrix(FLAG_LOWER_TRIANGULAR, A);
    return A;
}

static void check_chol(FLAG_Grid *grid, shape s)
{
    describe("chol", s);
    const FLAG_Obj a = definite_matrix(s.type, s.n), b = random_matrix(s.type, s.n, s.sides);
    FLAG_Dist *A = scattered(grid, a, s.nb), *B = scattered(grid, b, s.nb);
    expect_success(FLAG_Dist_Chol(grid, A));
    expect_success(FLAG_Dist_Chol_solve(grid, A, B));

    FLAG_Chol(FLAG_LOWER_TRIANGULAR, a);
    FLAG_Chol_solve(FLAG_LOWER_TRIANGULAR, a, b, b);
    const FLAG_Obj L = gathered(grid, A);
    FLAG_Triangularize(FLAG_LOWER_TRIANGULAR, FLAG_NONUNIT_DIAG, L);
    FLAG_Triangularize(FLAG_LOWER_TRIANGULAR, FLAG_NONUNIT_DIAG, a);
    expect(is_close(L, a));
    expect(is_close(gathered(grid, B), b));
}

/* Well conditioned, with its large elements on the antidiagonal, so that rows must move. */
static FLAG_Obj reversed_matrix(FLAG_Datatype type, FLAG_Dim n)
{
    const FLAG_Obj A = random_matrix(type, n, n);
    for (FLAG_Dim j = 0; j < n; j++)
        FLAG_Set(FLAG_Scalar(3 * sqrt((double)n)), FLAG_Obj_view(A, n - 1 - j, j, 1, 1));
    if (n > 1)
        FLAG_Set(FLAG_ZERO, FLAG_Obj_view(A, 0, 0, 1, 1));
    return A;
}

static void check_lu(FLAG_Grid *grid, shape s)
{
    describe("lu", s);
    const FLAG_Obj a = reversed_matrix(s.type, s.n), x = random_matrix(s.type, s.n, s.sides);
    const FLAG_Obj b = copy_of(x);
    FLAG_Gemm(FLAG_NO_TRANSPOSE, FLAG_NO_TRANSPOSE, FLAG_ONE, a, x, FLAG_ZERO, b);
    FLAG_Dist *A = scattered(grid, a, s.nb), *B = scattered(grid, b, s.nb);
    expect_success(FLAG_Dist_LU(grid, A));
    expect_success(FLAG_Dist_LU_solve(grid, A, B));
    expect(is_close(gathered(grid, B), x));
}

static void check_lstsq(FLAG_Grid *grid, shape s)
{
    describe("lstsq", s);
    const FLAG_Dim m = 2 * s.n + 3;
    const FLAG_Obj a = random_matrix(s.type, m, s.n), b = random_matrix(s.type, m, s.sides);
    const FLAG_Obj x = random_matrix(s.type, s.n, s.sides);
    FLAG_Dist *A = scattered(grid, a, s.nb), *B = scattered(grid, b, s.nb);
    expect_success(FLAG_Dist_lstsq(grid, A, B));
    FLAG_Lstsq(a, b, x, FLAG_RANK_TOLERANCE, NULL, NULL);
    expect(is_close(FLAG_Obj_view(gathered(grid, B), 0, 0, s.n, s.sides), x));
}

void test_solutions(FLAG_Grid *grid)
{
    static const shape shapes[] = {
        {FLAG_DOUBLE, 64, 1, 16},  {FLAG_FLOAT, 37, 3, 8},          {FLAG_DOUBLE, 45, 19, 8},
        {FLAG_COMPLEX, 33, 2, 16}, {FLAG_DOUBLE_COMPLEX, 26, 9, 4}, {FLAG_DOUBLE, 5, 2, 0},
        {FLAG_FLOAT, 1, 1, 4},     {FLAG_DOUBLE, 0, 2, 4},          {FLAG_DOUBLE, 6, 0, 4}};
    for (size_t k = 0; k < sizeof shapes / sizeof *shapes; k++) {
        check_chol(grid, shapes[k]);
        check_lu(grid, shapes[k]);
        check_lstsq(grid, shapes[k]);
    }
}

enum { N = 30, NB = 8, BAD = 27 };

static void check_indefinite(FLAG_Grid *grid, FLAG_Datatype type, double value)
{
    describe_case("chol of type %d with %g on the diagonal", type, value);
    const FLAG_Obj a = definite_matrix(type, N);
    FLAG_Set(FLAG_Scalar(value), FLAG_Obj_view(a, BAD, BAD, 1, 1));
    FLAG_Dist *A = scattered(grid, a, NB), *B = scattered(grid, random_matrix(type, N, 1), NB);
    expect_error(FLAG_Dist_Chol_solve(grid, A, B), FLAG_ERROR_NOT_POSITIVE_DEFINITE, BAD + 1, "");
    expect_error(FLAG_Dist_Chol(grid, A), FLAG_ERROR_NOT_POSITIVE_DEFINITE, BAD + 1,
                 "FLAG_Dist_Chol: the matrix is not positive definite at column 28");
}

static void check_singular(FLAG_Grid *grid, FLAG_Datatype type)
{
    describe_case("columns of zeros in type %d", type);
    const FLAG_Obj a = random_matrix(type, N, N);
    FLAG_Set(FLAG_ZERO, FLAG_Obj_view(a, 0, 9, N, 1));
    FLAG_Set(FLAG_ZERO, FLAG_Obj_view(a, 0, 17, N, 1));
    FLAG_Dist *A = scattered(grid, a, NB), *B = scattered(grid, random_matrix(type, N, 1), NB);
    expect_error(FLAG_Dist_LU(grid, A), FLAG_ERROR_SINGULAR, 10, "singular at column 10");
    expect_error(FLAG_Dist_LU_solve(grid, A, B), FLAG_ERROR_OBJECT, 0, "does not hold the factors");
    expect_error(FLAG_Dist_lstsq(grid, scattered(grid, a, NB), B), FLAG_ERROR_SINGULAR, 10, "");

    FLAG_Set(FLAG_Scalar(NAN), FLAG_Obj_view(a, BAD, 9, 1, 1));
    A = scattered(grid, a, NB);
    expect_error(FLAG_Dist_LU(grid, A), FLAG_ERROR_ARGUMENT, 0, "NaN");
    expect_error(FLAG_Dist_lstsq(grid, A, B), FLAG_ERROR_ARGUMENT, 0, "NaN");
}

static void check_nan_in_b(FLAG_Grid *grid)
{
    describe_case("a NaN in B");
    const FLAG_Obj a = definite_matrix(FLAG_DOUBLE, N), b = random_matrix(FLAG_DOUBLE, N, 2);
    FLAG_Set(FLAG_Scalar(NAN), FLAG_Obj_view(b, BAD, 1, 1, 1));
    FLAG_Dist *L = scattered(grid, a, NB), *F = scattered(grid, a, NB);
    expect_success(FLAG_Dist_Chol(grid, L));
    expect_success(FLAG_Dist_LU(grid, F));
    expect_error(FLAG_Dist_Chol_solve(grid, L, scattered(grid, b, NB)), FLAG_ERROR_SINGULAR, 0,
                 "not finite");
    expect_error(FLAG_Dist_LU_solve(grid, F, scattered(grid, b, NB)), FLAG_ERROR_SINGULAR, 0,
                 "not finite");
    expect_error(FLAG_Dist_lstsq(grid, scattered(grid, a, NB), scattered(grid, b, NB)),
                 FLAG_ERROR_SINGULAR, 0, "not finite");
}

void test_numerical_failures(FLAG_Grid *grid)
{
    check_nan_in_b(grid);
    check_indefinite(grid, FLAG_DOUBLE, -1);
    check_indefinite(grid, FLAG_COMPLEX, NAN);
    check_singular(grid, FLAG_FLOAT);
    check_singular(grid, FLAG_DOUBLE_COMPLEX);
    check_lu(grid, (shape){FLAG_DOUBLE, N, 1, NB}); /* the grid still works */
}
