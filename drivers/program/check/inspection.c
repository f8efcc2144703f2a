#include "inspection.h"

#include <math.h>

#include "reflectors.h"

Inspection inspection_of(const Case *where, const Reference *reference,
                         const Observation *observation, FLAG_Dim member)
{
    const Operation *operation = where->operation;
    Inspection inspection = {
        where, reference, observation, member, .shared_rows = INT64_MAX, .shared_steps = INT64_MAX};
    const bool pivots = operation_is_lu(operation);
    if (!pivots && !operation_has_reflectors(operation))
        return inspection;

    const void *vector = snapshot_at(&observation->after[1], member, 0, 0);
    Factors *factors = &inspection.factors;
    *factors = (Factors){where, &observation->after[0], reference, .member = member};
    if (pivots) {
        factors->pivots = vector;
        inspection.shared_rows = pivoting_shared_rows(factors);
    } else {
        factors->scalars = vector;
        inspection.shared_steps = reflectors_shared_steps(factors);
    }
    return inspection;
}

double complex inspection_found(const Inspection *inspection, Element element)
{
    return snapshot_value(&inspection->observation->after[element.operand], inspection->member,
                          element.i, element.j);
}

double complex inspection_expected(const Inspection *inspection, Element element)
{
    return snapshot_value(&inspection->reference->result[element.operand], inspection->member,
                          element.i, element.j);
}

/* ---- Where an element lies ---- */

static const FLAG_Operand *described(const Inspection *inspection, Element element)
{
    return &inspection->where->operation->operands[element.operand];
}

static bool is_inside(const Inspection *inspection, Element element)
{
    const Snapshot *snapshot = &inspection->observation->after[element.operand];
    return element.i >= 0 && element.i < snapshot->m && element.j >= 0 && element.j < snapshot->n;
}

static bool is_in_other_triangle(const Inspection *inspection, Element element)
{
    const FLAG_Uplo uplo = operand_uplo(described(inspection, element));
    return (uplo == FLAG_LOWER_TRIANGULAR && element.i < element.j) ||
           (uplo == FLAG_UPPER_TRIANGULAR && element.i > element.j);
}

/* Whether a user's operation fills its band in is for its residual to know. */
static bool counts(const Inspection *inspection, Element element)
{
    const Case *where = inspection->where;
    const FLAG_Dim below = element.i - element.j;
    return is_inside(inspection, element) && !is_in_other_triangle(inspection, element) &&
           (!described(inspection, element)->band ||
            (below <= where->shape.kl &&
             -below <=
                 (operation_is_builtin(where->operation) ? case_right(where) : where->shape.ku)));
}

static bool is_result(const Inspection *inspection, Element element)
{
    return operand_is_result(described(inspection, element)) && counts(inspection, element);
}

/* ---- Flaws ---- */

bool is_changed(const Inspection *inspection, Element element)
{
    const Snapshot *before = &inspection->observation->before[element.operand];
    const Snapshot *after = &inspection->observation->after[element.operand];
    return memcmp(snapshot_at(before, inspection->member, element.i, element.j),
                  snapshot_at(after, inspection->member, element.i, element.j),
                  FLAG_Obj_datatype_size(after->type)) != 0;
}

bool is_changed_outside(const Inspection *inspection, Element element)
{
    return !is_inside(inspection, element) && is_changed(inspection, element);
}

bool is_changed_triangle(const Inspection *inspection, Element element)
{
    return is_in_other_triangle(inspection, element) && is_inside(inspection, element) &&
           is_changed(inspection, element);
}

bool is_changed_input(const Inspection *inspection, Element element)
{
    return described(inspection, element)->access == FLAG_IN && counts(inspection, element) &&
           is_changed(inspection, element);
}

static bool has_nan(double complex value)
{
    return isnan(creal(value)) || isnan(cimag(value));
}

bool is_nan(const Inspection *inspection, Element element)
{
    return is_result(inspection, element) && has_nan(inspection_found(inspection, element)) &&
           !has_nan(inspection_expected(inspection, element));
}

bool may_differ_in_sign(const Inspection *inspection, Element element)
{
    return element.i >= inspection->shared_steps && element.j >= inspection->shared_steps;
}

/* Pivots and reflectors are judged by what they mean. */
bool is_wrong(const Inspection *inspection, Element element)
{
    const bool any_sign = may_differ_in_sign(inspection, element);
    if (!is_result(inspection, element) || (inspection->factors.where && element.operand > 0) ||
        element.i >= inspection->shared_rows || (any_sign && element.i > element.j))
        return false;
    const double complex is = inspection_found(inspection, element);
    const double complex ought = inspection_expected(inspection, element);
    if (is == ought || has_nan(ought))
        return false;
    const double error = any_sign ? fabs(cabs(is) - cabs(ought)) : cabs(is - ought);
    return isnan(error) || error > inspection->reference->tolerance[element.operand];
}

/* ---- Searching ---- */

bool inspection_find(const Inspection *inspection, Flaw *flaw, Order order, Element *element)
{
    const Snapshot *after = &inspection->observation->after[element->operand];
    const FLAG_Dim m = after->m, n = after->n;
    for (FLAG_Dim slow = -MARGIN; slow < (order.by_rows ? m : n) + MARGIN; slow++) {
        for (FLAG_Dim fast = -MARGIN; fast < (order.by_rows ? n : m) + MARGIN; fast++) {
            const FLAG_Dim r = order.by_rows ? slow : fast, c = order.by_rows ? fast : slow;
            element->i = order.upward ? m - 1 - r : r;
            element->j = order.leftward ? n - 1 - c : c;
            if (flaw(inspection, *element))
                return true;
        }
    }
    return false;
}

/* Most calls are right, so the operands that cannot have a flaw are worth skipping. */
static bool has_among(const Inspection *inspection, Flaw *flaw, bool (*among)(const FLAG_Operand *))
{
    const FLAG_Operand *operands = inspection->where->operation->operands;
    for (int k = 0; operands[k].name; k++)
        if ((!among || among(&operands[k])) &&
            inspection_find(inspection, flaw, (Order){0}, &(Element){.operand = k}))
            return true;
    return false;
}

bool inspection_has(const Inspection *inspection, Flaw *flaw)
{
    return has_among(inspection, flaw, NULL);
}

bool inspection_finds_result_sound(const Inspection *inspection)
{
    const bool unique = operation_is_unique(inspection->where->operation);
    return !has_among(inspection, unique ? is_wrong : is_nan, operand_is_result) &&
           (!inspection->factors.pivots || pivoting_is_sound(&inspection->factors));
}

static bool is_stray_write(const Inspection *inspection, Element element)
{
    return is_changed_outside(inspection, element) || is_changed_triangle(inspection, element) ||
           is_changed_input(inspection, element);
}

bool inspection_finds_stray_write(const Inspection *inspection)
{
    return inspection_has(inspection, is_stray_write);
}
