#include "operation.h"

#include <string.h>

const Operation *const operations[] = {&chol_operation, NULL};

const Variant default_variant = {.name = "default", .kind = VARIANT_default};

const Operation *operation_find(const char *name)
{
    for (const Operation *const *operation = operations; *operation; operation++)
        if (strcmp(name, (*operation)->name) == 0)
            return *operation;
    refuse("unknown operation '%s'; 'flag list' shows them all", name);
}

bool operation_has(const Operation *operation, const Variant *variant)
{
    return strcmp(operation->name, variant->operation) == 0;
}

double operation_flops(const Operation *operation, FLAG_Obj A)
{
    const double real = operation->flops((double)FLAG_Obj_length(A), (double)FLAG_Obj_width(A));
    return FLAG_Obj_is_complex(A) ? 4 * real : real;
}

Problem problem_create(FLAG_Obj input)
{
    Problem problem = {.input = input, .uplo = FLAG_LOWER_TRIANGULAR};
    require(FLAG_Obj_create_conf_to(FLAG_NO_TRANSPOSE, input, &problem.A));
    require(FLAG_Obj_create_conf_to(FLAG_NO_TRANSPOSE, input, &problem.scratch));
    return problem;
}

void problem_free(Problem *problem)
{
    require(FLAG_Obj_free(&problem->input));
    require(FLAG_Obj_free(&problem->A));
    require(FLAG_Obj_free(&problem->scratch));
}
