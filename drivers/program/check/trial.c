#include "trial.h"

#include <stdlib.h>

#include "diagnosis.h"
#include "measure/residual.h"
#include "try/child.h"

static const uint32_t all = UINT32_MAX;

typedef struct Trial {
    const Candidate *candidate;
    const Reference *reference;
    const Case *where;
} Trial;

static Observation run(const Trial *trial, Poison poison, Extra extra)
{
    return observation_of(trial->candidate, trial->reference, trial->where, poison, extra);
}

static Inspection inspect(const Trial *trial, const Observation *observation, FLAG_Dim member)
{
    return inspection_of(trial->where, trial->reference, observation, member);
}

/* The first member with an element that is amiss, or -1. */
static FLAG_Dim flawed_member(const Trial *trial, const Observation *observation)
{
    for (FLAG_Dim k = 0; k == 0 || k < trial->where->shape.members; k++) {
        const Inspection inspection = inspect(trial, observation, k);
        if (!inspection_finds_result_sound(&inspection) ||
            inspection_finds_stray_write(&inspection))
            return k;
    }
    return -1;
}

static bool is_right(const Trial *trial, const Observation *observation)
{
    return !observation->ending.kept &&
           observation->ending.returned == candidate_success(trial->candidate) &&
           residual_passes(observation->residual) && flawed_member(trial, observation) < 0;
}

/* ---- Stray reads ---- */

/* Whether the poison spoils an element that the variant writes, or makes it fail. */
static bool spreads(const Trial *trial, const Observation *clean, Poison poison)
{
    Observation poisoned = run(trial, poison, NOTHING_MORE);
    FLAG_Status_clear();
    bool spread = poisoned.ending.kept && !clean->ending.kept;
    const Inspection without = inspect(trial, clean, 0);
    for (int k = 0; poisoned.is_finished && trial->where->operation->operands[k].name; k++) {
        const Inspection with = inspect(trial, &poisoned, 0);
        const bool is_read = operand_is_read(&trial->where->operation->operands[k]);
        for (Element e = {.operand = k}; e.j < clean->after[k].n; e.j++)
            for (e.i = 0; e.i < clean->after[k].m; e.i++)
                spread |= is_nan(&with, e) && !is_nan(&without, e) &&
                          (is_read || is_changed(&without, e));
    }
    observation_free(&poisoned);
    return spread;
}

static void tell_read_around(const Operation *operation, int k, Finding *finding)
{
    const FLAG_Operand *operand = &operation->operands[k];
    const FLAG_Uplo uplo = operand_uplo(operand);
    const char *half = uplo == FLAG_LOWER_TRIANGULAR ? "lower" : "upper";
    Text *text = &finding->lines;
    finding_add(finding, FAULT_STRAY_READ, "It reads outside ");
    if (uplo)
        text_print(text, operand->band ? "the %s half of " : "the %s triangle of ", half);
    text_print(text, "%s: NaNs that were put there reach the result.",
               operand->band ? "the band" : diagnosis_name(operation, k));
    if (operand->band)
        finding_add(finding, FAULT_NONE,
                    "FLAG_Band_clear_beyond zeros the corners of blocks, and the room for fill.");
}

/* Poisons one place at a time. */
static void tell_stray_reads(const Trial *trial, Finding *finding)
{
    const Operation *operation = trial->where->operation;
    Observation clean = run(trial, (Poison){0}, NOTHING_MORE);
    FLAG_Status_clear();
    for (int k = 0; clean.is_finished && operation->operands[k].name; k++) {
        const FLAG_Operand *operand = &operation->operands[k];
        if (spreads(trial, &clean, (Poison){.around = 1U << k}))
            tell_read_around(operation, k, finding);
        if (!operand_is_read(operand) && !operation_builtin(operation)->bare &&
            spreads(trial, &clean, (Poison){.inside = 1U << k}))
            finding_add(finding, FAULT_STRAY_READ,
                        "It reads %s before it writes it: the NaNs that it starts with reach the "
                        "result.",
                        operand->name);
    }
    observation_free(&clean);
}

/* ---- Findings ---- */

static void tell_status(const Trial *trial, const Ending *ending, Finding *finding)
{
    const int success = candidate_success(trial->candidate);
    if (ending->kept)
        finding_add(finding, FAULT_WRONG_RESULT,
                    "The input is sound, yet it finds in column %lld that %s.",
                    (long long)ending->failed_column, FLAG_Error_string(ending->kept));
    else if (ending->returned != success)
        finding_add(finding, FAULT_WRONG_STATUS, "It returns %d, not %s, which is %d.",
                    ending->returned, success == FLAG_SUCCESS ? "FLAG_SUCCESS" : "FLA_SUCCESS",
                    success);
}

/* Leaves the context with the trace of one more call. */
static History retrace(const Trial *trial, Poison poison)
{
    Observation traced = run(trial, poison, WITH_TRACE);
    FLAG_Status_clear();
    observation_free(&traced);
    return history_of(&trial->reference->problem, trial->where);
}

static Finding diagnose(const Trial *trial, const Observation *bad)
{
    Finding finding = {.where = *trial->where};
    const int returned = bad->ending.returned;
    if (!bad->ending.kept && trial->candidate->convention != RETURNS_LIBFLAME &&
        (returned == FLAG_ERROR_SHAPE || returned == FLAG_ERROR_ARGUMENT)) {
        finding_add(&finding, FAULT_DECLINED, "It returns %d: %s.", returned,
                    FLAG_Error_string((FLAG_Error)returned));
        return finding;
    }

    FLAG_Dim member = flawed_member(trial, bad);
    for (FLAG_Dim k = 0; member < 0 && k < trial->where->shape.members; k++) {
        const Inspection other = inspect(trial, bad, k);
        member = inspection_has(&other, is_wrong) ? k : -1;
    }
    const Inspection inspection = inspect(trial, bad, member < 0 ? 0 : member);
    History history = retrace(trial, (Poison){.inside = all});
    diagnosis_tell_stray_writes(&inspection, &history, &finding);
    tell_stray_reads(trial, &finding);
    diagnosis_tell_wrong_result(&inspection, &history, &finding);
    tell_status(trial, &bad->ending, &finding);
    if (!finding.fault)
        finding_add(&finding, FAULT_WRONG_RESULT, "Its result is wrong.");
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

FLAG_Error trial_call(const Variant *variant, const FLAG_Obj *operands, FLAG_Dim nb)
{
    const FLAG_Error error = candidate_call(variant, operands, nb);
    if (!error || is_numerical(error))
        return error;
    const Finding finding = trial_error(child_case());
    child_give_up(&finding);
}

/* A call that was refused has harmed nothing, so the variant can run again under a trace. */
static Finding explain_error(const Trial *trial, FLAG_Error error, Poison poison)
{
    Finding finding = trial_error(trial->where), traced = {.where = *trial->where};
    if (error == FLAG_ERROR_BACKEND || error == FLAG_ERROR_MEMORY ||
        strstr(finding.lines.bytes, "out of range"))
        return finding;
    History history = retrace(trial, poison);
    if (!history_tell_refusal(&history, &traced))
        return finding;
    free(finding.lines.bytes);
    return traced;
}

void trial_tell_leak(const Ending *ending, Finding *finding)
{
    if (ending->leaks == 1)
        finding_add(finding, FAULT_LEAK, "It leaks an object of");
    else
        finding_add(finding, FAULT_LEAK, "It leaks %lld objects, the last of",
                    (long long)ending->leaks);
    text_print(&finding->lines, " %lld x %lld.", (long long)ending->leaked_m,
               (long long)ending->leaked_n);
    finding_add(finding, FAULT_NONE,
                "On every way out, an object needs FLAG_Obj_free, and a workspace "
                "FLAG_Workspace_end.");
}

/* An object that only the first call leaves behind is one that the variant keeps for later. */
Finding trial_result(const Candidate *candidate, Reference *reference, const Case *where)
{
    const Trial trial = {candidate, reference, where};
    const Poison outputs = {.inside = all}, everywhere = {all, all};
    const Extra second = operation_is_unique(where->operation) ? NOTHING_MORE : WITH_RESIDUAL;
    Finding finding = {.where = *where};
    Observation plain = run(&trial, outputs, WITH_RESIDUAL), amid_nans = {0};
    if (plain.is_finished)
        amid_nans = run(&trial, everywhere, second);

    if (!plain.is_finished) {
        finding = explain_error(&trial, plain.ending.kept, outputs);
    } else if (!amid_nans.is_finished) {
        finding = explain_error(&trial, amid_nans.ending.kept, everywhere);
    } else if (!is_right(&trial, &plain) || !is_right(&trial, &amid_nans)) {
        reference_measure_condition(reference, where);
        if (!is_right(&trial, &plain))
            finding = diagnose(&trial, &plain);
        else if (!is_right(&trial, &amid_nans))
            finding = diagnose(&trial, &amid_nans);
    }
    if (!finding.fault && plain.ending.leaks > 0 && amid_nans.ending.leaks > 0)
        trial_tell_leak(&plain.ending, &finding);
    observation_free(&plain);
    observation_free(&amid_nans);
    return finding;
}
