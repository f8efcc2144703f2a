#include "operation.h"

#include <math.h>
#include <string.h>

#include "matrix.h"
#include "study.h"

const Operation *const operations[] = {&chol_operation,       &lu_operation,
                                       &lu_nopiv_operation,   &qr_operation,
                                       &qr_piv_operation,     &lstsq_operation,
                                       &trinv_operation,      &ttmm_operation,
                                       &spdinv_operation,     &band_lu_operation,
                                       &band_chol_operation,  &band_qr_operation,
                                       &band_solve_operation, NULL};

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

bool variant_takes_threads(const Variant *variant)
{
    return variant->kind == VARIANT_unb && variant->function.unb_A_t == FLAG_QR_streams;
}

bool variant_takes_batches(const Variant *variant)
{
    return variant->kind == VARIANT_blk ? variant->function.blk_A_t != FLAG_QR_tsqr
                                        : variant->function.unb_A_t != FLAG_QR_cholqr;
}

const Operation *operation_find_for_variant(const char *name)
{
    const Operation *operation = study_find(name) ? NULL : operation_find(name);
    if (!operation || !operation->goal)
        refuse("%s is composed of other operations, and takes no variant of yours", name);
    return operation;
}

bool operation_accepts_all(FLAG_Obj A, const char *path)
{
    (void)A;
    (void)path;
    return true;
}

/* The view of A in which the problem's triangle is the lower one. */
static FLAG_Obj as_lower(const Problem *problem, FLAG_Obj A)
{
    return problem->uplo == FLAG_LOWER_TRIANGULAR ? A : FLAG_Obj_transposed(A);
}

FLAG_Error variant_run_on(const Variant *variant, FLAG_Obj A, FLAG_Dim nb)
{
    return variant->kind == VARIANT_blk ? variant->function.blk_A(A, nb)
                                        : variant->function.unb_A(A);
}

FLAG_Error variant_run_on_triangle(const Variant *variant, const Problem *problem,
                                   FLAG_Error (*algorithm)(FLAG_Uplo uplo, FLAG_Obj A))
{
    if (variant->kind == VARIANT_default)
        return algorithm(problem->uplo, problem->A);
    return variant_run_on(variant, as_lower(problem, problem->A), problem->nb);
}

static double band_flops(const Operation *operation, FLAG_Obj A)
{
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A);
    const FLAG_Dim kl = FLAG_Obj_lower_width(A), filled = kl + FLAG_Obj_upper_width(A);
    double sum = 0;
    for (FLAG_Dim j = 1; j <= m && j <= n; j++)
        sum += operation->step_flops((double)(kl < m - j ? kl : m - j),
                                     (double)(filled < n - j ? filled : n - j));
    return sum;
}

double operation_flops(const Operation *operation, FLAG_Obj A)
{
    const double real =
        operation->banded ? band_flops(operation, A)
                          : operation->flops((double)FLAG_Obj_length(A), (double)FLAG_Obj_width(A));
    return (FLAG_Obj_is_complex(A) ? 4 * real : real) * (double)FLAG_Obj_member_count(A);
}

const char *problem_default_size(void)
{
    return FLAG_Get_backend() == FLAG_BACKEND_CUDA ? "4096" : "1024";
}

const char *problem_default_width(void)
{
    return FLAG_Get_backend() == FLAG_BACKEND_CUDA ? "256" : "64";
}

const char *problem_default_block_size(void)
{
    return FLAG_Get_backend() == FLAG_BACKEND_CUDA ? "256" : "128";
}

/* The host grants memory that it does not have, and ends the program when it is used. */
static void require_room(double elements, FLAG_Datatype type, Shape shape)
{
    size_t free_bytes = 0;
    require(FLAG_Get_memory(&free_bytes, NULL));
    const double needed =
        elements * (double)FLAG_Obj_datatype_size(type) * fmax((double)shape.members, 1);
    if (needed > (double)free_bytes)
        refuse("to run and check a %lld x %lld problem takes %.0f more bytes, and %zu are free",
               (long long)shape.m, (long long)shape.n, needed, free_bytes);
}

/* Band storage has room for the fill, and for the corners of blocks that are about as wide. */
static double input_elements(const Operation *operation, Shape shape)
{
    const double m = (double)shape.m, n = (double)shape.n;
    const double kl = fmin((double)shape.kl, m), ku = fmin((double)shape.ku, n);
    const double corners = 2 * fmin(kl + ku + 2, 256);
    return n * (operation->banded ? kl + ku + fmax(kl, ku) + corners : m);
}

/* The matrix that is overwritten, and what its check takes. */
static double work_elements(const Operation *operation, Shape shape)
{
    enum { VECTORS = 8, BATCH_CHECK = 4 };
    const double check = operation->banded ? VECTORS * fmax((double)shape.m, (double)shape.n)
                                           : input_elements(operation, shape);
    return input_elements(operation, shape) + (shape.members > 0 ? BATCH_CHECK * check : check);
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
    if (storage == STORAGE_FULL)
        require_room((double)shape.m * (double)shape.n, type, shape);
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
    const Shape shape = matrix_shape(input);
    require_room(work_elements(operation, shape), FLAG_Obj_datatype(input), shape);
    const Problem problem = create_around(input);
    complete_input(operation, &problem);
    return problem;
}

void problem_require_room(const Operation *operation, FLAG_Datatype type, Shape shape)
{
    require_room(input_elements(operation, shape) + work_elements(operation, shape), type, shape);
}

Problem problem_create_random(const Operation *operation, FLAG_Datatype type, Shape shape)
{
    problem_require_room(operation, type, shape);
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

double problem_triangle_residual(const Problem *problem,
                                 double (*of_lower)(FLAG_Obj input, FLAG_Obj A, FLAG_Obj scratch))
{
    return of_lower(as_lower(problem, problem->input), as_lower(problem, problem->A),
                    as_lower(problem, problem->scratch));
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
