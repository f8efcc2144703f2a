/* Part, Repart, Cont_with and Merge in all eight directions, against index arithmetic. */
#include "support/chance.h"
#include "support/element.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"

enum { ROWS, COLS };

typedef enum motion { STAYS, FORWARD, BACKWARD } motion;

/* A loop starts at one side or quadrant and takes its blocks from the opposite one. */
typedef struct direction {
    const char *name;
    motion along[2];
    int start, source;
} direction;

static const direction directions[] = {
    {"top to bottom", {FORWARD, STAYS}, FLAG_TOP, FLAG_BOTTOM},
    {"bottom to top", {BACKWARD, STAYS}, FLAG_BOTTOM, FLAG_TOP},
    {"left to right", {STAYS, FORWARD}, FLAG_LEFT, FLAG_RIGHT},
    {"right to left", {STAYS, BACKWARD}, FLAG_RIGHT, FLAG_LEFT},
    {"TL to BR", {FORWARD, FORWARD}, FLAG_TL, FLAG_BR},
    {"BR to TL", {BACKWARD, BACKWARD}, FLAG_BR, FLAG_TL},
    {"TR to BL", {FORWARD, BACKWARD}, FLAG_TR, FLAG_BL},
    {"BL to TR", {BACKWARD, FORWARD}, FLAG_BL, FLAG_TR},
};

/* The views of a loop. A dimension that is not partitioned uses index 0 alone. */
typedef struct loop {
    direction way;
    FLAG_Obj P[2][2], A[3][3];
} loop;

static FLAG_Error part(loop *l, FLAG_Obj A, FLAG_Dim mb, FLAG_Dim nb)
{
    FLAG_Obj(*P)[2] = l->P;
    if (l->way.along[COLS] == STAYS)
        return FLAG_Part_2x1(A, &P[0][0], &P[1][0], mb, l->way.start);
    if (l->way.along[ROWS] == STAYS)
        return FLAG_Part_1x2(A, &P[0][0], &P[0][1], nb, l->way.start);
    return FLAG_Part_2x2(A, &P[0][0], &P[0][1], &P[1][0], &P[1][1], mb, nb, l->way.start);
}

static FLAG_Error repart(loop *l, FLAG_Dim mb, FLAG_Dim nb)
{
    FLAG_Obj(*P)[2] = l->P, (*A)[3] = l->A;
    const int source = l->way.source;
    if (l->way.along[COLS] == STAYS)
        return FLAG_Repart_2x1_to_3x1(P[0][0], &A[0][0], &A[1][0], P[1][0], &A[2][0], mb, source);
    if (l->way.along[ROWS] == STAYS)
        return FLAG_Repart_1x2_to_1x3(P[0][0], P[0][1], &A[0][0], &A[0][1], &A[0][2], nb, source);
    return FLAG_Repart_2x2_to_3x3(P[0][0], P[0][1], &A[0][0], &A[0][1], &A[0][2], &A[1][0],
                                  &A[1][1], &A[1][2], P[1][0], P[1][1], &A[2][0], &A[2][1],
                                  &A[2][2], mb, nb, source);
}

static FLAG_Error cont_with(loop *l, int named)
{
    FLAG_Obj(*P)[2] = l->P, (*A)[3] = l->A;
    if (l->way.along[COLS] == STAYS)
        return FLAG_Cont_with_3x1_to_2x1(&P[0][0], A[0][0], A[1][0], &P[1][0], A[2][0], named);
    if (l->way.along[ROWS] == STAYS)
        return FLAG_Cont_with_1x3_to_1x2(&P[0][0], &P[0][1], A[0][0], A[0][1], A[0][2], named);
    return FLAG_Cont_with_3x3_to_2x2(&P[0][0], &P[0][1], A[0][0], A[0][1], A[0][2], A[1][0],
                                     A[1][1], A[1][2], &P[1][0], &P[1][1], A[2][0], A[2][1],
                                     A[2][2], named);
}

static FLAG_Error merge(const loop *l, FLAG_Obj *A)
{
    if (l->way.along[COLS] == STAYS)
        return FLAG_Merge_2x1(l->P[0][0], l->P[1][0], A);
    if (l->way.along[ROWS] == STAYS)
        return FLAG_Merge_1x2(l->P[0][0], l->P[0][1], A);
    return FLAG_Merge_2x2(l->P[0][0], l->P[0][1], l->P[1][0], l->P[1][1], A);
}

static FLAG_Obj grown(const loop *l)
{
    return l->P[l->way.along[ROWS] == BACKWARD][l->way.along[COLS] == BACKWARD];
}

static FLAG_Obj rest(const loop *l)
{
    return l->P[l->way.along[ROWS] == FORWARD][l->way.along[COLS] == FORWARD];
}

static FLAG_Obj middle(const loop *l)
{
    return l->A[l->way.along[ROWS] != STAYS][l->way.along[COLS] != STAYS];
}

static FLAG_Dim smaller(FLAG_Dim a, FLAG_Dim b)
{
    return a < b ? a : b;
}

/* ---- The model ---- */

typedef struct range {
    FLAG_Dim start, size;
} range;

/* Part `index` of a dimension of `total`, of which `done` is behind the loop. The middle block is
   part 1 of three; `block` is 0 for a grid of two. */
static range modelled(motion way, int parts, int index, FLAG_Dim total, FLAG_Dim done,
                      FLAG_Dim block)
{
    if (way == STAYS)
        return (range){0, total};
    const FLAG_Dim first = way == FORWARD ? done : total - done - block;
    if (index == 0)
        return (range){0, first};
    return index < parts - 1 ? (range){first, block}
                             : (range){first + block, total - first - block};
}

static void assert_block(FLAG_Obj view, FLAG_Obj whole, range rows, range cols)
{
    assert_that(FLAG_Obj_length(view) == rows.size && FLAG_Obj_width(view) == cols.size);
    assert_that(FLAG_Obj_row_offset(view) == rows.start && FLAG_Obj_col_offset(view) == cols.start);
    assert_that(FLAG_Obj_datatype(view) == FLAG_Obj_datatype(whole));
    if (rows.size == 0 || cols.size == 0)
        return;
    const FLAG_Dim rs = FLAG_Obj_row_stride(whole), cs = FLAG_Obj_col_stride(whole);
    const size_t offset = (size_t)(rows.start * rs + cols.start * cs);
    const char *origin = FLAG_Obj_buffer_at_view(whole);
    assert_that(FLAG_Obj_row_stride(view) == rs && FLAG_Obj_col_stride(view) == cs);
    assert_that(FLAG_Obj_buffer_at_view(view) ==
                origin + offset * type_size(FLAG_Obj_datatype(whole)));
}

static void assert_grid(const loop *l, int parts, FLAG_Obj whole, const FLAG_Dim done[2],
                        const FLAG_Dim block[2])
{
    const motion *way = l->way.along;
    for (int r = 0; r < (way[ROWS] == STAYS ? 1 : parts); r++)
        for (int c = 0; c < (way[COLS] == STAYS ? 1 : parts); c++)
            assert_block(
                parts == 2 ? l->P[r][c] : l->A[r][c], whole,
                modelled(way[ROWS], parts, r, FLAG_Obj_length(whole), done[ROWS], block[ROWS]),
                modelled(way[COLS], parts, c, FLAG_Obj_width(whole), done[COLS], block[COLS]));
}

/* The two parts are right, and merge into the whole again. */
static void assert_parts(const loop *l, FLAG_Obj whole, const FLAG_Dim done[2])
{
    assert_grid(l, 2, whole, done, (FLAG_Dim[]){0, 0});
    FLAG_Obj merged;
    assert_success(merge(l, &merged));
    assert_block(merged, whole, (range){0, FLAG_Obj_length(whole)},
                 (range){0, FLAG_Obj_width(whole)});
}

/* From a random cut, which may lie beyond the end, in random steps. */
static void walk(direction way, FLAG_Obj A)
{
    const FLAG_Dim total[2] = {FLAG_Obj_length(A), FLAG_Obj_width(A)};
    FLAG_Dim done[2], block[2];
    loop l = {.way = way};
    for (int d = ROWS; d <= COLS; d++)
        block[d] = chance_coin() ? 0 : chance_between(0, total[d] + 2);
    assert_success(part(&l, A, block[ROWS], block[COLS]));
    for (int d = ROWS; d <= COLS; d++)
        done[d] = way.along[d] == STAYS ? total[d] : smaller(block[d], total[d]);
    assert_parts(&l, A, done);

    while (done[ROWS] < total[ROWS] || done[COLS] < total[COLS]) {
        for (int d = ROWS; d <= COLS; d++)
            block[d] = smaller(chance_between(1, 4), total[d] - done[d]);
        assert_success(repart(&l, block[ROWS], block[COLS]));
        assert_grid(&l, 3, A, done, block);
        assert_success(cont_with(&l, way.start));
        for (int d = ROWS; d <= COLS; d++)
            done[d] += block[d];
        assert_parts(&l, A, done);
    }
}

TEST(every_view_lies_where_the_model_says)
{
    for (int round = 0; round < 60; round++) {
        const FLAG_Dim m = chance_between(0, 11), n = chance_between(0, 11);
        const FLAG_Obj A = place(any_type(), any_layout(), filled(m, n, 0))->view;
        for (size_t i = 0; i < COUNT(directions); i++) {
            describe_case("%ld x %ld, %s", m, n, directions[i].name);
            walk(directions[i], A);
        }
    }
}

TEST(offsets_add_up_through_nested_partitions)
{
    const FLAG_Obj A = scratch_object(FLAG_FLOAT, 9, 12);
    FLAG_Obj AT, AB, AL, AR;
    assert_success(FLAG_Part_2x1(A, &AT, &AB, 2, FLAG_TOP));
    assert_success(FLAG_Part_1x2(AB, &AL, &AR, 5, FLAG_RIGHT));
    assert_success(FLAG_Part_2x1(AR, &AT, &AB, 3, FLAG_BOTTOM));
    assert_block(AB, A, (range){6, 3}, (range){7, 5});
    assert_block(FLAG_Obj_transposed(AB), FLAG_Obj_transposed(A), (range){7, 5}, (range){6, 3});
}

/* ---- Loops, and how they end ---- */

/* What is left of a view along the partitioned dimensions. */
static FLAG_Dim extent(const loop *l, FLAG_Obj A)
{
    if (l->way.along[COLS] == STAYS)
        return FLAG_Obj_length(A);
    return l->way.along[ROWS] == STAYS ? FLAG_Obj_width(A) : FLAG_Obj_min_dim(A);
}

typedef enum flaw { SOUND, RAW_BLOCK_SIZE, BAD_CONT_WITH } flaw;

/* Sets each middle block to one, and returns the number of steps. A loop may watch either the part
   that grows or the one that shrinks. */
static int run_loop(direction way, bool watch_growth, FLAG_Obj A, FLAG_Dim nb, flaw how)
{
    loop l = {.way = way};
    int steps = 0;
    describe_case("%s, watching the %s, nb %ld", way.name, watch_growth ? "growth" : "rest", nb);
    part(&l, A, 0, 0);
    while (watch_growth ? extent(&l, grown(&l)) < extent(&l, A) : extent(&l, rest(&l)) > 0) {
        const FLAG_Dim b = how == RAW_BLOCK_SIZE ? nb : FLAG_Block_size(rest(&l), nb);
        repart(&l, b, b);
        if (how != BAD_CONT_WITH)
            FLAG_Set(FLAG_ONE, middle(&l));
        cont_with(&l, how == BAD_CONT_WITH ? FLAG_UNIT_DIAG : way.start);
        steps++;
        assert_that(steps < 100);
    }
    return steps;
}

TEST(block_size_takes_what_is_left)
{
    for (size_t i = 0; i < 2 * COUNT(directions); i++) {
        const direction way = directions[i / 2];
        const FLAG_Obj A = place(FLAG_DOUBLE, ODD_COLUMNS, filled(7, 11, 0))->view;
        const int steps = run_loop(way, i % 2, A, 3, SOUND);
        assert_that(steps == (way.along[ROWS] == STAYS ? 4 : 3));
        const double ones = way.along[ROWS] == STAYS || way.along[COLS] == STAYS ? 77 : 9 + 9 + 1;
        assert_that(one_norm(product(contents(A), filled(11, 1, 1))) == ones);
    }
}

static void assert_loops_end(FLAG_Obj A, FLAG_Dim nb, flaw how, FLAG_Error code, const char *call)
{
    for (size_t i = 0; i < 2 * COUNT(directions); i++) {
        assert_that(run_loop(directions[i / 2], i % 2, A, nb, how) <= 1);
        assert_error(FLAG_Status(), code, call);
    }
}

TEST(a_failed_call_ends_every_loop_and_nothing_is_written)
{
    const FLAG_Obj A = place(FLAG_DOUBLE, ODD_COLUMNS, random_dense(7, 11))->view;
    for (FLAG_Dim nb = -1; nb <= 0; nb++) {
        assert_loops_end(A, nb, SOUND, FLAG_ERROR_ARGUMENT, "FLAG_Block_size");
        assert_loops_end(A, nb, RAW_BLOCK_SIZE, FLAG_ERROR_ARGUMENT, "FLAG_Repart");
    }
    assert_loops_end(A, 12, RAW_BLOCK_SIZE, FLAG_ERROR_ARGUMENT, "FLAG_Repart");
    assert_loops_end(A, 2, BAD_CONT_WITH, FLAG_ERROR_ARGUMENT, "FLAG_Cont_with");

    FLAG_Obj freed;
    assert_success(FLAG_Obj_create(FLAG_DOUBLE, 7, 11, &freed));
    const FLAG_Obj stale = freed;
    assert_success(FLAG_Obj_free(&freed));
    assert_loops_end(stale, 2, SOUND, FLAG_ERROR_OBJECT, "FLAG_Part");
    check_operands();
}

TEST(bad_cuts_and_strangers_are_refused)
{
    const FLAG_Obj A = scratch_object(FLAG_FLOAT, 6, 6), B = scratch_object(FLAG_FLOAT, 6, 6);
    FLAG_Obj AT, AB, BT, BB, C;
    assert_error(FLAG_Part_2x1(A, &AT, &AB, -1, FLAG_TOP), FLAG_ERROR_ARGUMENT, "FLAG_Part_2x1");
    assert_error(FLAG_Set(FLAG_ONE, AT), FLAG_ERROR_OBJECT, "FLAG_Set");
    assert_error(FLAG_Part_2x1(A, &AT, &AB, 1, FLAG_LEFT), FLAG_ERROR_ARGUMENT, "side");
    assert_error(FLAG_Part_1x2(A, &AT, &AB, 1, FLAG_TOP), FLAG_ERROR_ARGUMENT, "side");
    assert_error(FLAG_Part_1x2(A, &AT, NULL, 1, FLAG_LEFT), FLAG_ERROR_ARGUMENT, "NULL");

    assert_success(FLAG_Part_2x1(A, &AT, &AB, 2, FLAG_TOP));
    assert_success(FLAG_Part_2x1(B, &BT, &BB, 2, FLAG_TOP));
    assert_error(FLAG_Merge_2x1(AT, BB, &C), FLAG_ERROR_SHAPE, "FLAG_Merge_2x1");
    assert_error(FLAG_Merge_2x1(AT, AT, &C), FLAG_ERROR_SHAPE, "FLAG_Merge_2x1");
    assert_error(FLAG_Merge_1x2(AT, AB, &C), FLAG_ERROR_SHAPE, "FLAG_Merge_1x2");
}

/* A loop that is bounded by the dimension that it does not cut comes to this. */
TEST(an_empty_step_is_refused_when_nothing_is_left_too)
{
    FLAG_Obj AL, AR, A0, A1, A2;
    assert_success(FLAG_Part_1x2(scratch_object(FLAG_FLOAT, 5, 3), &AL, &AR, 3, FLAG_LEFT));
    assert_error(FLAG_Repart_1x2_to_1x3(AL, AR, &A0, &A1, &A2, 0, FLAG_RIGHT), FLAG_ERROR_ARGUMENT,
                 "takes nothing");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(every_view_lies_where_the_model_says),
        library_test(offsets_add_up_through_nested_partitions),
        library_test(block_size_takes_what_is_left),
        library_test(a_failed_call_ends_every_loop_and_nothing_is_written),
        library_test(bad_cuts_and_strangers_are_refused),
        library_test(an_empty_step_is_refused_when_nothing_is_left_too),
    };
    return RUN_TESTS(tests, argc, argv);
}
