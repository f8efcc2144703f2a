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

static double flops(const FLAG_Obj *in)
{
    return chol_operation.flops(in);
}

static void randomize(const FLAG_Obj *in)
{
    chol_operation.randomize(in);
}

static FLAG_Error chol(FLAG_Obj A)
{
    return FLAG_Chol(FLAG_LOWER_TRIANGULAR, A);
}

static double residual(const FLAG_Obj *in, const FLAG_Obj *out)
{
    FLAG_Obj on_device = matrix_copy(out[0]);
    const double scaled = chol_operation.residual(in, &on_device);
    require(FLAG_Obj_free(&on_device));
    return scaled;
}

const Operation chol_from_host_operation = {
    .name = "chol-from-host",
    .operands = {{"A", "n", "n", FLAG_IN_OUT, FLAG_HERMITIAN, .becomes = FLAG_LOWER}},
    .flops = flops,
    .randomize = randomize,
    .residual = residual,
    .variants = {DEFAULT(chol)},
    .builtin = &(const Builtin){.bare = true},
};
