#include "operation.h"

#include <math.h>
#include <string.h>

#include "matrix.h"

const Operation *const operations[] = {
    &chol_operation,  &lu_operation,    &lu_nopiv_operation, &qr_operation,     &qr_piv_operation,
    &lstsq_operation, &trinv_operation, &ttmm_operation,     &spdinv_operation, NULL};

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

const Operation *operation_find_for_variant(const char *name)
{
    const Operation *operation = operation_find(name);
    if (!operation->goal)
        refuse("%s is composed of other operations and has no variants; see 'flag list'", name);
    return operation;
}

void operation_parse_shapes(const Operation *operation, const char *m, const char *n, List *rows,
                            List *columns)
{
    if (m && n && operation->square && strcmp(m, n) != 0)
        refuse("%s takes square matrices, so give -n alone", operation->name);
    if (m || n)
        *columns = n ? list_of_numbers("-n", n, 0) : list_of_numbers("-m", m, 0);
    if (m && n && !operation->square)
        *rows = list_of_numbers("-m", m, 0);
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

double operation_flops(const Operation *operation, FLAG_Obj A)
{
    const double real = operation->flops((double)FLAG_Obj_length(A), (double)FLAG_Obj_width(A));
    return FLAG_Obj_is_complex(A) ? 4 * real : real;
}

const char *problem_default_size(void)
{
    return FLAG_Get_backend() == FLAG_BACKEND_CUDA ? "4096" : "1024";
}

const char *problem_default_block_size(void)
{
    return FLAG_Get_backend() == FLAG_BACKEND_CUDA ? "256" : "128";
}

/* The host grants memory that it does not have, and ends the program when it is used. */
static void require_room(int copies, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n)
{
    size_t free_bytes = 0;
    require(FLAG_Get_memory(&free_bytes, NULL));
    const double needed = copies * (double)m * (double)n * (double)FLAG_Obj_datatype_size(type);
    if (needed > (double)free_bytes)
        refuse("to run and check a %lld x %lld problem takes %.0f more bytes, and %zu are free",
               (long long)m, (long long)n, needed, free_bytes);
}

static Problem create_around(FLAG_Obj input)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(input);
    Problem problem = {.input = input, .uplo = FLAG_LOWER_TRIANGULAR};
    require(FLAG_Obj_create_conf_to(FLAG_NO_TRANSPOSE, input, &problem.A));
    require(FLAG_Obj_create_conf_to(FLAG_NO_TRANSPOSE, input, &problem.scratch));
    problem.p = matrix_create(FLAG_INT, FLAG_Obj_min_dim(input), 1);
    problem.t = matrix_create(type, FLAG_Obj_min_dim(input), 1);
    problem.b = matrix_create(type, FLAG_Obj_length(input), 1);
    problem.x = matrix_create(type, FLAG_Obj_max_dim(input), 1);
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
    require_room(2, FLAG_Obj_datatype(input), FLAG_Obj_length(input), FLAG_Obj_width(input));
    const Problem problem = create_around(input);
    complete_input(operation, &problem);
    return problem;
}

Problem problem_create_random(const Operation *operation, FLAG_Datatype type, FLAG_Dim m,
                              FLAG_Dim n)
{
    require_room(3, type, m, n);
    const Problem problem = create_around(matrix_create(type, m, n));
    problem_randomize(operation, &problem, 0);
    return problem;
}

void problem_randomize(const Operation *operation, const Problem *problem, uint64_t seed)
{
    require(FLAG_Set_seed(seed));
    operation->randomize(problem->input);
    complete_input(operation, problem);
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
    require(FLAG_Obj_free(&problem->A));
    require(FLAG_Obj_free(&problem->p));
    require(FLAG_Obj_free(&problem->t));
    require(FLAG_Obj_free(&problem->b));
    require(FLAG_Obj_free(&problem->x));
    require(FLAG_Obj_free(&problem->scratch));
}
