/* Columns and scalars count from 1 in the messages. */
#include "reflectors.h"

#include <complex.h>
#include <float.h>
#include <math.h>

#include "measure/matrix.h"

static double complex element(const Factors *factors, FLAG_Dim i, FLAG_Dim j)
{
    return snapshot_value(factors->A, factors->member, i, j);
}

FLAG_Dim reflectors_shared_steps(const Factors *factors)
{
    const Case *where = factors->where;
    const Reference *reference = factors->reference;
    for (FLAG_Dim j = 0; j < case_steps(where); j++) {
        const double complex is = element(factors, j, j);
        const double complex ought = snapshot_value(&reference->result[0], factors->member, j, j);
        if (cabs(is - ought) > reference->tolerance[0] &&
            fabs(cabs(is) - cabs(ought)) <= reference->tolerance[0])
            return j;
    }
    return case_steps(where);
}

/* v^H v, for the reflector in column j. */
static double squared_norm(const Factors *factors, FLAG_Dim j)
{
    double sum = 1;
    for (FLAG_Dim i = j + 1; i <= case_last_row(factors->where, j); i++)
        sum += creal(conj(element(factors, i, j)) * element(factors, i, j));
    return sum;
}

/* Returns whether there was something to tell. I - tau v v^H is unitary if tau is 0, or else if
   2 Re(1 / tau) = v^H v. */
static bool tell_scalar(const Factors *factors, FLAG_Dim j, Finding *finding)
{
    const Case *where = factors->where;
    const bool single = where->type == FLAG_FLOAT || where->type == FLAG_COMPLEX;
    const double slack = 16 * (double)where->shape.m * (single ? FLT_EPSILON : DBL_EPSILON);
    const double complex tau = matrix_element(factors->scalars, where->type, (size_t)j);
    if (isnan(creal(tau))) {
        finding_add(finding, FAULT_WRONG_REFLECTOR,
                    "Element %lld of t is unwritten or NaN. %s writes those of an iteration.",
                    (long long)j + 1, where->nb ? "FLAG_QR_panel" : "FLAG_Househ");
        return true;
    }

    const double squared = squared_norm(factors, j);
    if (tau == 0 || fabs(2 * creal(1 / tau) - squared) <= slack * squared)
        return false;
    finding_add(finding, FAULT_WRONG_REFLECTOR,
                "Reflector %lld is not orthogonal: its tau has real part %.6g, and 2 / (v^H v) is "
                "%.6g.",
                (long long)j + 1, creal(tau), 2 / squared);
    finding_add(finding, FAULT_NONE,
                "A reflector is I - tau v v^H, where v is 1 on the diagonal and A's column below.");
    if (cabs(tau - squared / 2) <= slack * squared)
        finding_add(finding, FAULT_NONE, "That tau is the reciprocal, as libflame has it.");
    return true;
}

void reflectors_tell(const Factors *factors, Finding *finding)
{
    for (FLAG_Dim j = 0; j < case_steps(factors->where); j++)
        if (tell_scalar(factors, j, finding))
            return;
}

void reflectors_tell_sign(const Factors *factors, Finding *finding)
{
    const FLAG_Dim j = reflectors_shared_steps(factors);
    if (j < case_steps(factors->where))
        finding_add(finding, FAULT_NONE,
                    "Element (%lld, %lld) has another sign than FLAG's. That is right if its "
                    "reflector and its row of R go with it.",
                    (long long)j + 1, (long long)j + 1);
}
