/* flag-mpi: times and checks one solve on all ranks. Rank 0 prints. */
#include <inttypes.h>
#include <math.h>

#include "problem.h"

static const double RESIDUAL_LIMIT = 30; /* LAPACK's */

static int rank_in(MPI_Comm comm)
{
    int rank = 0;
    MPI_Comm_rank(comm, &rank);
    return rank;
}

/* The k-th rank of a node takes its k-th GPU, or the first if the launcher shows it no other. After
   a failure there is no context, which FLAG_Grid_create tells the other ranks. */
static FLAG_Context *make_context(FLAG_Backend backend)
{
    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    const int device = rank_in(node);
    MPI_Comm_free(&node);

    FLAG_Context *context = NULL;
    if (backend == FLAG_BACKEND_HOST ||
        FLAG_Context_create(FLAG_BACKEND_CUDA, device, &context) != FLAG_SUCCESS) {
        FLAG_Status_clear();
        if (FLAG_Context_create(backend, -1, &context) != FLAG_SUCCESS)
            return NULL;
    }
    FLAG_Set_context(context);
    return context;
}

static FLAG_Error solve(FLAG_Grid *grid, const problem *p)
{
    if (p->op == LSTSQ)
        return FLAG_Dist_lstsq(grid, p->A, p->b);
    const FLAG_Error error = p->op == CHOL ? FLAG_Dist_Chol(grid, p->A) : FLAG_Dist_LU(grid, p->A);
    if (error != FLAG_SUCCESS)
        return error;
    return p->op == CHOL ? FLAG_Dist_Chol_solve(grid, p->A, p->b)
                         : FLAG_Dist_LU_solve(grid, p->A, p->b);
}

/* Collective calls end together, so one rank's clock serves for all. */
static FLAG_Error time_solves(FLAG_Grid *grid, const problem *p, FLAG_Dim repeat, double *seconds)
{
    FLAG_Error error = FLAG_SUCCESS;
    for (FLAG_Dim k = 0; k < repeat && error == FLAG_SUCCESS; k++) {
        error = problem_fill(grid, p);
        const double start = MPI_Wtime();
        if (error == FLAG_SUCCESS)
            error = solve(grid, p);
        *seconds = fmin(*seconds, MPI_Wtime() - start);
    }
    return error;
}

static double flops_of(const problem *p)
{
    const double m = (double)p->m, n = (double)p->n;
    const double real[] = {[CHOL] = n * n * (n / 3 + 2),
                           [LU] = n * n * (2 * n / 3 + 2),
                           [LSTSQ] = 2 * n * n * (m - n / 3) + n * (4 * m - n)};
    return real[p->op] * (FLAG_Obj_is_complex(FLAG_Dist_local(p->A)) ? 4 : 1);
}

static void print_json_number(const char *key, double value)
{
    if (isfinite(value))
        printf("\"%s\": %.17g, ", key, value);
    else
        printf("\"%s\": null, ", key);
}

static void print_json(const FLAG_Grid *grid, const problem *p, double seconds, double residual)
{
    printf("{\"op\": \"%s\", \"type\": \"%s\", \"m\": %" PRId64 ", \"n\": %" PRId64
           ", \"nb\": %" PRId64 ", \"engine\": \"%s\", \"grid_rows\": %d, \"grid_cols\": %d, ",
           choice_name((int)p->op, operation_names), choice_name((int)p->type, type_names), p->m,
           p->n, FLAG_Dist_block_size(p->A), FLAG_Grid_engine(grid), FLAG_Grid_rows(grid),
           FLAG_Grid_cols(grid));
    print_json_number("seconds", seconds);
    print_json_number("gflops", flops_of(p) / seconds / 1e9);
    print_json_number("residual", residual);
    printf("\"passed\": %s, \"warnings\": []}\n", residual < RESIDUAL_LIMIT ? "true" : "false");
}

static void print_table(const FLAG_Grid *grid, const problem *p, double seconds, double residual)
{
    printf("op    type         m         n    nb  engine         grid    seconds    GFLOP/s  "
           "residual\n");
    printf("%-5s %-4s %9" PRId64 " %9" PRId64 " %5" PRId64 "  %-10s %4d x %d %10.4g %10.1f %9.2g  "
           "%s\n",
           choice_name((int)p->op, operation_names), choice_name((int)p->type, type_names), p->m,
           p->n, FLAG_Dist_block_size(p->A), FLAG_Grid_engine(grid), FLAG_Grid_rows(grid),
           FLAG_Grid_cols(grid), seconds, flops_of(p) / seconds / 1e9, residual,
           residual < RESIDUAL_LIMIT ? "ok" : "FAILED");
}

static void say_once(const char *message)
{
    if (rank_in(MPI_COMM_WORLD) == 0)
        say("%s", message);
}

/* Prints the kept error, and returns its exit code. */
static int complain(FLAG_Error error)
{
    say_once(FLAG_Status_message());
    return is_numerical(error) ? EXIT_MATHEMATICS : EXIT_REFUSED;
}

static int check_and_print(FLAG_Grid *grid, const problem *p, double seconds, bool json)
{
    const double residual = problem_residual(p);
    const FLAG_Error error = FLAG_Grid_status(grid);
    if (error != FLAG_SUCCESS)
        return complain(error);
    if (rank_in(MPI_COMM_WORLD) == 0)
        (json ? print_json : print_table)(grid, p, seconds, residual);
    return residual < RESIDUAL_LIMIT ? EXIT_DONE : EXIT_MATHEMATICS;
}

static int run_on(FLAG_Grid *grid, const options *chosen)
{
    problem p;
    double seconds = INFINITY;
    FLAG_Error error = problem_create(grid, chosen, &p);
    if (error == FLAG_SUCCESS)
        error = time_solves(grid, &p, chosen->repeat, &seconds);
    const int status =
        error == FLAG_SUCCESS ? check_and_print(grid, &p, seconds, chosen->json) : complain(error);
    problem_free(&p);
    return status;
}

static int run(const options *chosen)
{
    FLAG_Context *context = make_context(chosen->backend);
    FLAG_Grid *grid = NULL;
    const FLAG_Error error =
        FLAG_Grid_create(MPI_COMM_WORLD, chosen->grid.x, chosen->grid.y, &grid);
    const int status = error == FLAG_SUCCESS ? run_on(grid, chosen) : complain(error);
    FLAG_Grid_free(grid);
    if (context != NULL)
        FLAG_Context_free(context);
    return status;
}

/* All ranks find the same mistake, and none may end before it is printed. */
static void refuse_usage(const char *message)
{
    MPI_Init(NULL, NULL);
    say_once(message);
    MPI_Finalize();
}

int main(int argc, char **argv)
{
    program_name = "flag-mpi";
    on_refusal(refuse_usage);
    const options chosen = parse_options(argc, argv);
    on_refusal(NULL);

    MPI_Init(NULL, NULL);
    const int status = run(&chosen);
    fflush(stdout); /* before another rank's exit code has mpirun end this one */
    MPI_Finalize();
    flush_output();
    return status;
}
