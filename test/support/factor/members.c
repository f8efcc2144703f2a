#include "members.h"

#include <math.h>

#include "support/chance.h"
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

dense *new_members(FLAG_Dim count)
{
    return scratch_memory((size_t)(count + 1) * sizeof(dense));
}

FLAG_Obj batch_of(FLAG_Datatype type, const dense *members, FLAG_Dim count)
{
    const FLAG_Dim m = members->m, n = members->n;
    FLAG_Obj A = chance_coin() ? scratch_batch(type, m, n, count)
                               : FLAG_Obj_transposed(scratch_batch(type, n, m, count));
    void *buffer = poisoned_buffer(type, m * n * count + 1);
    for (FLAG_Dim k = 0; k < count; k++)
        FOR_EACH_ENTRY (i, j, members[k]) {
            store(type, buffer, i + (j + k * n) * m, at(members[k], i, j)->value);
            at(members[k], i, j)->value = load(type, buffer, i + (j + k * n) * m);
        }
    assert_success(FLAG_Obj_set_from_buffer(buffer, &A));
    return A;
}

dense *members_of(FLAG_Obj A)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    const FLAG_Dim m = FLAG_Obj_length(A), n = FLAG_Obj_width(A), count = FLAG_Obj_member_count(A);
    void *buffer = poisoned_buffer(type, m * n * count + 1);
    dense *members = new_members(count);
    assert_success(FLAG_get_from_Obj(&A, buffer));
    for (FLAG_Dim k = 0; k < count; k++) {
        members[k] = filled(m, n, 0);
        FOR_EACH_ENTRY (i, j, members[k])
            at(members[k], i, j)->value = load(type, buffer, i + (j + k * n) * m);
    }
    return members;
}

statuses statuses_of(FLAG_Obj A)
{
    const size_t count = (size_t)FLAG_Obj_member_count(A);
    const statuses s = {scratch_memory(count * sizeof *s.codes),
                        scratch_memory(count * sizeof *s.indices)};
    assert_success(FLAG_Batch_status(A, s.codes, s.indices));
    return s;
}

bool are_same(dense A, dense B)
{
    FOR_EACH_ENTRY (i, j, A) {
        const double complex a = at(A, i, j)->value, b = at(B, i, j)->value;
        if (a != b && !(isnan(creal(a)) && isnan(creal(b))))
            return false;
    }
    return true;
}

static bool is_batched;

int enter_batched_test(void **state)
{
    is_batched = true;
    return enter_test(state);
}

int leave_batched_test(void **state)
{
    is_batched = false;
    return leave_test(state);
}

void begin_batches(void)
{
    if (is_batched)
        place_in_batches(BATCHED_MEMBERS, BATCHED_SUBJECT);
}

void end_batches(void)
{
    if (is_batched)
        place_in_batches(0, 0);
}
