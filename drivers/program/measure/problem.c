/* Making, resetting, running and checking the problems of an operation. */
#include "band.h"
#include "matrix.h"
#include "operation.h"
#include "residual.h"
#include "room.h"

#define FOR_EACH_OPERAND(k, problem) for (int(k) = 0; described(problem, k)->name; (k)++)

static const FLAG_Operand *described(const Problem *problem, int k)
{
    return &problem->operation->operands[k];
}

static const Builtin *builtin_of(const Problem *problem)
{
    return operation_builtin(problem->operation);
}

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

Storage problem_storage(const Problem *problem)
{
    return FLAG_Obj_is_band(problem->store) ? STORAGE_BAND : STORAGE_FULL;
}

FLAG_Dim problem_block_size(const Problem *problem)
{
    const FLAG_Dim room = FLAG_Block_size(problem->A, problem->nb);
    return room < FLAG_Obj_min_dim(problem->A) ? room : problem->nb;
}

FLAG_Obj problem_band_result(const Problem *problem)
{
    const Shape shape = problem->shape;
    if (!operation_is_triangular(problem->operation))
        return FLAG_Obj_as_band(problem->A, shape.kl, shape.kl + shape.ku);
    const bool lower = problem->uplo == FLAG_LOWER_TRIANGULAR;
    return FLAG_Obj_as_band(problem->A, lower ? shape.kl : 0, lower ? 0 : shape.ku);
}

/* ---- What an operation's functions get ---- */

typedef struct Views {
    FLAG_Obj of[FLAG_MAX_OPERANDS];
} Views;

static bool has_own_call(const Problem *problem)
{
    return problem->uplo == FLAG_UPPER_TRIANGULAR && builtin_of(problem)->on_upper;
}

/* The views in which the problem's triangles are the lower ones. */
static Views as_lower(const Problem *problem, const FLAG_Obj *objects)
{
    Views views = {0};
    FOR_EACH_OPERAND (k, problem) {
        const bool turns = problem->uplo == FLAG_UPPER_TRIANGULAR &&
                           operand_follows_uplo(described(problem, k)) && !has_own_call(problem);
        views.of[k] = turns ? FLAG_Obj_transposed(objects[k]) : objects[k];
    }
    return views;
}

FLAG_Obj problem_view(const Problem *problem, int k)
{
    return as_lower(problem, problem->operand).of[k];
}

/* The problem of one member of a batch, or the problem itself. */
static Problem member_of(const Problem *problem, FLAG_Dim place)
{
    Problem member = *problem;
    member.shape.members = 0;
    if (problem->shape.members > 0) {
        FOR_EACH_OPERAND (k, problem) {
            member.given[k] = FLAG_Obj_member(problem->given[k], place);
            member.operand[k] = FLAG_Obj_member(problem->operand[k], place);
        }
    }
    return member;
}

/* Fills the triangle that a variant may not touch with what the structure implies. */
static void make_whole(FLAG_Obj A, FLAG_Structure structure)
{
    if (structure == FLAG_GENERAL)
        return;
    if (FLAG_Obj_is_band(A))
        band_make_whole(A, structure);
    else if (structure == FLAG_HERMITIAN)
        require(FLAG_Hermitianize(FLAG_LOWER_TRIANGULAR, A));
    else if (structure == FLAG_SYMMETRIC)
        require(FLAG_Symmetrize(FLAG_LOWER_TRIANGULAR, A));
    else
        require(FLAG_Triangularize(structure_uplo(structure), FLAG_NONUNIT_DIAG, A));
}

/* ---- Making ---- */

static void fill_uniformly(FLAG_Obj A)
{
    require(FLAG_Obj_datatype(A) == FLAG_INT ? FLAG_Set(FLAG_ZERO, A)
            : FLAG_Obj_is_band(A)            ? FLAG_Band_random(A)
                                             : FLAG_Random_matrix(A));
}

static void draw_inputs(const Problem *problem)
{
    const Operation *operation = problem->operation;
    if (builtin_of(problem)->bare && operation->randomize) {
        operation->randomize(problem->given);
        return;
    }
    FOR_EACH_OPERAND (k, problem)
        if (operand_is_read(described(problem, k)))
            fill_uniformly(problem->given[k]);
    if (operation->randomize && builtin_of(problem)->batch_residual)
        operation->randomize(problem->given);
    else if (operation->randomize)
        for (FLAG_Dim k = 0; k < FLAG_Obj_member_count(problem->A); k++) {
            const Problem member = member_of(problem, k);
            operation->randomize(member.given);
        }
    FOR_EACH_OPERAND (k, problem)
        if (operand_is_read(described(problem, k)) &&
            structure_is_mirrored(described(problem, k)->structure))
            make_whole(problem->given[k], described(problem, k)->structure);
}

/* Moves random inputs to their other triangles, so that variants meet the same instance. Those of a
   bare operation, and a symmetric or Hermitian band, are valid either way. */
static void turn_inputs(const Problem *problem)
{
    FOR_EACH_OPERAND (k, problem) {
        const FLAG_Operand *operand = described(problem, k);
        if (operand_is_read(operand) && operand_follows_uplo(operand) && !operand->band &&
            !builtin_of(problem)->bare && !(k == 0 && problem->from_file))
            require(FLAG_Transpose(problem->given[k]));
    }
}

void problem_randomize(const Problem *problem, uint64_t seed)
{
    require(FLAG_Set_seed(seed));
    draw_inputs(problem);
    if (problem->uplo == FLAG_UPPER_TRIANGULAR)
        turn_inputs(problem);
}

void problem_set_uplo(Problem *problem, FLAG_Uplo uplo)
{
    if (uplo != problem->uplo)
        turn_inputs(problem);
    problem->uplo = uplo;
}

static FLAG_Obj create_operand(const Problem *problem, int k, bool banded)
{
    return matrix_create_shaped(operand_datatype(described(problem, k), problem->type),
                                operand_shape(problem->operation, k, problem->shape), banded);
}

void problem_set_storage(Problem *problem, Storage storage)
{
    if (!operation_is_banded(problem->operation) || storage == problem_storage(problem))
        return;
    require(FLAG_Obj_free(&problem->store));
    problem->store = create_operand(problem, 0, storage == STORAGE_BAND);
    problem->A = FLAG_Obj_as_band(problem->store, problem->shape.kl, problem->shape.ku);
    if (!operand_is_read(described(problem, 0)))
        problem->input = problem->A;
}

/* An operand that is not read stands for its own input. */
static Problem create(const Operation *operation, FLAG_Datatype type, Shape shape, bool from_file)
{
    room_require_problem(operation, type, shape, (Needs){.has_input = from_file});
    Problem problem = {operation, type, shape, .from_file = from_file,
                       .uplo = FLAG_LOWER_TRIANGULAR};
    FOR_EACH_OPERAND (k, &problem) {
        const FLAG_Operand *operand = described(&problem, k);
        const bool has_input = operand_is_read(operand) && !(k == 0 && from_file);
        problem.given[k] = create_operand(&problem, k, operand->band);
        problem.operand[k] =
            has_input ? create_operand(&problem, k, operand->band) : problem.given[k];
    }
    problem.store = problem.A;
    problem.spare = matrix_create_beside(problem.A, type, 1, 1);
    problem.shape.kl = FLAG_Obj_lower_width(problem.A);
    problem.shape.ku = FLAG_Obj_upper_width(problem.A);
    return problem;
}

Problem problem_create(const Operation *operation, Shape shape, FLAG_Obj input)
{
    Problem problem = create(operation, FLAG_Obj_datatype(input), shape, true);
    const Builtin *builtin = builtin_of(&problem);
    if (!builtin->bare)
        problem_randomize(&problem, 0);
    problem.input = input;
    if (builtin->complete)
        builtin->complete(problem.given);
    return problem;
}

Problem problem_create_random(const Operation *operation, FLAG_Datatype type, Shape shape)
{
    const Problem problem = create(operation, type, shape, false);
    problem_randomize(&problem, 0);
    return problem;
}

Problem problem_as(const Problem *problem, const Operation *operation)
{
    Problem other = *problem;
    other.operation = operation;
    other.uplo = FLAG_LOWER_TRIANGULAR;
    FOR_EACH_OPERAND (j, &other)
        FOR_EACH_OPERAND (k, problem)
            if (strcmp(described(&other, j)->name, described(problem, k)->name) == 0) {
                other.given[j] = problem->given[k];
                other.operand[j] = problem->operand[k];
            }
    return other;
}

void problem_free(Problem *problem)
{
    problem->A = problem->store;
    FOR_EACH_OPERAND (k, problem) {
        if (operand_is_read(described(problem, k)))
            require(FLAG_Obj_free(&problem->given[k]));
        require(FLAG_Obj_free(&problem->operand[k]));
    }
    require(FLAG_Obj_free(&problem->spare));
}

/* ---- Running ---- */

static void copy(FLAG_Obj A, FLAG_Obj B)
{
    require(FLAG_Obj_is_band(A) ? FLAG_Band_copy(A, B) : FLAG_Copy(A, B));
}

static void problem_reset_operand(const Problem *problem, int k)
{
    const FLAG_Operand *operand = described(problem, k);
    const FLAG_Obj X = problem->operand[k];
    if (operand_is_read(operand))
        copy(problem->given[k], X);
    else if (operand_is_result(operand) || !builtin_of(problem)->bare)
        require(
            FLAG_Set(FLAG_Scalar(operand->elements == FLAG_INTEGERS ? UNWRITTEN_PIVOT : NAN), X));
    if (builtin_of(problem)->solves && strcmp(operand->name, "x") == 0)
        copy(problem->given[1], matrix_rows(X, 0, FLAG_Obj_length(problem->given[1])));
}

void problem_reset(const Problem *problem)
{
    FOR_EACH_OPERAND (k, problem)
        problem_reset_operand(problem, k);
}

FLAG_Error problem_run(const Problem *problem, const Variant *variant)
{
    const Views operands = as_lower(problem, problem->operand);
    if (has_own_call(problem))
        return builtin_of(problem)->on_upper(operands.of);
    return (variant->adapter ? variant->adapter : variant_call)(variant, operands.of, problem->nb);
}

double problem_flops(const Problem *problem)
{
    const Problem first = member_of(problem, 0);
    const double real = problem->operation->flops(first.given);
    const bool is_complex = problem->type == FLAG_COMPLEX || problem->type == FLAG_DOUBLE_COMPLEX;
    return (is_complex ? 4 * real : real) * (double)FLAG_Obj_member_count(problem->A);
}

/* ---- Checking ---- */

/* A copy for the residual to overwrite. That of a band has its fill too. */
static FLAG_Obj whole_copy(FLAG_Obj A, FLAG_Structure structure)
{
    const FLAG_Obj B = matrix_copy(A);
    make_whole(B, structure);
    return B;
}

static FLAG_Structure result_structure(const FLAG_Operand *operand)
{
    return operand->becomes ? operand->becomes : operand->structure;
}

int problem_result_with_nan(const Problem *problem)
{
    const Views out = as_lower(problem, problem->operand);
    FOR_EACH_OPERAND (k, problem) {
        const FLAG_Operand *operand = described(problem, k);
        if (!operand_is_result(operand) || operand->elements == FLAG_INTEGERS)
            continue;
        FLAG_Obj X = whole_copy(out.of[k], result_structure(operand));
        const double norm = matrix_norm(X);
        require(FLAG_Obj_free(&X));
        if (isnan(norm))
            return k;
    }
    return -1;
}

static bool has_empty_results(const Problem *problem)
{
    FOR_EACH_OPERAND (k, problem)
        if (operand_is_result(described(problem, k)) && FLAG_Obj_min_dim(problem->operand[k]) > 0)
            return false;
    return true;
}

/* A residual may well overlook a NaN, or divide by the norm of nothing, so it gets neither. That of
   a batch is the program's own, and overlooks none. */
static double residual_of(const Problem *problem,
                          double (*of)(const FLAG_Obj *in, const FLAG_Obj *out))
{
    Views in = as_lower(problem, problem->given), out = as_lower(problem, problem->operand);
    if (builtin_of(problem)->bare)
        return of(in.of, out.of);
    if (has_empty_results(problem))
        return 0;
    if (problem->shape.members == 0 && problem_result_with_nan(problem) >= 0)
        return NAN;

    FOR_EACH_OPERAND (k, problem) {
        const FLAG_Operand *operand = described(problem, k);
        in.of[k] = whole_copy(in.of[k], operand->structure);
        out.of[k] = whole_copy(out.of[k], result_structure(operand));
    }
    const double residual = of(in.of, out.of);
    FOR_EACH_OPERAND (k, problem) {
        require(FLAG_Obj_free(&in.of[k]));
        require(FLAG_Obj_free(&out.of[k]));
    }
    return residual;
}

/* A batch's own residual uses calls on batches. So that those do not vouch for themselves, its last
   member also gets the usual check. */
double problem_residual(const Problem *problem)
{
    const FLAG_Dim members = FLAG_Obj_member_count(problem->A);
    const bool at_once = problem->shape.members > 0 && builtin_of(problem)->batch_residual;
    double worst = at_once ? residual_of(problem, builtin_of(problem)->batch_residual) : 0;
    for (FLAG_Dim k = at_once ? members - 1 : 0; k < members; k++) {
        const Problem member = member_of(problem, k);
        worst = residual_worse(worst, residual_of(&member, problem->operation->residual));
    }
    return worst;
}
