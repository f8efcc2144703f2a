/* Errors on the last rank alone, which must reach all. */
#include "worker.h"

#define ON_LAST(bad, good) (rank == last_rank ? (bad) : (good))

enum { N = 10, NB = 4 };

static FLAG_Dist *some_matrix(FLAG_Grid *grid, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n,
                              FLAG_Dim nb)
{
    return scattered(grid, random_matrix(type, m, n), nb);
}

void test_bad_grids(void)
{
    describe_case("bad grids");
    const int size = last_rank + 1;
    FLAG_Grid *grid = NULL;
    expect_error(FLAG_Grid_create(MPI_COMM_NULL, 0, 0, &grid), FLAG_ERROR_ARGUMENT, 0, "comm is");
    expect_error(FLAG_Grid_create(MPI_COMM_WORLD, ON_LAST(7, 1), size, &grid), FLAG_ERROR_ARGUMENT,
                 0, "a grid of 7 x");
    expect_error(FLAG_Grid_create(MPI_COMM_WORLD, 0, 0, ON_LAST(NULL, &grid)), FLAG_ERROR_ARGUMENT,
                 0, "grid is NULL");
    if (size > 1)
        expect_error(FLAG_Grid_create(MPI_COMM_WORLD, ON_LAST(size, 1), ON_LAST(1, size), &grid),
                     FLAG_ERROR_ARGUMENT, 0, "the ranks differ in rows");
    expect(grid == NULL);
    expect_error(FLAG_Dist_Chol(NULL, NULL), FLAG_ERROR_ARGUMENT, 0,
                 "FLAG_Dist_Chol: grid is NULL");
    expect_success(FLAG_Grid_free(NULL));
}

static void check_creation(FLAG_Grid *grid)
{
    describe_case("bad matrices");
    FLAG_Dist *A = NULL;
    expect_error(FLAG_Dist_create(grid, ON_LAST(FLAG_INT, FLAG_FLOAT), N, N, NB, &A),
                 FLAG_ERROR_ARGUMENT, 0, "type is");
    expect_error(FLAG_Dist_create(grid, FLAG_FLOAT, ON_LAST(-1, N), N, NB, &A), FLAG_ERROR_ARGUMENT,
                 0, "-1 x 10 is negative");
    expect_error(FLAG_Dist_create(grid, FLAG_FLOAT, N, N, ON_LAST(9000, NB), &A),
                 FLAG_ERROR_ARGUMENT, 0, "nb is 9000");
    expect_error(FLAG_Dist_create(grid, FLAG_FLOAT, N, N, NB, ON_LAST(NULL, &A)),
                 FLAG_ERROR_ARGUMENT, 0, "A is NULL");
    expect_error(FLAG_Dist_create(grid, FLAG_FLOAT, 1 << 24, 1 << 24, NB, &A), FLAG_ERROR_MEMORY, 0,
                 "FLAG_Dist_create");
    expect_error(FLAG_Dist_create(grid, FLAG_FLOAT, INT64_MAX, INT64_MAX, NB, &A),
                 FLAG_ERROR_MEMORY, 0, "overflows");
    expect(A == NULL);
}

static void check_operands(FLAG_Grid *grid)
{
    describe_case("bad operands");
    FLAG_Dist *A = some_matrix(grid, FLAG_DOUBLE, N, N, NB);
    FLAG_Dist *wide = some_matrix(grid, FLAG_DOUBLE, N, N + 1, NB);
    expect_error(FLAG_Dist_Chol(grid, ON_LAST(NULL, A)), FLAG_ERROR_OBJECT, 0, "A is not a live");
    expect_error(FLAG_Dist_LU(grid, ON_LAST(wide, A)), FLAG_ERROR_SHAPE, 0, "A is 10 x 11");
    expect_error(FLAG_Dist_lstsq(grid, wide, A), FLAG_ERROR_SHAPE, 0, "must not be wide");
    expect_error(FLAG_Dist_lstsq(grid, A, ON_LAST(A, wide)), FLAG_ERROR_ARGUMENT, 0, "not be A");
    expect_error(FLAG_Dist_LU_solve(grid, A, wide), FLAG_ERROR_OBJECT, 0, "does not hold");
    expect_error(FLAG_Dist_Chol_solve(grid, A, some_matrix(grid, FLAG_FLOAT, N, 1, NB)),
                 FLAG_ERROR_TYPE, 0, "the type of A");
    expect_error(FLAG_Dist_Chol_solve(grid, A, some_matrix(grid, FLAG_DOUBLE, N + 1, 1, NB)),
                 FLAG_ERROR_SHAPE, 0, "the 10 rows of A, but has 11");
    expect_error(FLAG_Dist_Chol_solve(grid, A, some_matrix(grid, FLAG_DOUBLE, N, 1, NB + 1)),
                 FLAG_ERROR_SHAPE, 0, "the block size 4 of A, but has 5");
    if (rank == last_rank)
        FLAG_Dist_free(A);
    expect_error(FLAG_Dist_LU(grid, A), FLAG_ERROR_OBJECT, 0, "A is not a live");
}

static void check_transfers(FLAG_Grid *grid)
{
    describe_case("bad transfers");
    FLAG_Dist *A = some_matrix(grid, FLAG_DOUBLE, N, N, NB);
    const FLAG_Obj dead = {0}, small = random_matrix(FLAG_DOUBLE, N, 2),
                   single = random_matrix(FLAG_FLOAT, N, N);
    expect_error(FLAG_Dist_scatter(grid, last_rank, NULL, A), FLAG_ERROR_ARGUMENT, 0, "is NULL");
    expect_error(FLAG_Dist_scatter(grid, last_rank, &dead, A), FLAG_ERROR_OBJECT, 0,
                 "whole is not");
    expect_error(FLAG_Dist_scatter(grid, last_rank, &single, A), FLAG_ERROR_TYPE, 0, "type of A");
    expect_error(FLAG_Dist_gather(grid, last_rank, A, &small), FLAG_ERROR_SHAPE, 0, "is 10 x 2");
    expect_error(FLAG_Dist_gather(grid, last_rank + 1, A, NULL), FLAG_ERROR_ARGUMENT, 0, "no rank");
}

static void check_disagreement(FLAG_Grid *grid)
{
    describe_case("ranks that disagree");
    const FLAG_Obj whole = random_matrix(FLAG_DOUBLE, N, N);
    FLAG_Dist *A = scattered(grid, whole, NB), *B = scattered(grid, whole, NB), *C = NULL;
    char culprit[32];
    snprintf(culprit, sizeof culprit, "FLAG_Dist_LU: on rank %d, A", last_rank);
    expect_error(FLAG_Dist_LU(grid, ON_LAST(NULL, A)), FLAG_ERROR_OBJECT, 0, culprit);
    expect_error(FLAG_Dist_create(grid, FLAG_DOUBLE, N, ON_LAST(N + 1, N), NB, &C),
                 FLAG_ERROR_ARGUMENT, 0, "the ranks differ in n, from 10 to 11");
    expect_error(FLAG_Dist_LU(grid, ON_LAST(B, A)), FLAG_ERROR_ARGUMENT, 0, "which matrix A is");
    expect_error(FLAG_Dist_gather(grid, rank, A, &whole), FLAG_ERROR_ARGUMENT, 0, "differ in root");
    expect_error(ON_LAST(FLAG_Grid_free(grid), FLAG_Dist_LU(grid, A)), FLAG_ERROR_ARGUMENT, 0,
                 "different calls");
}

static void check_kept_errors(FLAG_Grid *grid)
{
    describe_case("errors from before");
    FLAG_Dist *A = some_matrix(grid, FLAG_DOUBLE, N, N, NB);
    expect_success(FLAG_Grid_status(grid));
    FLAG_Status_keep(ON_LAST(FLAG_ERROR_FILE, FLAG_SUCCESS), 0, "my own words");
    expect(FLAG_Dist_LU(grid, A) == FLAG_SUCCESS);
    expect_error(FLAG_Grid_status(grid), FLAG_ERROR_FILE, 0, "my own words");

    FLAG_Status_keep(FLAG_ERROR_SINGULAR, 3, NULL);
    expect(FLAG_Dist_Chol(grid, NULL) == FLAG_ERROR_OBJECT);
    expect_error(FLAG_Status(), FLAG_ERROR_SINGULAR, 3, "the matrix is singular");

    FLAG_Context *context = FLAG_Get_context();
    FLAG_Set_context(ON_LAST(NULL, context));
    expect_error(FLAG_Dist_LU(grid, A), FLAG_ERROR_NOT_INITIALIZED, 0, "not initialized");
    FLAG_Set_context(context);
}

void test_bad_arguments(FLAG_Grid *grid)
{
    check_creation(grid);
    check_operands(grid);
    check_transfers(grid);
    check_kept_errors(grid);
    if (last_rank > 0)
        check_disagreement(grid);
}
