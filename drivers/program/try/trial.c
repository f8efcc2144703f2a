#include "trial.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "history.h"
#include "measure/band.h"
#include "measure/matrix.h"
#include "measure/residual.h"
#include "pivoting.h"
#include "reflectors.h"

/* The view lies this far inside its matrix. An odd margin leaves the view unaligned. */
enum { MARGIN = 3 };

typedef enum Surroundings { NUMBERS, NANS } Surroundings;

typedef struct Trial {
    const Candidate *candidate;
    const Reference *reference;
    Case where;
    bool backward; /* known once the trial was traced */
} Trial;

/* One call of the variant, with the matrix around its view in host memory. */
typedef struct Run {
    void *before, *after;
    void *vector_before, *vector; /* p or t with its margins, or NULL if the operation has none */
    double residual;              /* if it has */
    FLAG_Dim shared_rows;         /* those that can be held against the reference */
    FLAG_Dim shared_steps;        /* of a QR: those whose signs can */
    FLAG_Dim failed_column;       /* of a numerical failure */
    FLAG_Error error;
    int returned;
} Run;

/* The elements that are amiss, and the first of them. Places count from the view's corner. */
typedef struct Flaws {
    FLAG_Dim count, i, j;
} Flaws;

/* ---- Running ---- */

/* All that the factors of a band may reach. */
static FLAG_Obj with_fill(const Case *where, FLAG_Obj A)
{
    return FLAG_Obj_as_band(A, where->kl, where->right);
}

static FLAG_Obj frame_band(const Trial *trial, Surroundings surroundings, Problem *problem)
{
    const Case *where = &trial->where;
    const Shape shape = {where->m + MARGIN + MARGIN, where->n + MARGIN + MARGIN, where->kl,
                         .ku = where->ku};
    const FLAG_Obj frame = matrix_create_shaped(where->type, shape, surroundings == NUMBERS);
    problem->A = FLAG_Obj_as_band(FLAG_Obj_view(frame, MARGIN, MARGIN, where->m, where->n),
                                  where->kl, where->ku);
    if (surroundings == NUMBERS) {
        band_randomize(with_fill(where, frame));
        problem_reset_operand(problem, 0);
        return frame;
    }

    const FLAG_Dim ku = operation_is_triangular(trial->candidate->operation) ? 0 : where->ku;
    void *input = matrix_download(FLAG_Obj_as_band(problem->input, where->kl, ku));
    require(FLAG_Set(FLAG_Scalar(NAN), frame));
    matrix_set(FLAG_Obj_as_band(problem->A, where->kl, ku), input);
    free(input);
    return frame;
}

/* The frame in host memory, as a dense matrix. */
static void *picture_of(const Trial *trial, FLAG_Obj frame)
{
    if (!FLAG_Obj_is_band(frame))
        return matrix_download(frame);
    FLAG_Obj dense = band_expand(with_fill(&trial->where, frame));
    void *elements = matrix_download(dense);
    require(FLAG_Obj_free(&dense));
    return elements;
}

static FLAG_Obj frame_input(const Trial *trial, Surroundings surroundings, Problem *problem)
{
    const Case *where = &trial->where;
    if (where->banded)
        return frame_band(trial, surroundings, problem);
    const FLAG_Obj frame =
        matrix_create(where->type, where->m + MARGIN + MARGIN, where->n + MARGIN + MARGIN);
    problem->A = FLAG_Obj_view(frame, MARGIN, MARGIN, where->m, where->n);
    require(surroundings == NANS ? FLAG_Set(FLAG_Scalar(NAN), frame) : FLAG_Random_matrix(frame));
    if (surroundings == NANS && operation_is_triangular(trial->candidate->operation))
        require(FLAG_Copyr(problem->uplo, problem->input, problem->A));
    else
        require(FLAG_Copy(problem->input, problem->A));
    return frame;
}

static FLAG_Obj frame_vector(const Operation *operation, Problem *problem)
{
    if (operation_operand_count(operation) == 1)
        return matrix_create(FLAG_INT, 0, 1);
    FLAG_Obj *const vector = &problem->operand[1];
    const FLAG_Dim steps = FLAG_Obj_length(*vector);
    const FLAG_Obj frame = *vector =
        matrix_create(FLAG_Obj_datatype(*vector), steps + MARGIN + MARGIN, 1);
    problem_reset_operand(problem, 1);
    *vector = FLAG_Obj_view(frame, MARGIN, 0, steps, 1);
    return frame;
}

static size_t vector_element_bytes(const Trial *trial)
{
    return FLAG_Obj_datatype_size(
        operation_has_reflectors(trial->candidate->operation) ? trial->where.type : FLAG_INT);
}

static size_t place(const Trial *trial, FLAG_Dim i, FLAG_Dim j)
{
    return (size_t)(i + MARGIN + (j + MARGIN) * (trial->where.m + MARGIN + MARGIN));
}

static Factors factors_of(const Trial *trial, const Run *outcome)
{
    const size_t corner = place(trial, 0, 0) * FLAG_Obj_datatype_size(trial->where.type);
    const void *vector = (const char *)outcome->vector + MARGIN * vector_element_bytes(trial);
    const bool reflectors = operation_has_reflectors(trial->candidate->operation);
    return (Factors){&trial->where, (const char *)outcome->after + corner,
                     trial->where.m + MARGIN + MARGIN, .pivots = reflectors ? NULL : vector,
                     .scalars = reflectors ? vector : NULL};
}

/* An error that is not numerical stays in the status, and leaves `after` NULL. */
static Run run(const Trial *trial, Surroundings surroundings, bool traced)
{
    const Operation *operation = trial->candidate->operation;
    Problem problem = trial->reference->problem;
    problem.nb = trial->where.nb;
    FLAG_Obj frame = frame_input(trial, surroundings, &problem);
    FLAG_Obj vector_frame = frame_vector(operation, &problem);
    Run outcome = {.before = picture_of(trial, frame),
                   .shared_rows = trial->where.m,
                   .shared_steps = case_steps(&trial->where)};
    if (operation_has_pivots(operation) || operation_has_reflectors(operation))
        outcome.vector_before = matrix_download(vector_frame);

    require(FLAG_Set_strategy(trial->where.strategy));
    if (traced)
        require(FLAG_Trace_start());
    outcome.error = candidate_run(trial->candidate, &trial->where, &problem);
    outcome.returned = *trial->candidate->returned;
    outcome.failed_column = FLAG_Status_index();
    if (traced)
        FLAG_Trace_stop(); /* if it fails, the finding has fewer details */

    if (!outcome.error || is_numerical(outcome.error)) {
        FLAG_Status_clear();
        outcome.after = picture_of(trial, frame);
    }
    if (outcome.after && outcome.vector_before) {
        outcome.vector = matrix_download(vector_frame);
        outcome.residual = problem_residual(&problem);
        const Factors factors = factors_of(trial, &outcome);
        if (factors.pivots)
            outcome.shared_rows = pivoting_shared_rows(&factors, trial->reference->pivots);
        else
            outcome.shared_steps = reflectors_shared_steps(&factors, trial->reference);
    }
    FLAG_Obj_free(&frame);
    FLAG_Obj_free(&vector_frame);
    return outcome;
}

static void run_free(Run *outcome)
{
    free(outcome->before);
    free(outcome->after);
    free(outcome->vector_before);
    free(outcome->vector);
}

/* ---- Looking at the elements ---- */

static bool is_inside(const Trial *trial, FLAG_Dim i, FLAG_Dim j)
{
    return i >= 0 && i < trial->where.m && j >= 0 && j < trial->where.n;
}

static bool is_in_other_triangle(const Trial *trial, FLAG_Dim i, FLAG_Dim j)
{
    return i < j && operation_is_triangular(trial->candidate->operation);
}

static bool is_result(const Trial *trial, FLAG_Dim i, FLAG_Dim j)
{
    const Case *where = &trial->where;
    return is_inside(trial, i, j) && !is_in_other_triangle(trial, i, j) &&
           (!where->banded || (i - j <= where->kl && j - i <= where->right));
}

static double complex found(const Trial *trial, const Run *outcome, FLAG_Dim i, FLAG_Dim j)
{
    return matrix_element(outcome->after, trial->where.type, place(trial, i, j));
}

static double complex expected(const Trial *trial, FLAG_Dim i, FLAG_Dim j)
{
    return matrix_element(trial->reference->result, trial->where.type,
                          (size_t)(i + j * trial->where.m));
}

typedef bool Test(const Trial *trial, const Run *outcome, FLAG_Dim i, FLAG_Dim j);

static bool is_changed(const Trial *trial, const Run *outcome, FLAG_Dim i, FLAG_Dim j)
{
    const size_t size = FLAG_Obj_datatype_size(trial->where.type), at = size * place(trial, i, j);
    return memcmp((const char *)outcome->before + at, (const char *)outcome->after + at, size) != 0;
}

static bool is_changed_outside(const Trial *trial, const Run *outcome, FLAG_Dim i, FLAG_Dim j)
{
    return !is_inside(trial, i, j) && is_changed(trial, outcome, i, j);
}

static bool is_changed_above(const Trial *trial, const Run *outcome, FLAG_Dim i, FLAG_Dim j)
{
    return is_inside(trial, i, j) && is_in_other_triangle(trial, i, j) &&
           is_changed(trial, outcome, i, j);
}

static bool may_differ_in_sign(const Trial *trial, const Run *outcome, FLAG_Dim i, FLAG_Dim j)
{
    return operation_has_reflectors(trial->candidate->operation) && i >= outcome->shared_steps &&
           j >= outcome->shared_steps;
}

static bool is_wrong(const Trial *trial, const Run *outcome, FLAG_Dim i, FLAG_Dim j)
{
    const bool any_sign = may_differ_in_sign(trial, outcome, i, j);
    if (!is_result(trial, i, j) || i >= outcome->shared_rows || (any_sign && i > j))
        return false;
    const double complex is = found(trial, outcome, i, j), ought = expected(trial, i, j);
    const double error = any_sign ? fabs(cabs(is) - cabs(ought)) : cabs(is - ought);
    return isnan(error) || error > trial->reference->tolerance;
}

static bool is_nan(const Trial *trial, const Run *outcome, FLAG_Dim i, FLAG_Dim j)
{
    return is_result(trial, i, j) && isnan(cabs(found(trial, outcome, i, j)));
}

/* Goes by columns, from the corner at which the loop starts. */
static Flaws search(const Trial *trial, const Run *outcome, Test *is_flawed)
{
    const FLAG_Dim m = trial->where.m, n = trial->where.n;
    Flaws flaws = {0};
    for (FLAG_Dim c = -MARGIN; c < n + MARGIN; c++) {
        for (FLAG_Dim r = -MARGIN; r < m + MARGIN; r++) {
            const FLAG_Dim i = trial->backward ? m - 1 - r : r, j = trial->backward ? n - 1 - c : c;
            if (is_flawed(trial, outcome, i, j) && flaws.count++ == 0)
                flaws = (Flaws){1, i, j};
        }
    }
    return flaws;
}

static bool has(const Trial *trial, const Run *outcome, Test *is_flawed)
{
    return search(trial, outcome, is_flawed).count > 0;
}

static bool writes_outside_vector(const Trial *trial, const Run *outcome)
{
    const size_t size = vector_element_bytes(trial), margin = MARGIN * size;
    const size_t end = margin + (size_t)case_steps(&trial->where) * size;
    const char *before = outcome->vector_before, *after = outcome->vector;
    return after &&
           (memcmp(before, after, margin) != 0 || memcmp(before + end, after + end, margin) != 0);
}

/* Other pivots or signs may be right too, and lead to other elements. */
static bool has_right_result(const Trial *trial, const Run *outcome)
{
    if (!outcome->vector)
        return !has(trial, outcome, is_wrong);
    const Factors factors = factors_of(trial, outcome);
    return (!factors.pivots || pivoting_is_sound(&factors)) && residual_passes(outcome->residual);
}

static bool is_right(const Trial *trial, const Run *outcome)
{
    return !outcome->error && outcome->returned == candidate_success(trial->candidate) &&
           has_right_result(trial, outcome) && !writes_outside_vector(trial, outcome) &&
           !has(trial, outcome, is_changed_above) && !has(trial, outcome, is_changed_outside);
}

/* ---- Telling what is wrong. Rows, columns and iterations count from 1. ---- */

static void print_number(Text *text, double complex value, FLAG_Datatype type, int digits)
{
    text_print(text, "%.*g", digits, creal(value));
    if (type == FLAG_COMPLEX || type == FLAG_DOUBLE_COMPLEX)
        text_print(text, "%+.*gi", digits, cimag(value));
}

static bool is_wrong_in_upper_factor(const Trial *trial, const Run *outcome, FLAG_Dim i, FLAG_Dim j)
{
    return i <= j && is_wrong(trial, outcome, i, j);
}

/* The two things that the loop of a band has, and that of a dense matrix has not. */
static void tell_band_habits(const Trial *trial, const Run *outcome, Flaws wrong, Finding *finding)
{
    const Case *where = &trial->where;
    if (wrong.j - wrong.i > where->ku)
        finding_add(finding, FAULT_NONE,
                    "That element is fill: the upper factor widens to kl + ku, and the window must "
                    "reach that far.");
    else if (operation_has_pivots(trial->candidate->operation) && where->nb > 1 &&
             outcome->shared_rows == where->m && !has(trial, outcome, is_wrong_in_upper_factor))
        finding_add(finding, FAULT_NONE,
                    "U and the pivots are right. In a band the multipliers stay where they were "
                    "made: FLAG_Band_LU_unswap takes them back after the loop.");
}

static void tell_wrong_element(const Trial *trial, const Run *outcome, Finding *finding)
{
    const Flaws wrong = search(trial, outcome, is_wrong);
    if (wrong.count == 0)
        return;
    if (!has(trial, outcome, is_changed))
        finding_add(finding, FAULT_WRONG_RESULT,
                    "It leaves the matrix as it was. Are its updates still to be written?");
    history_tell_block(finding, wrong.i, wrong.j);

    const double complex is = found(trial, outcome, wrong.i, wrong.j);
    const double complex ought = expected(trial, wrong.i, wrong.j);
    const int digits = cabs(is - ought) < 1e-4 * cabs(ought) ? 16 : 6;
    finding_add(finding, FAULT_WRONG_RESULT, "Element (%lld, %lld) is ", (long long)wrong.i + 1,
                (long long)wrong.j + 1);
    print_number(&finding->lines, is, trial->where.type, digits);
    text_print(&finding->lines, ", but should be ");
    print_number(&finding->lines, ought, trial->where.type, digits);
    text_print(&finding->lines, "%s.",
               may_differ_in_sign(trial, outcome, wrong.i, wrong.j) ? ", up to its sign" : "");
    history_tell_writers(finding, wrong.i, wrong.j);
    if (trial->where.banded)
        tell_band_habits(trial, outcome, wrong, finding);
}

static void tell_wrong_result(const Trial *trial, const Run *outcome, Finding *finding)
{
    if (has_right_result(trial, outcome))
        return;
    tell_wrong_element(trial, outcome, finding);
    if (!outcome->vector)
        return;
    const Factors factors = factors_of(trial, outcome);
    if (factors.pivots)
        pivoting_tell(&factors, trial->reference->pivots, finding);
    else
        reflectors_tell(&factors, finding);
    if (finding->fault)
        return;
    finding_add(finding, FAULT_WRONG_RESULT, "Its scaled residual is %.3g.", outcome->residual);
    if (factors.scalars)
        reflectors_tell_sign(&factors, trial->reference, finding);
}

static void tell_stray_writes(const Trial *trial, const Run *outcome, Finding *finding)
{
    const Flaws outside = search(trial, outcome, is_changed_outside);
    if (outside.count > 0)
        finding_add(finding, FAULT_STRAY_WRITE,
                    "It writes outside the matrix, first where element (%lld, %lld) would be.",
                    (long long)outside.i + 1, (long long)outside.j + 1);
    if (writes_outside_vector(trial, outcome))
        finding_add(finding, FAULT_STRAY_WRITE,
                    "It writes outside %s, which has min(m, n) elements.",
                    trial->candidate->operation->operands[1].name);

    const Flaws above = search(trial, outcome, is_changed_above);
    if (above.count > 0) {
        finding_add(finding, FAULT_STRAY_WRITE,
                    "It writes outside the lower triangle, first to element (%lld, %lld) in the "
                    "upper one.",
                    (long long)above.i + 1, (long long)above.j + 1);
        history_tell_writers(finding, above.i, above.j);
    }
}

static void tell_status(const Trial *trial, const Run *outcome, Finding *finding)
{
    const int success = candidate_success(trial->candidate);
    if (outcome->error)
        finding_add(finding, FAULT_WRONG_RESULT,
                    "The input is sound, yet it finds in column %lld that %s.",
                    (long long)outcome->failed_column, FLAG_Error_string(outcome->error));
    else if (outcome->returned != success)
        finding_add(finding, FAULT_WRONG_STATUS, "It returns %d, not %s, which is %d.",
                    outcome->returned, success == FLAG_SUCCESS ? "FLAG_SUCCESS" : "FLA_SUCCESS",
                    success);
}

/* Whether the NaNs around the operand have reached the result. */
static bool has_read_nans(const Trial *trial, const Run *plain, const Run *amid_nans)
{
    return (amid_nans->error && !plain->error) ||
           (has(trial, amid_nans, is_nan) && !has(trial, plain, is_nan));
}

static Finding diagnose(const Trial *trial, const Run *plain, const Run *amid_nans)
{
    Finding finding = {.where = trial->where};
    const Run *bad = is_right(trial, plain) ? amid_nans : plain;
    tell_stray_writes(trial, bad, &finding);
    if (has_read_nans(trial, plain, amid_nans) && trial->where.banded)
        finding_add(&finding, FAULT_STRAY_READ,
                    "It reads outside the %sband: NaNs that were put there reach the result.\n"
                    "  FLAG_Band_clear_beyond zeros the corners of blocks, and the room for fill.",
                    operation_is_triangular(trial->candidate->operation) ? "lower half of the "
                                                                         : "");
    else if (has_read_nans(trial, plain, amid_nans))
        finding_add(&finding, FAULT_STRAY_READ,
                    "It reads outside %s: NaNs that were put there reach the result.",
                    operation_is_triangular(trial->candidate->operation) ? "the lower triangle"
                                                                         : "the matrix");
    tell_wrong_result(trial, bad, &finding);
    tell_status(trial, bad, &finding);
    return finding;
}

Finding trial_error(const Case *where)
{
    Finding finding = {.where = *where};
    finding_add(&finding, FAULT_ERROR, "%s", FLAG_Status_message());
    if (strstr(FLAG_Status_message(), "out of range"))
        pivoting_tell_convention(&finding);
    FLAG_Status_clear();
    return finding;
}

Finding trial_result(const Candidate *candidate, const Reference *reference, const Case *where)
{
    Trial trial = {.candidate = candidate, .reference = reference, .where = *where};
    Finding finding = {.where = *where};
    Run plain = run(&trial, NUMBERS, false);
    Run amid_nans = plain.after ? run(&trial, NANS, false) : (Run){0};
    if (!amid_nans.after) {
        finding = trial_error(where);
    } else if (!is_right(&trial, &plain) || !is_right(&trial, &amid_nans)) {
        Run traced = run(&trial, NUMBERS, true);
        FLAG_Status_clear();
        trial.backward = history_is_backward();
        finding = diagnose(&trial, &plain, &amid_nans);
        run_free(&traced);
    }
    run_free(&plain);
    run_free(&amid_nans);
    return finding;
}
