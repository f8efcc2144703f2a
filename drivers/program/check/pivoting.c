/* Rows, columns and pivots count from 1 in the messages. */
#include "pivoting.h"

#include <complex.h>
#include <float.h>
#include <math.h>

/* For the rounding of a product with the pivot's reciprocal, in either precision. */
static const double slack = 1 + 8 * FLT_EPSILON;

typedef struct Multiplier {
    FLAG_Dim i, j;
    double size; /* 0 if there is none */
} Multiplier;

static bool is_in_range(const Case *where, FLAG_Dim j, FLAG_Dim pivot)
{
    return pivot >= 0 && j + pivot <= case_last_row(where, j);
}

/* A complex pivot has the largest |re| + |im|, which is up to sqrt(2) times its modulus. */
static double bound(const Case *where)
{
    return where->type == FLAG_COMPLEX || where->type == FLAG_DOUBLE_COMPLEX ? M_SQRT2 : 1;
}

/* The largest in the first column that has one above the bound. */
static Multiplier find_large_multiplier(const Factors *factors)
{
    const Case *where = factors->where;
    Multiplier large = {0};
    for (FLAG_Dim j = 0; j < case_steps(where) && large.size == 0; j++) {
        for (FLAG_Dim i = j + 1; i <= case_last_row(where, j); i++) {
            const double size = cabs(snapshot_value(factors->A, factors->member, i, j));
            if (size > slack * bound(where) && size > large.size)
                large = (Multiplier){i, j, size};
        }
    }
    return large;
}

bool pivoting_is_sound(const Factors *factors)
{
    for (FLAG_Dim j = 0; j < case_steps(factors->where); j++)
        if (!is_in_range(factors->where, j, factors->pivots[j]))
            return false;
    return find_large_multiplier(factors).size == 0;
}

static int32_t expected_pivot(const Factors *factors, FLAG_Dim j)
{
    return *(const int32_t *)snapshot_at(&factors->reference->result[1], factors->member, j, 0);
}

FLAG_Dim pivoting_shared_rows(const Factors *factors)
{
    for (FLAG_Dim j = 0; j < case_steps(factors->where); j++)
        if (factors->pivots[j] != expected_pivot(factors, j))
            return j;
    return factors->where->shape.m;
}

void pivoting_tell_convention(Finding *finding)
{
    finding_add(finding, FAULT_NONE,
                "A pivot counts the rows down from the diagonal, so 0 means no exchange.");
}

static void tell_pivot(const Case *where, long long j, long long is, long long ought,
                       Finding *finding)
{
    if (is == UNWRITTEN_PIVOT) {
        finding_add(finding, FAULT_WRONG_PIVOT,
                    "It never writes pivot %lld. %s finds the pivots of an iteration.", j + 1,
                    where->nb ? "FLAG_LU_piv_panel" : "FLAG_Amax");
        return;
    }
    if (is_in_range(where, j, is))
        finding_add(finding, FAULT_WRONG_PIVOT,
                    "Pivot %lld is %lld, for row %lld, but should be %lld: row %lld has the "
                    "largest element of the updated column.",
                    j + 1, is, j + is + 1, ought, j + ought + 1);
    else
        finding_add(finding, FAULT_WRONG_PIVOT,
                    "Pivot %lld is %lld, outside its range of 0 to %lld, and should be %lld.",
                    j + 1, is, (long long)case_last_row(where, j) - j, ought);

    if (is == j + ought || is == j + ought + 1)
        finding_add(finding, FAULT_NONE, "That is the number of the right row%s.",
                    is == j + ought ? ", from 0" : ", as LAPACK has it");
    pivoting_tell_convention(finding);
}

void pivoting_tell(const Factors *factors, Finding *finding)
{
    const Case *where = factors->where;
    const FLAG_Dim j = pivoting_shared_rows(factors);
    if (j < case_steps(where))
        tell_pivot(where, j, factors->pivots[j], expected_pivot(factors, j), finding);

    const Multiplier large = find_large_multiplier(factors);
    if (large.size == 0)
        return;
    finding_add(finding, FAULT_WRONG_PIVOT,
                "The multiplier at (%lld, %lld) has magnitude %.6g, and partial pivoting allows "
                "%.3g.",
                (long long)large.i + 1, (long long)large.j + 1, large.size, bound(where));
    finding_add(finding, FAULT_NONE,
                "Does it search the whole column, down to the last row, and exchange the rows "
                "before it divides?");
}
