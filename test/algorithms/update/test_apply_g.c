/* Sequences of plane rotations. */
#include "support/chance.h"
#include "support/element.h"
#include "support/factor/rotations.h"
#include "support/harness.h"
#include "support/scratch.h"

static void try_all_ways(FLAG_Datatype type, FLAG_Dim m, FLAG_Dim n, FLAG_Dim k, bool in_batches)
{
    for (FLAG_Side side = FLAG_LEFT; side <= FLAG_RIGHT; side++)
        for (FLAG_Direct direct = FLAG_FORWARD; direct <= FLAG_BACKWARD; direct++) {
            if (in_batches)
                place_in_any_batches();
            try_rotations(type, any_layout(), side, direct, m, n, k);
        }
}

TEST(one_rotation_has_the_sign_of_lapack)
{
    operand *A = place(FLAG_DOUBLE, ODD_COLUMNS, MATRIX(2, 1, 3, 4));
    const operand *G = place(FLAG_DOUBLE_COMPLEX, ODD_COLUMNS, filled(1, 1, I));
    assert_success(FLAG_Apply_G(FLAG_LEFT, FLAG_FORWARD, G->view, A->view));
    expect(A, MATRIX(2, 1, 4, -3));
    check_operands();
}

TEST(all_shapes_sides_and_directions)
{
    static const int shapes[][3] = {{0, 0, 2},    {0, 3, 1},    {1, 1, 3},    {4, 5, 0},
                                    {2, 2, 1},    {3, 1, 70},   {32, 33, 4},  {28, 31, 5},
                                    {65, 17, 32}, {20, 70, 33}, {130, 45, 13}};
    FOR_EACH_TYPE (type)
        for (size_t s = 0; s < COUNT(shapes); s++)
            try_all_ways(type, shapes[s][0], shapes[s][1], shapes[s][2], false);
}

TEST(batches)
{
    FOR_EACH_TYPE (type) {
        try_all_ways(type, 5, 4, 3, true);
        try_all_ways(type, 37, 35, 9, true);
    }
}

TEST(one_g_serves_a_batch)
{
    const operand *G = place_rotations(FLAG_FLOAT, ODD_ROWS, 40, 6);
    place_in_batches(3, 2);
    operand *A = place(FLAG_FLOAT, ODD_COLUMNS, random_dense(40, 9));
    assert_success(FLAG_Apply_G(FLAG_LEFT, FLAG_BACKWARD, G->view, A->view));
    expect(A, rotated(FLAG_LEFT, FLAG_BACKWARD, G->value, A->value));
    check_operands();
}

TEST(variants)
{
    FOR_EACH_TYPE (type)
        for (FLAG_Dim nb = 0; nb <= 6; nb += 3) {
            const FLAG_Dim m = chance_between(1, 12);
            const operand *G = place_rotations(type, backend_layout(), m, 5);
            operand *A = place(type, backend_layout(), random_dense(m, 7));
            assert_success(nb == 0 ? FLAG_Apply_G_unb_var1(G->view, A->view)
                                   : FLAG_Apply_G_blk_var1(G->view, A->view, nb));
            expect(A, rotated(FLAG_LEFT, FLAG_FORWARD, G->value, A->value));
            check_operands();
            scratch_release();
        }
}

TEST(bad_arguments_write_nothing)
{
    const FLAG_Obj A = place(FLAG_DOUBLE, ODD_COLUMNS, random_dense(5, 4))->view;
    const FLAG_Obj G = place_rotations(FLAG_DOUBLE, ODD_COLUMNS, 4, 2)->view;
    const FLAG_Obj single = place_rotations(FLAG_FLOAT, ODD_COLUMNS, 4, 2)->view;
    assert_error(FLAG_Apply_G(FLAG_LEFT, FLAG_FORWARD, G, A), FLAG_ERROR_SHAPE, "rows of A");
    assert_error(FLAG_Apply_G(FLAG_RIGHT, FLAG_FORWARD, single, A), FLAG_ERROR_TYPE, "G is");
    assert_error(FLAG_Apply_G(FLAG_RIGHT, (FLAG_Direct)FLAG_LEFT, G, A), FLAG_ERROR_ARGUMENT,
                 "direct");
    assert_error(FLAG_Apply_G_unb_var1(G, A), FLAG_ERROR_SHAPE, "rows of A");
    assert_error(FLAG_Apply_G_blk_var1(G, A, 1), FLAG_ERROR_SHAPE, "rows of A");
    check_operands();
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        library_test(one_rotation_has_the_sign_of_lapack),
        library_test(all_shapes_sides_and_directions),
        library_test(batches),
        library_test(one_g_serves_a_batch),
        library_test(variants),
        library_test(bad_arguments_write_nothing),
    };
    return RUN_TESTS(tests, argc, argv);
}
