#include "members.h"

#include <math.h>

#include "support/element.h"
#include "support/harness.h"
#include "support/scratch.h"
#include "system.h"

dense member_of_kind(member_kind kind, FLAG_Datatype type, FLAG_Dim n)
{
    const dense A = kind == GENERAL ? random_dense(n, n) : definite(n);
    const dense row = window(A, 1, 0, 1, n), column = window(A, 0, 1, n, 1);
    switch (kind) {
    case GENERAL: /* well conditioned, but it needs pivoting */
        for (FLAG_Dim i = 0; i < n; i++)
            at(A, i, (i + 1) % n)->value += 2 * sqrt((double)n) + 2;
        return A;
    case INDEFINITE:
        at(A, 1, 1)->value *= -1;
        return A;
    case WITH_ZERO_COLUMN:
        assign(column, filled(n, 1, 0));
        return A;
    case BADLY_SCALED:
        assign(row, scaled(0x1p-32, row));
        assign(column, scaled(0x1p-32, column));
        return A;
    case WITH_NAN:
        at(A, 1, 0)->value = at(A, 0, 1)->value = NAN;
        return A;
    case WITH_INFINITY:
        at(A, n - 1, n - 1)->value = INFINITY;
        return A;
    case NEAR_UNDERFLOW:
        return scaled(is_single(type) ? 0x1p-115 : 0x1p-1000, A);
    case NEAR_OVERFLOW:
        return scaled(is_single(type) ? 0x1p115 : 0x1p1000, A);
    case GROWING:
        FOR_EACH_ENTRY (i, j, A)
            at(A, i, j)->value = i == j || j == n - 1 ? 1 : i > j ? -1 : 0;
        return A;
    default:
        return A;
    }
}

FLAG_Obj batch_in(layout where, FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim count)
{
    place_in_batches(count, 0);
    const FLAG_Obj A = place(type, where, filled(m, n, 0))->view;
    place_in_batches(0, 0);
    return A;
}

void set_member(FLAG_Obj A, FLAG_Dim k, dense value)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    void *buffer = poisoned_buffer(type, value.m * value.n);
    FOR_EACH_ENTRY (i, j, value)
        store(type, buffer, i + j * value.m, at(value, i, j)->value);
    FLAG_Obj member = FLAG_Obj_member(A, k);
    assert_success(FLAG_Obj_set_from_buffer(buffer, &member));
}

double complex scalar_of(FLAG_Obj alpha, FLAG_Dim k)
{
    return at(contents(FLAG_Obj_member(alpha, k)), 0, 0)->value;
}

bool agree(double figure, double expected, double part)
{
    return isnan(expected) ? isnan(figure)
                           : figure == expected || fabs(figure - expected) <= part * fabs(expected);
}
