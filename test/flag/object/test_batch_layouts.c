/* Batches as users hold them: with their axes in any order, and with a member stride of zero. */
#include <math.h>
#include <string.h>

#include "core/context.h"
#include "schedule/hazard.h"
#include "support/chance.h"
#include "support/element.h"
#include "support/harness.h"
#include "support/operand.h"
#include "support/scratch.h"

enum { AXES = 3, ORDERS = 6 };

/* Rows, columns and members. */
typedef struct grid {
    FLAG_Dim size[AXES], stride[AXES], extent;
} grid;

/* With `gap` unused elements after each run along the two inner axes. */
static grid nested(int order, FLAG_Dim m, FLAG_Dim n, FLAG_Dim count, FLAG_Dim gap)
{
    static const int orders[ORDERS][AXES] = {{0, 1, 2}, {1, 0, 2}, {2, 0, 1},
                                             {2, 1, 0}, {0, 2, 1}, {1, 2, 0}};
    grid g = {.size = {m, n, count}, .extent = 1};
    for (int d = 0; d < AXES; d++) {
        g.stride[orders[order][d]] = g.extent;
        g.extent = g.extent * g.size[orders[order][d]] + gap;
    }
    return g;
}

static FLAG_Dim elements_of(grid g)
{
    return g.size[0] * g.size[1] * g.size[2];
}

/* Of element e, counted by columns and then by members. */
static FLAG_Dim place_of(grid g, FLAG_Dim e)
{
    return e % g.size[0] * g.stride[0] + e / g.size[0] % g.size[1] * g.stride[1] +
           e / g.size[0] / g.size[1] * g.stride[2];
}

static FLAG_Obj attached(FLAG_Datatype type, grid g, void *buffer)
{
    return scratch_attached_batch(type, g.size[0], g.size[1], g.size[2], buffer, g.stride[0],
                                  g.stride[1], g.stride[2]);
}

/* A batch in the backend's memory or in the host's, among NaN. */
typedef struct held {
    grid grid;
    FLAG_Obj memory, batch;
} held;

static held hold(FLAG_Datatype type, grid g, bool on_host)
{
    void *poison = poisoned_buffer(type, g.extent);
    const FLAG_Obj memory = on_host ? scratch_attached(type, g.extent, 1, poison, 1, g.extent)
                                    : scratch_object(type, g.extent, 1);
    if (!on_host)
        assert_success(FLAG_Obj_set_from_buffer(poison, &memory));
    return (held){g, memory, attached(type, g, FLAG_Obj_buffer_at_view(memory))};
}

/* Element e is e mod 1000. */
static void number(FLAG_Obj A)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(A);
    const FLAG_Dim count = FLAG_Obj_length(A) * FLAG_Obj_width(A) * FLAG_Obj_member_count(A);
    void *values = poisoned_buffer(type, count);
    for (FLAG_Dim e = 0; e < count; e++)
        store(type, values, e, (double)(e % 1000));
    assert_success(FLAG_Obj_set_from_buffer(values, &A));
}

static void assert_numbered(held h, double factor)
{
    const FLAG_Datatype type = FLAG_Obj_datatype(h.memory);
    void *now = poisoned_buffer(type, h.grid.extent);
    assert_success(FLAG_get_from_Obj(&h.memory, now));
    FLAG_Dim numbers = 0;
    for (FLAG_Dim e = 0; e < h.grid.extent; e++)
        numbers += !is_poison(type, now, e);
    assert_int_equal(numbers, elements_of(h.grid));
    for (FLAG_Dim e = 0; e < numbers; e++)
        assert_that(load(type, now, place_of(h.grid, e)) == factor * (double)(e % 1000));
}

TEST(elements_pass_between_all_layouts)
{
    static const FLAG_Dim shapes[][AXES] = {{3, 3, 300}, {1, 5, 7}, {4, 1, 1}, {70, 37, 3}};
    for (size_t s = 0; s < COUNT(shapes); s++) {
        for (int pair = 0; pair < ORDERS * ORDERS; pair += on_gpu() ? 1 : 5) {
            const FLAG_Dim m = shapes[s][0], n = shapes[s][1], count = shapes[s][2];
            const FLAG_Datatype type = any_type();
            const FLAG_Dim gap = chance_between(0, 1);
            describe_case("shape %zu, orders %d and %d", s, pair / ORDERS, pair % ORDERS);
            const held A = hold(type, nested(pair / ORDERS, m, n, count, gap), chance_coin());
            const held B = hold(type, nested(pair % ORDERS, m, n, count, gap), pair % 7 == 0);
            number(A.batch);
            assert_success(FLAG_Copy(A.batch, B.batch));
            assert_numbered(B, 1);
            assert_success(FLAG_Axpy(FLAG_TWO, A.batch, B.batch));
            assert_success(FLAG_Scal(FLAG_MINUS_ONE, B.batch));
            assert_numbered(B, -3);
            assert_numbered(A, 1);
            scratch_release();
        }
    }
}

TEST(a_large_batch_is_rearranged_in_pieces)
{
    const held A = hold(FLAG_DOUBLE_COMPLEX, nested(2, 40, 30, 1800, 0), false);
    assert_success(FLAG_Reset_counts());
    number(A.batch);
    assert_int_equal(FLAG_Get_count(FLAG_COUNT_UPLOADS), 2);
    assert_numbered(A, 1);
}

TEST(just_the_layouts_whose_elements_coincide_are_refused)
{
    double buffer[256];
    for (int round = 0; round < 3000; round++) {
        grid g = nested(0, chance_between(1, 3), chance_between(1, 3), chance_between(2, 5), 0);
        g.stride[0] = chance_between(1, 7);
        g.stride[1] = (g.size[0] - 1) * g.stride[0] + chance_between(1, 12);
        g.stride[2] = chance_between(1, 20);
        bool taken[COUNT(buffer)] = {0}, coincide = false;
        for (FLAG_Dim e = 0; e < elements_of(g); e++) {
            coincide |= taken[place_of(g, e)];
            taken[place_of(g, e)] = true;
        }
        FLAG_Obj A;
        const FLAG_Error error =
            FLAG_Obj_attach_batch(FLAG_DOUBLE, g.size[0], g.size[1], g.size[2], buffer, g.stride[0],
                                  g.stride[1], g.stride[2], &A);
        if (coincide)
            assert_error(error, FLAG_ERROR_ARGUMENT, "share an element");
        else
            assert_success(error != FLAG_SUCCESS ? error : FLAG_Obj_free(&A));
    }
}

/* A block of some members, or of one as a lone matrix. */
static flag_view any_part(flag_view whole)
{
    const FLAG_Dim i = chance_between(0, whole.m - 1), j = chance_between(0, whole.n - 1);
    const FLAG_Dim k = chance_between(0, whole.count - 1);
    flag_view part =
        flag_block(whole, i, j, chance_between(1, whole.m - i), chance_between(1, whole.n - j));
    part = chance_coin() ? part : flag_transposed(part);
    return chance_between(0, 3) == 0 ? flag_member(part, k)
                                     : flag_members(part, k, chance_between(1, whole.count - k));
}

/* Marks the elements of v, and returns whether one had a mark. */
static bool mark(flag_view v)
{
    bool met = false;
    for (FLAG_Dim e = 0; e < v.m * v.n * flag_member_count(v); e++) {
        float *x = flag_address(flag_member(v, e / v.m / v.n), e % v.m, e / v.m % v.n);
        met |= *x != 0;
        *x = 1;
    }
    return met;
}

TEST(overlap_is_exact_in_every_layout)
{
    for (int round = 0; round < 20000; round++) {
        float marks[128] = {0};
        const grid g = nested(round % ORDERS, 4, 3, 5, chance_between(0, 1));
        flag_view whole = flag_dense(marks, FLAG_FLOAT, 4, 3);
        whole.rs = g.stride[0], whole.cs = g.stride[1], whole.ms = g.stride[2], whole.count = 5;
        const flag_view p = any_part(whole), q = any_part(whole);
        mark(p);
        assert_that(mark(q) == flag_overlap(p, q));
    }
}

TEST(interleaved_members_lie_apart)
{
    const FLAG_Obj A = hold(FLAG_DOUBLE, nested(2, 2, 2, 4, 0), false).batch;
    assert_success(FLAG_Set_to_identity(A));
    const FLAG_Obj F = FLAG_Obj_members(A, 0, 2), X = FLAG_Obj_members(A, 2, 2);
    assert_success(FLAG_Chol_solve(FLAG_LOWER_TRIANGULAR, F, X, X));
    assert_success(FLAG_Chol_solve(FLAG_LOWER_TRIANGULAR, FLAG_Obj_member(A, 0),
                                   FLAG_Obj_member(A, 1), FLAG_Obj_member(A, 1)));
    assert_error(FLAG_Chol_solve(FLAG_LOWER_TRIANGULAR, FLAG_Obj_members(A, 1, 2), X, X),
                 FLAG_ERROR_ARGUMENT, "X overlaps A");
}

static FLAG_Error multiply(int kind, FLAG_Obj A, FLAG_Obj B, FLAG_Obj C)
{
    const FLAG_Uplo lower = FLAG_LOWER_TRIANGULAR;
    const FLAG_Trans plain = FLAG_NO_TRANSPOSE;
    const FLAG_Obj alpha = FLAG_MINUS_ONE, beta = FLAG_TWO;
    return kind == 0   ? FLAG_Gemm(plain, FLAG_TRANSPOSE, alpha, A, B, beta, C)
           : kind == 1 ? FLAG_Gemmt(lower, plain, FLAG_TRANSPOSE, alpha, A, B, beta, C)
           : kind == 2 ? FLAG_Syrk(lower, plain, alpha, A, beta, C)
           : kind == 3 ? FLAG_Syr2k(lower, plain, alpha, A, B, beta, C)
                       : FLAG_Ttmm(lower, C);
}

/* The sums of integers are exact. Overwrites B. */
static void assert_same_members(FLAG_Obj A, FLAG_Obj B)
{
    assert_success(FLAG_Axpy(FLAG_MINUS_ONE, A, B));
    for (FLAG_Dim k = 0; k < FLAG_Obj_member_count(B); k++)
        assert_that(norm_by(FLAG_Max_abs_value, FLAG_Obj_member(B, k)) == 0);
}

/* With so little room, a GPU copies the members in chunks, and deep ones in slices. */
TEST(interleaved_products_go_in_chunks_and_slices)
{
    require_gpu();
    enum { N = 131, MEMBERS = 7 };
    static const FLAG_Dim depths[] = {33, 401};
    FLAG_Dim *const room = &FLAG_Get_context()->device.advice.batch_bytes, usual = *room;
    for (int round = 0; round < 10; round++) {
        const FLAG_Dim k = depths[round % 2], n = round < 8 ? N : 2 * N;
        describe_case("kind %d, depth %ld", round / 2, k);
        FLAG_Obj C[2];
        for (int way = 0; way < 2; way++) {
            const FLAG_Obj A = hold(FLAG_DOUBLE, nested(2 * way, n, k, MEMBERS, 0), false).batch;
            const FLAG_Obj B = hold(FLAG_DOUBLE, nested(3 * way, n, k, MEMBERS, 1), false).batch;
            C[way] = hold(FLAG_DOUBLE, nested(2 * way, n, n, MEMBERS, 1), false).batch;
            number(A), number(B), number(C[way]);
            assert_success(FLAG_Axpy(FLAG_ONE, A, B));
            *room = way == 0 ? usual : 9 * n * n * (FLAG_Dim)sizeof(double);
            const FLAG_Error error = multiply(round / 2, A, B, C[way]);
            *room = usual;
            assert_success(error);
        }
        assert_same_members(C[0], C[1]);
        scratch_release();
    }
}

/* A GPU gives them to cuBLAS only if their columns are aligned. */
TEST(large_updates_agree_at_any_alignment)
{
    require_gpu();
    enum { N = 1000, SYR2K = 3 };
    FLAG_Obj C[2];
    for (FLAG_Dim gap = 0; gap < 2; gap++) {
        const grid g = nested(0, N, N, 2, gap);
        const FLAG_Obj A = hold(FLAG_DOUBLE, g, false).batch, B = hold(FLAG_DOUBLE, g, false).batch;
        C[gap] = hold(FLAG_DOUBLE, g, false).batch;
        number(A), number(C[gap]);
        assert_success(FLAG_Copyt(FLAG_TRANSPOSE, A, B));
        assert_success(multiply(SYR2K, A, B, C[gap]));
    }
    assert_same_members(C[0], C[1]);
}

/* ---- A member stride of zero ---- */

static FLAG_Obj shared_by(FLAG_Dim count, const operand *A)
{
    return scratch_attached_batch(A->type, A->value.m, A->value.n, count,
                                  FLAG_Obj_buffer_at_view(A->view), FLAG_Obj_row_stride(A->view),
                                  FLAG_Obj_col_stride(A->view), 0);
}

TEST(all_members_may_share_an_input)
{
    FOR_EACH_LAYOUT (where) {
        const FLAG_Obj L = shared_by(3, place(FLAG_DOUBLE, where, MATRIX(2, 2, 2, 0, 0, 2)));
        assert_true(FLAG_Obj_is_batch(L) && FLAG_Obj_member_stride(L) == 0);
        const held X = hold(FLAG_DOUBLE, nested(2, 2, 2, 3, 0), false);
        number(X.batch);
        assert_success(FLAG_Chol_solve(FLAG_LOWER_TRIANGULAR, L, X.batch, X.batch));
        assert_numbered(X, 0.25);
        assert_success(FLAG_Scal(FLAG_Obj_view(L, 1, 1, 1, 1), X.batch));
        assert_numbered(X, 0.5);

        FLAG_Obj *copy = scratch_memory(sizeof *copy);
        assert_success(FLAG_Obj_create_copy_of(FLAG_NO_TRANSPOSE, FLAG_Obj_members(L, 1, 2), copy));
        scratch_own(copy);
        assert_int_equal(FLAG_Obj_member_stride(*copy), 4);
        const FLAG_Obj both[] = {*copy, FLAG_Obj_members(L, 0, 2)};
        for (size_t k = 0; k < COUNT(both); k++) {
            double values[8] = {0};
            assert_success(FLAG_get_from_Obj(&both[k], values));
            assert_memory_equal(values, ((double[]){2, 0, 0, 2, 2, 0, 0, 2}), sizeof values);
        }
        assert_error(FLAG_Copy(L, *copy), FLAG_ERROR_SHAPE, "A has 3 members, but B has 2");
        check_operands();
        scratch_release();
    }
}

/* Solutions of 2 x = b, from A itself and from it as a factor. */
TEST(the_solvers_take_a_shared_matrix)
{
    FOR_EACH_LAYOUT (where) {
        const FLAG_Obj A = shared_by(3, place(FLAG_DOUBLE, where, MATRIX(2, 2, 2, 0, 0, 2)));
        const FLAG_Obj p = shared_by(3, place(FLAG_INT, where, filled(2, 1, 0)));
        const FLAG_Obj t = shared_by(3, place(FLAG_DOUBLE, where, filled(2, 1, 0)));
        const FLAG_Obj B = scratch_batch(FLAG_DOUBLE, 2, 1, 3);
        number(B);
        for (int way = 0; way < 7; way++) {
            describe_case("%s, way %d", layout_name(where), way);
            const held X = hold(FLAG_DOUBLE, nested(2, 2, 1, 3, 0), false);
            if (way < 2)
                FLAG_Solve(way == 0 ? FLAG_METHOD_LU : FLAG_METHOD_QR, FLAG_REFINE, A, B, X.batch,
                           NULL);
            else if (way == 2)
                FLAG_Batch_lstsq(A, B, X.batch, FLAG_RANK_TOLERANCE, NULL, NULL);
            else if (way == 3)
                FLAG_LU_piv_solve(A, p, B, X.batch);
            else if (way == 4)
                FLAG_QR_solve(A, t, B, X.batch);
            else if (way == 5)
                FLAG_Band_LU_solve(FLAG_NO_TRANSPOSE, FLAG_Obj_as_band(A, 1, 0), p, B, X.batch);
            else
                FLAG_Band_solve(FLAG_NO_TRANSPOSE, A, B, X.batch);
            assert_success(FLAG_Status());
            assert_numbered(X, 0.5);
        }
        check_operands();
        scratch_release();
    }
}

/* Alone, a member keeps a status whatever its stride. */
TEST(x_has_the_status_for_a_shared_matrix_at_every_count)
{
    for (FLAG_Dim count = 1; count <= 2; count++) {
        const FLAG_Obj A = shared_by(count, place(FLAG_DOUBLE, any_layout(), filled(1, 1, 2)));
        const FLAG_Obj B = scratch_batch(FLAG_DOUBLE, 1, 1, count);
        const FLAG_Obj X = scratch_batch(FLAG_DOUBLE, 1, 1, count);
        for (int step = 0; step < 4; step++) {
            const bool is_bad = step % 2 == 0;
            const FLAG_Error expected = is_bad ? FLAG_ERROR_ARGUMENT : FLAG_SUCCESS;
            FLAG_Error codes[2];
            assert_success(FLAG_Set(FLAG_Scalar(is_bad ? NAN : 1), B));
            assert_int_equal(step < 2 ? FLAG_Solve(FLAG_METHOD_LU, FLAG_NO_REFINE, A, B, X, NULL)
                                      : FLAG_Lstsq(A, B, X, 0, NULL, NULL),
                             expected);
            FLAG_Status_clear();
            assert_success(FLAG_Batch_status(X, codes, NULL));
            assert_int_equal(codes[0], expected);
        }
    }
}

TEST(they_may_not_share_a_result)
{
    const char *const why = "member stride";
    FOR_EACH_STRATEGY (strategy) {
        assert_success(FLAG_Set_strategy(strategy));
        const FLAG_Obj A =
            shared_by(3, place(FLAG_DOUBLE,
                               strategy == FLAG_STRATEGY_DEVICE ? backend_layout() : any_layout(),
                               MATRIX(2, 2, 4, 1, 1, 4)));
        const FLAG_Obj B = scratch_batch(FLAG_DOUBLE, 2, 2, 3),
                       p = scratch_batch(FLAG_INT, 2, 1, 3);
        const double values[12] = {0};
        assert_error(FLAG_Set(FLAG_ONE, A), FLAG_ERROR_ARGUMENT, why);
        assert_error(FLAG_Swap(A, B), FLAG_ERROR_ARGUMENT, why);
        assert_error(FLAG_Chol(FLAG_LOWER_TRIANGULAR, A), FLAG_ERROR_ARGUMENT, why);
        assert_error(FLAG_SPDinv(FLAG_LOWER_TRIANGULAR, A), FLAG_ERROR_ARGUMENT, why);
        assert_error(FLAG_Trinv(FLAG_LOWER_TRIANGULAR, FLAG_NONUNIT_DIAG, A), FLAG_ERROR_ARGUMENT,
                     why);
        assert_error(FLAG_Band_Chol(FLAG_LOWER_TRIANGULAR, A), FLAG_ERROR_ARGUMENT, why);
        assert_error(FLAG_Chol_update(FLAG_LOWER_TRIANGULAR, A, B), FLAG_ERROR_ARGUMENT, why);
        assert_error(FLAG_Solve(FLAG_METHOD_LU, FLAG_REFINE, B, B, A, NULL), FLAG_ERROR_ARGUMENT,
                     why);
        assert_error(FLAG_Chol_leaf(A), FLAG_ERROR_ARGUMENT, why);
        assert_error(FLAG_LU_piv(A, p), FLAG_ERROR_ARGUMENT, why);
        const FLAG_Obj none = shared_by(3, place(FLAG_INT, backend_layout(), filled(2, 1, 0)));
        assert_error(FLAG_Inverse(A, none), FLAG_ERROR_ARGUMENT, why);
        assert_error(FLAG_LU_piv_inverse(A, none), FLAG_ERROR_ARGUMENT, why);
        assert_error(FLAG_Obj_set_from_buffer(values, &A), FLAG_ERROR_ARGUMENT, why);
        assert_error(FLAG_Batch_status(A, NULL, NULL), FLAG_ERROR_OBJECT, why);
        check_operands();
        scratch_release();
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(elements_pass_between_all_layouts),
        library_test(a_large_batch_is_rearranged_in_pieces),
        library_test(just_the_layouts_whose_elements_coincide_are_refused),
        library_test(overlap_is_exact_in_every_layout),
        library_test(interleaved_members_lie_apart),
        library_test(interleaved_products_go_in_chunks_and_slices),
        library_test(large_updates_agree_at_any_alignment),
        library_test(all_members_may_share_an_input),
        library_test(the_solvers_take_a_shared_matrix),
        library_test(x_has_the_status_for_a_shared_matrix_at_every_count),
        library_test(they_may_not_share_a_result),
    };
    return RUN_TESTS(tests, argc, argv);
}
