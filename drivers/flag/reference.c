#include "reference.h"

#include <stdlib.h>

#include "matrix.h"
#include "residual.h"

Reference reference_create(const Operation *operation, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    Reference reference = {.problem =
                               problem_create_random(operation, type, (Shape){.m = m, .n = n})};
    const Problem *problem = &reference.problem;
    require(FLAG_Set_strategy(FLAG_STRATEGY_DEVICE));
    require(FLAG_Copy(problem->input, problem->A));
    require(operation->run(&default_variant, problem));
    reference.result = matrix_download(problem->A);
    reference.pivots = operation->pivots ? matrix_download(problem->p) : NULL;

    if (operation->triangular)
        require(FLAG_Triangularize(problem->uplo, FLAG_NONUNIT_DIAG, problem->A));
    reference.tolerance = residual_tolerance(problem->A);
    if (!residual_passes(operation->residual(problem)))
        refuse("FLAG's own %s fails its check at n = %lld, so it cannot judge a variant",
               operation->name, (long long)n);
    return reference;
}

void reference_free(Reference *reference)
{
    problem_free(&reference->problem);
    free(reference->result);
    free(reference->pivots);
}
