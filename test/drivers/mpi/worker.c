#include "worker.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define LEAK_CHECKER(command) __lsan_##command()
#else
#define LEAK_CHECKER(command) (void)0
#endif

int rank, last_rank;

static int failures, grid_rows;
static char current_case[128];
static FLAG_Obj objects[64];
static size_t object_count;

void describe_case(const char *format, ...)
{
    while (object_count > 0)
        FLAG_Obj_free(&objects[--object_count]);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(current_case, sizeof current_case, format, arguments);
    va_end(arguments);
}

void expect_at(const char *file, int line, bool holds, const char *text)
{
    if (!holds && ++failures <= 40)
        fprintf(stderr, "%s:%d: rank %d in %d rows, %s: failed: %s\n", file, line, rank, grid_rows,
                current_case, text);
}

void expect_status_at(const char *file, int line, FLAG_Error returned, FLAG_Error code,
                      FLAG_Dim index, const char *words)
{
    const FLAG_Error kept = FLAG_Get_context() != NULL ? FLAG_Status() : returned;
    char text[1024];
    snprintf(text, sizeof text, "wanted %d at %d with \"%s\", got %d, kept %d at %d with \"%s\"",
             code, (int)index, words, returned, kept, (int)FLAG_Status_index(),
             FLAG_Status_message());
    expect_at(file, line,
              returned == code && kept == code && FLAG_Status_index() == index &&
                  strstr(FLAG_Status_message(), words) != NULL,
              text);
    FLAG_Status_clear();
}

static FLAG_Obj new_matrix(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    if (object_count == sizeof objects / sizeof *objects)
        abort();
    FLAG_Obj_create(type, m, n, &objects[object_count]);
    return objects[object_count++];
}

FLAG_Obj random_matrix(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    const FLAG_Obj A = new_matrix(type, m, n);
    FLAG_Random_matrix(A);
    return A;
}

FLAG_Obj copy_of(FLAG_Obj A)
{
    const FLAG_Obj B = new_matrix(FLAG_Obj_datatype(A), FLAG_Obj_length(A), FLAG_Obj_width(A));
    FLAG_Copy(A, B);
    return B;
}

FLAG_Obj gathered(FLAG_Grid *grid, const FLAG_Dist *A)
{
    const FLAG_Obj whole = random_matrix(FLAG_Obj_datatype(FLAG_Dist_local(A)), FLAG_Dist_length(A),
                                         FLAG_Dist_width(A));
    for (int root = 0; root <= last_rank; root++)
        expect_success(FLAG_Dist_gather(grid, root, A, rank == root ? &whole : NULL));
    return whole;
}

FLAG_Dist *scattered(FLAG_Grid *grid, FLAG_Obj whole, FLAG_Dim nb)
{
    FLAG_Dist *A = NULL;
    expect_success(FLAG_Dist_create(grid, FLAG_Obj_datatype(whole), FLAG_Obj_length(whole),
                                    FLAG_Obj_width(whole), nb, &A));
    expect_success(FLAG_Dist_scatter(grid, last_rank, rank == last_rank ? &whole : NULL, A));
    return A;
}

static double largest_in(FLAG_Obj A)
{
    const FLAG_Obj largest = new_matrix(FLAG_Obj_datatype_proj_to_real(A), 1, 1);
    double value = 0;
    FLAG_Max_abs_value(A, largest);
    expect_success(FLAG_Obj_get_scalar(largest, &value, NULL));
    return value;
}

double distance(FLAG_Obj A, FLAG_Obj B)
{
    const FLAG_Obj difference = copy_of(A);
    FLAG_Axpy(FLAG_MINUS_ONE, B, difference);
    const double largest = largest_in(difference);
    return largest == 0 ? 0 : largest / largest_in(B);
}

static void test_grid(int rows, int cols)
{
    FLAG_Grid *grid = NULL;
    grid_rows = rows;
    describe_case("making the grid");
    expect_success(FLAG_Grid_create(MPI_COMM_WORLD, rows, cols, &grid));
    if (grid == NULL)
        return;
    expect(FLAG_Grid_rows(grid) == rows && FLAG_Grid_cols(grid) == cols);
    test_layout(grid);
    test_solutions(grid);
    test_bad_arguments(grid);
    test_other_engines(grid);
    test_numerical_failures(grid);
    if (rank == 0)
        printf("%s on %d x %d\n", FLAG_Grid_engine(grid), rows, cols);
    describe_case("freeing the grid");
    expect_success(FLAG_Grid_free(grid));
}

/* Tests every grid that the ranks can form. */
int main(void)
{
    FLAG_Grid *early = NULL;
    expect_error(FLAG_Grid_create(MPI_COMM_WORLD, 0, 0, &early), FLAG_ERROR_ARGUMENT, 0,
                 "MPI is not running");

    /* MPI leaks as it starts and ends. What lies between is checked. */
    LEAK_CHECKER(disable);
    MPI_Init(NULL, NULL);
    LEAK_CHECKER(enable);
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    last_rank = size - 1;

    expect_success(FLAG_Init());
    test_bad_grids();
    for (int rows = 1; rows <= size; rows++)
        if (size % rows == 0)
            test_grid(rows, size / rows);
    expect(FLAG_Finalize() == FLAG_SUCCESS);

    LEAK_CHECKER(do_leak_check);
    MPI_Finalize();
    return failures > 0;
}
