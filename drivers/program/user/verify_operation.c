#include "verify_operation.h"

#include <stdlib.h>

#include "measure/matrix.h"
#include "measure/residual.h"
#include "measure/shapes.h"
#include "operation_file.h"

enum { BLOCK_SIZE = 3, ATTEMPTS = 4096 };

/* Sizes that differ show a shape that is mixed up. They grow until they meet the condition. */
static Shape small_shape(const Operation *operation)
{
    const Sizes sizes = operation_sizes(operation);
    unsigned seed = 1;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        Shape shape = {.kl = 2, .ku = operation_is_triangular(operation) ? 2 : 3};
        for (int k = 0; k < sizes.count; k++)
            *shape_size(operation, &shape, sizes.name[k]) =
                attempt == 0 ? 11 + sizes.count - k : 4 + rand_r(&seed) % (4 + attempt / 4);
        shape_settle(operation, &shape);
        if (operation_takes(operation, shape))
            return shape;
    }
    refuse("%s: no sizes from 4 to %d were found that meet the .condition \"%s\"",
           operation_path(operation), ATTEMPTS / 4, operation->condition);
}

static FLAG_Error run_reference(const Problem *problem)
{
    problem_reset(problem);
    return problem_run(problem, operation_reference(problem->operation));
}

static void tell_residual(Text *text, const Problem *problem, double residual)
{
    const int unwritten = problem_result_with_nan(problem);
    if (unwritten >= 0)
        text_print(text, "it leaves NaN in %s, as an output has before it is written",
                   problem->operation->operands[unwritten].name);
    else if (operation_residual_error())
        text_print(text, "a call in the .residual fails: %s", operation_residual_error());
    else if (isnan(residual))
        text_print(text, "the .residual is NaN or negative");
    else
        text_print(
            text,
            "the .residual is %.3g, and must be below 30. Either of the two is wrong, or the "
            "residual is not scaled, as by FLAG_Scaled_residual",
            residual);
}

static bool reference_passes(const Problem *problem)
{
    const Operation *operation = problem->operation;
    const FLAG_Error error = run_reference(problem);
    const double residual = error ? NAN : problem_residual(problem);
    if (residual_passes(residual))
        return true;

    Text text = {0};
    shape_print(&text, operation, problem->shape);
    text_print(&text, ", type %s: ", choice_name(problem->type, type_names));
    if (error)
        text_print(&text, "%s. Does .randomize make a valid input?", FLAG_Status_message());
    else
        tell_residual(&text, problem, residual);
    FLAG_Status_clear();
    say("the reference of %s fails at %s", operation_path(operation), text.bytes);
    free(text.bytes);
    return false;
}

/* Adds errors that are as large as the elements. Integers may be indices, so they become 0, which
 * is in range. Returns whether X has changed. */
static bool spoil(FLAG_Obj X)
{
    if (FLAG_Obj_datatype(X) == FLAG_INT) {
        int32_t *const before = matrix_download(X), any = 0;
        for (FLAG_Dim k = 0; k < FLAG_Obj_length(X) * FLAG_Obj_width(X); k++)
            any |= before[k];
        free(before);
        require(FLAG_Set(FLAG_ZERO, X));
        return any;
    }
    FLAG_Obj E = matrix_copy(X);
    require(FLAG_Obj_is_band(E) ? FLAG_Band_random(E) : FLAG_Random_matrix(E));
    require(FLAG_Axpy(FLAG_Scalar(1 + matrix_norm(X)), E, X));
    require(FLAG_Obj_free(&E));
    return true;
}

static void require_rejections(const Problem *problem)
{
    const char *path = operation_path(problem->operation);
    const FLAG_Operand *operands = problem->operation->operands;
    problem_reset(problem);
    for (int k = 0; operands[k].name; k++)
        if (operands[k].access == FLAG_OUT)
            require(FLAG_Set(FLAG_ZERO, problem->operand[k]));
    if (residual_passes(problem_residual(problem)))
        refuse("the .residual of %s passes when nothing was computed, so it would pass a wrong "
               "variant. It must hold the results in `out` against the inputs in `in`",
               path);

    for (int k = 0; operands[k].name; k++) {
        if (!operand_is_result(&operands[k]) || FLAG_Obj_min_dim(problem->operand[k]) == 0)
            continue;
        require(run_reference(problem));
        if (spoil(problem->operand[k]) && residual_passes(problem_residual(problem)))
            refuse("the .residual of %s passes a wrong %s. It must use out[%d]. If %s holds no "
                   "result, make it %s",
                   path, operands[k].name, k, operands[k].name,
                   operand_is_read(&operands[k]) ? "FLAG_IN_WORK" : "FLAG_WORK");
    }
}

bool operation_is_sound(const Operation *operation, const List *types)
{
    bool sound = true;
    for (int t = 0; t < types->count && sound && !operation_is_builtin(operation); t++) {
        const FLAG_Datatype type = (FLAG_Datatype)types->value[t];
        const Shape shape = small_shape(operation);
        shape_require(operation, type, shape);
        Problem problem = problem_create_random(operation, type, shape);
        problem.nb = BLOCK_SIZE;
        sound = reference_passes(&problem);
        if (sound)
            require_rejections(&problem);
        problem_free(&problem);
    }
    return sound;
}

void operation_verify(const Operation *operation, const List *types)
{
    if (!operation_is_sound(operation, types))
        refuse("so %s cannot judge a variant", operation_path(operation));
}
