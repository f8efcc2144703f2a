#include "from_host.h"

#include <stdlib.h>

#include "measure/matrix.h"
#include "operations/catalog.h"

void problem_move_to_host(Problem *problem)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(problem->store);
    const FLAG_Dim n = FLAG_Obj_length(problem->store);
    require(FLAG_Obj_create_without_buffer(type, n, n, &problem->A));
    require(FLAG_Obj_attach_buffer(allocate((size_t)(n * n), FLAG_Obj_datatype_size(type)), 1, n,
                                   &problem->A));
}

void problem_leave_host(Problem *problem)
{
    void *buffer = FLAG_Obj_buffer_at_view(problem->A);
    require(FLAG_Obj_free(&problem->A));
    free(buffer);
    problem->A = problem->store;
}

static double flops(double m, double n)
{
    return chol_operation.flops(m, n);
}

static FLAG_Error run(const Variant *variant, const Problem *problem)
{
    return chol_operation.run(variant, problem);
}

static double residual(const Problem *problem)
{
    Problem on_device = *problem;
    on_device.A = problem->store;
    require(FLAG_Copy(problem->A, on_device.A));
    return chol_operation.residual(&on_device);
}

const Operation chol_from_host_operation = {
    .name = "chol-from-host",
    .square = true,
    .triangular = true,
    .flops = flops,
    .randomize = matrix_randomize_definite,
    .run = run,
    .residual = residual,
};
