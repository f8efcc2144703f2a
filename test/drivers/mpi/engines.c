/* Puts altered copies of the engine into a grid, to reach what the real one never does. */
#include "grid.h"
#include "worker.h"

static const flag_engine *real;

static void measure_greedily(void *state, flag_job *job, flag_report *report)
{
    real->measure(state, job, report);
    if (rank == last_rank)
        job->work_bytes = (size_t)1 << 50;
}

static void check_lack_of_memory(FLAG_Grid *grid, flag_engine *engine)
{
    describe_case("no memory on one rank");
    const FLAG_Obj a = random_matrix(FLAG_DOUBLE, 12, 12);
    FLAG_Dist *A = scattered(grid, a, 4);
    engine->measure = measure_greedily;
    expect_error(FLAG_Dist_LU(grid, A), FLAG_ERROR_MEMORY, 0, "are free");
    engine->measure = real->measure;
    expect(distance(gathered(grid, A), a) == 0);
}

void test_other_engines(FLAG_Grid *grid)
{
    real = grid->engine;
    flag_engine altered = *real;
    grid->engine = &altered;
    check_lack_of_memory(grid, &altered);
    if (!real->solves_one_column) {
        altered.solves_one_column = true;
        test_solutions(grid);
    }
    grid->engine = real;
}
