#include "reference.h"

#include <stdlib.h>

#include "measure/band.h"
#include "measure/matrix.h"
#include "measure/residual.h"

Reference reference_create(const Operation *operation, FLAG_Datatype type, Shape shape)
{
    Reference reference = {.problem = problem_create_random(operation, type, shape)};
    const Problem *problem = &reference.problem;
    if (operation_is_banded(operation) && operation_has_pivots(operation))
        band_randomize(problem->input); /* short enough to be regular, and pivots reach further */
    require(FLAG_Set_strategy(FLAG_STRATEGY_DEVICE));
    problem_reset(problem);
    require(problem_run(problem, operation_reference(operation)));

    FLAG_Obj result =
        band_expand(operation_is_banded(operation) ? problem_band_result(problem) : problem->A);
    reference.result = matrix_download(result);
    reference.pivots =
        operation_has_pivots(operation) ? matrix_download(problem_operand(problem, "p")) : NULL;
    if (operation_is_triangular(operation))
        require(FLAG_Triangularize(problem->uplo, FLAG_NONUNIT_DIAG, result));
    reference.tolerance = residual_tolerance(result);
    require(FLAG_Obj_free(&result));
    if (!residual_passes(problem_residual(problem)))
        refuse("FLAG's own %s fails its check at n = %lld, so it cannot judge a variant",
               operation->name, (long long)shape.n);
    return reference;
}

void reference_free(Reference *reference)
{
    problem_free(&reference->problem);
    free(reference->result);
    free(reference->pivots);
}
