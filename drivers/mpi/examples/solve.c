/* A system that no rank ever holds whole. Run it with: mpirun -n 4 build/examples/mpi_solve */
#include <flag_mpi.h>

enum { N = 500, NB = 32 };

/* a(i, j) = min(i, j) + 1, whose Cholesky factor is a triangle of ones. */
static void fill(const FLAG_Dist *A)
{
    const FLAG_Obj local = FLAG_Dist_local(A);
    const FLAG_Dim m = FLAG_Obj_length(local);
    double column[N];
    for (FLAG_Dim c = 0; c < FLAG_Obj_width(local); c++) {
        const FLAG_Dim j = FLAG_Dist_global_col(A, c);
        for (FLAG_Dim r = 0; r < m; r++) {
            const FLAG_Dim i = FLAG_Dist_global_row(A, r);
            column[r] = (double)(i < j ? i : j) + 1;
        }
        const FLAG_Obj target = FLAG_Obj_view(local, 0, c, m, 1);
        FLAG_Obj_set_from_buffer(column, &target);
    }
}

/* A collective call has the same outcome on all ranks, so all take the same branches. */
static void solve(FLAG_Grid *grid, int rank)
{
    FLAG_Dist *A, *b;
    if (FLAG_Dist_create(grid, FLAG_DOUBLE, N, N, NB, &A) != FLAG_SUCCESS ||
        FLAG_Dist_create(grid, FLAG_DOUBLE, N, 1, NB, &b) != FLAG_SUCCESS)
        return;
    fill(A);
    FLAG_Set(FLAG_TWO, FLAG_Dist_local(b));

    FLAG_Obj x;
    FLAG_Obj_create(FLAG_DOUBLE, N, 1, &x);
    if (FLAG_Grid_status(grid) == FLAG_SUCCESS && FLAG_Dist_Chol(grid, A) == FLAG_SUCCESS &&
        FLAG_Dist_Chol_solve(grid, A, b) == FLAG_SUCCESS &&
        FLAG_Dist_gather(grid, 0, b, &x) == FLAG_SUCCESS && rank == 0)
        FLAG_Obj_show("x starts with", FLAG_Obj_view(x, 0, 0, 1, 1), "%g", "");
    FLAG_Obj_free(&x);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    FLAG_Init(); /* takes the first GPU that CUDA_VISIBLE_DEVICES gives this rank */

    FLAG_Grid *grid;
    if (FLAG_Grid_create(MPI_COMM_WORLD, 0, 0, &grid) == FLAG_SUCCESS)
        solve(grid, rank);
    const FLAG_Error error = FLAG_Status();
    if (error != FLAG_SUCCESS && rank == 0)
        fprintf(stderr, "%s\n", FLAG_Status_message());

    FLAG_Grid_free(grid); /* and its matrices */
    FLAG_Finalize();
    MPI_Finalize();
    return error != FLAG_SUCCESS;
}
