/* Rows and columns count from 1 in the messages. */
#include "diagnosis.h"

#include "measure/residual.h"
#include "reflectors.h"

static bool is_the_matrix(const Operation *operation, int k)
{
    return k == 0 && operation_builtin(operation)->bare;
}

const char *diagnosis_name(const Operation *operation, int k)
{
    return is_the_matrix(operation, k) ? "the matrix" : operation->operands[k].name;
}

/* Appends "(2, 1)", or "(2, 1) of C". */
static void print_element(Text *text, const Inspection *inspection, Element element)
{
    const Operation *operation = inspection->where->operation;
    text_print(text, "(%lld, %lld)", (long long)element.i + 1, (long long)element.j + 1);
    if (!is_the_matrix(operation, element.operand))
        text_print(text, " of %s", operation->operands[element.operand].name);
    if (inspection->where->shape.members > 0)
        text_print(text, " in member %lld", (long long)inspection->member);
}

static bool find(const Inspection *inspection, History *history, Flaw *flaw, Element *element)
{
    return inspection_find(inspection, flaw, history_order(history, element->operand), element);
}

/* ---- Stray writes ---- */

static void tell_stray_writes_to(const Inspection *inspection, History *history, int k,
                                 Finding *finding)
{
    const Operation *operation = inspection->where->operation;
    const bool lower = operand_uplo(&operation->operands[k]) == FLAG_LOWER_TRIANGULAR;
    Element element = {.operand = k};
    if (find(inspection, history, is_changed_outside, &element))
        finding_add(finding, FAULT_STRAY_WRITE,
                    "It writes outside %s, first where element (%lld, %lld) would be.",
                    diagnosis_name(operation, k), (long long)element.i + 1,
                    (long long)element.j + 1);

    if (find(inspection, history, is_changed_input, &element))
        finding_add(finding, FAULT_STRAY_WRITE,
                    "It writes to %s, which is an input, first to element ",
                    operation->operands[k].name);
    else if (find(inspection, history, is_changed_triangle, &element))
        finding_add(finding, FAULT_STRAY_WRITE,
                    "It writes outside the %s triangle, first to element ",
                    lower ? "lower" : "upper");
    else
        return;
    print_element(&finding->lines, inspection, element);
    text_print(&finding->lines, ".");
    history_tell_writers(history, element, finding);
}

void diagnosis_tell_stray_writes(const Inspection *inspection, History *history, Finding *finding)
{
    for (int k = 0; inspection->where->operation->operands[k].name; k++)
        tell_stray_writes_to(inspection, history, k, finding);
}

/* ---- Wrong results ---- */

static void print_number(Text *text, double complex value, FLAG_Datatype type, int digits)
{
    text_print(text, "%.*g", digits, creal(value));
    if (type == FLAG_COMPLEX || type == FLAG_DOUBLE_COMPLEX)
        text_print(text, "%+.*gi", digits, cimag(value));
}

static void tell_values(const Inspection *inspection, Element wrong, Finding *finding)
{
    const Operation *operation = inspection->where->operation;
    const FLAG_Datatype type = inspection->observation->after[wrong.operand].type;
    const double complex is = inspection_found(inspection, wrong);
    const double complex ought = inspection_expected(inspection, wrong);
    const int digits = cabs(is - ought) < 1e-4 * cabs(ought) ? 16 : 6;
    const bool is_due = operation_is_unique(operation) || inspection->factors.where;
    Text *text = &finding->lines;

    finding_add(finding, FAULT_WRONG_RESULT, "Element ");
    print_element(text, inspection, wrong);
    text_print(text, " is ");
    if (operand_is_read(&operation->operands[wrong.operand]) || is_changed(inspection, wrong))
        print_number(text, is, type, digits);
    else
        text_print(text, "unwritten or NaN");
    text_print(text, is_due ? ", but should be " : ", where the reference has ");
    print_number(text, ought, type, digits);
    text_print(text, "%s.", may_differ_in_sign(inspection, wrong) ? ", up to its sign" : "");
}

static bool is_wrong_in_upper_factor(const Inspection *inspection, Element element)
{
    return element.i <= element.j && is_wrong(inspection, element);
}

/* The two things that the loop of a band has, and that of a dense matrix has not. */
static void tell_band_habits(const Inspection *inspection, Element wrong, Finding *finding)
{
    const Case *where = inspection->where;
    if (wrong.j - wrong.i > where->shape.ku)
        finding_add(finding, FAULT_NONE,
                    "That element is fill: the upper factor widens to kl + ku, and the window must "
                    "reach that far.");
    else if (inspection->factors.pivots && where->nb > 1 &&
             inspection->shared_rows == where->shape.m &&
             !inspection_has(inspection, is_wrong_in_upper_factor))
        finding_add(finding, FAULT_NONE,
                    "U and the pivots are right. In a band the multipliers stay where they were "
                    "made: FLAG_Band_LU_unswap takes them back after the loop.");
}

/* Among the operands' first flaws, the one that the loop reaches first. */
static bool find_first(const Inspection *inspection, History *history, Flaw *flaw, Element *first)
{
    FLAG_Dim earliest = -1;
    for (Element element = {0}; inspection->where->operation->operands[element.operand].name;
         element.operand++) {
        if (!find(inspection, history, flaw, &element))
            continue;
        const FLAG_Dim iteration = history_iteration(history, element);
        if (earliest < 0 || (iteration > 0 && iteration < earliest)) {
            earliest = iteration;
            *first = element;
        }
    }
    return earliest >= 0;
}

static void tell_wrong_element(const Inspection *inspection, History *history, Finding *finding)
{
    const Operation *operation = inspection->where->operation;
    const bool is_all_due = operation_is_unique(operation) || inspection->factors.where;
    Element wrong = {0};
    if ((is_all_due || !find_first(inspection, history, is_nan, &wrong)) &&
        !find_first(inspection, history, is_wrong, &wrong))
        return;
    if (!inspection_has(inspection, is_changed))
        finding_add(finding, FAULT_WRONG_RESULT,
                    "It leaves %s as it was. Are its updates still to be written?",
                    diagnosis_name(operation, wrong.operand));
    history_tell_block(history, wrong, finding);
    tell_values(inspection, wrong, finding);
    history_tell_writers(history, wrong, finding);
    if (operation_is_builtin(operation) && operation_is_banded(operation))
        tell_band_habits(inspection, wrong, finding);
}

void diagnosis_tell_wrong_result(const Inspection *inspection, History *history, Finding *finding)
{
    const Operation *operation = inspection->where->operation;
    const Factors *factors = &inspection->factors;
    const double residual = inspection->observation->residual;
    if (inspection_finds_result_sound(inspection) && residual_passes(residual))
        return;
    const size_t told = finding->lines.length;
    tell_wrong_element(inspection, history, finding);
    if (factors->pivots)
        pivoting_tell(factors, finding);
    if (factors->scalars)
        reflectors_tell(factors, finding);

    const bool is_own = !operation_is_builtin(operation);
    if (!residual_passes(residual) &&
        (finding->lines.length == told || (is_own && !isnan(residual)))) {
        finding_add(finding, FAULT_WRONG_RESULT, "Its scaled residual is %.3g.", residual);
        if (factors->scalars)
            reflectors_tell_sign(factors, finding);
    } else if (is_own && inspection->observation->has_residual && residual_passes(residual) &&
               !inspection_has(inspection, is_nan)) {
        finding_add(finding, FAULT_WRONG_RESULT,
                    "Its residual passes all the same. If right results may differ, set "
                    ".not_unique in %s.",
                    operation_path(operation));
    }
}
