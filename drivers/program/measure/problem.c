/* Making, resetting and freeing the problems of an operation. */
#include <math.h>

#include "matrix.h"
#include "operation.h"
#include "room.h"

const char *problem_default_size(void)
{
    return uses_gpu() ? "4096" : "1024";
}

const char *problem_default_width(void)
{
    return uses_gpu() ? "256" : "64";
}

const char *problem_default_block_size(void)
{
    return uses_gpu() ? "256" : "128";
}

Shape problem_shape(const Problem *problem)
{
    return matrix_shape(problem->input);
}

Storage problem_storage(const Problem *problem)
{
    return FLAG_Obj_is_band(problem->store) ? STORAGE_BAND : STORAGE_FULL;
}

void problem_set_storage(const Operation *operation, Problem *problem, Storage storage)
{
    if (!operation->banded || storage == problem_storage(problem))
        return;
    const FLAG_Datatype type = FLAG_Obj_datatype(problem->input);
    const Shape shape = problem_shape(problem);
    require(FLAG_Obj_free(&problem->store));
    problem->store = matrix_create_shaped(type, shape, storage == STORAGE_BAND);
    problem->A = FLAG_Obj_as_band(problem->store, shape.kl, shape.ku);
}

FLAG_Dim problem_block_size(const Problem *problem)
{
    const FLAG_Dim room = FLAG_Block_size(problem->A, problem->nb);
    return room < FLAG_Obj_min_dim(problem->A) ? room : problem->nb;
}

static Problem create_around(FLAG_Obj input)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(input);
    const Shape shape = matrix_shape(input);
    const bool banded = FLAG_Obj_is_band(input);
    Problem problem = {.input = input, .uplo = FLAG_LOWER_TRIANGULAR};
    problem.A = problem.store = matrix_create_shaped(type, shape, banded);
    problem.scratch = matrix_create_beside(input, type, banded ? 0 : shape.m, shape.n);
    problem.p = matrix_create_beside(input, FLAG_INT, FLAG_Obj_min_dim(input), 1);
    problem.t = matrix_create_beside(input, type, FLAG_Obj_min_dim(input), 1);
    problem.b = matrix_create_beside(input, type, FLAG_Obj_length(input), 1);
    problem.x = matrix_create_beside(input, type, FLAG_Obj_max_dim(input), 1);
    return problem;
}

static void complete_input(const Operation *operation, const Problem *problem)
{
    if (operation->right_side)
        operation->right_side(problem->input, problem->b);
    problem_reset_vectors(operation, problem);
}

Problem problem_create(const Operation *operation, FLAG_Obj input)
{
    room_require_problem(operation, FLAG_Obj_datatype(input), matrix_shape(input),
                         (Needs){.has_input = true});
    const Problem problem = create_around(input);
    complete_input(operation, &problem);
    return problem;
}

Problem problem_create_random(const Operation *operation, FLAG_Datatype type, Shape shape)
{
    room_require_problem(operation, type, shape, (Needs){0});
    const Problem problem = create_around(matrix_create_shaped(type, shape, operation->banded));
    problem_randomize(operation, &problem, 0);
    return problem;
}

void problem_randomize(const Operation *operation, const Problem *problem, uint64_t seed)
{
    require(FLAG_Set_seed(seed));
    operation->randomize(problem->input);
    complete_input(operation, problem);
}

void problem_reset_matrix(const Problem *problem)
{
    require(FLAG_Obj_is_band(problem->input) ? FLAG_Band_copy(problem->input, problem->A)
                                             : FLAG_Copy(problem->input, problem->A));
}

FLAG_Obj problem_band_result(const Operation *operation, const Problem *problem)
{
    const Shape shape = problem_shape(problem);
    if (!operation->triangular)
        return FLAG_Obj_as_band(problem->A, shape.kl, shape.kl + shape.ku);
    const bool lower = problem->uplo == FLAG_LOWER_TRIANGULAR;
    return FLAG_Obj_as_band(problem->A, lower ? shape.kl : 0, lower ? 0 : shape.ku);
}

void problem_reset_vectors(const Operation *operation, const Problem *problem)
{
    if (operation->pivots)
        require(FLAG_Set(FLAG_Scalar(UNWRITTEN_PIVOT), problem->p));
    if (operation->reflectors)
        require(FLAG_Set(FLAG_Scalar(NAN), problem->t));
    if (operation->right_side) {
        require(FLAG_Set(FLAG_Scalar(NAN), problem->x));
        require(
            FLAG_Copy(problem->b, FLAG_Obj_view(problem->x, 0, 0, FLAG_Obj_length(problem->b), 1)));
    }
}

void problem_free(Problem *problem)
{
    require(FLAG_Obj_free(&problem->input));
    require(FLAG_Obj_free(&problem->store));
    require(FLAG_Obj_free(&problem->p));
    require(FLAG_Obj_free(&problem->t));
    require(FLAG_Obj_free(&problem->b));
    require(FLAG_Obj_free(&problem->x));
    require(FLAG_Obj_free(&problem->scratch));
}
